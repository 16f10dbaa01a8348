//! The `mlir-fuzz` command.

mod commands;
mod failing_input;
mod finding_folder;
mod mlir_choice;
mod on_demand;
mod overview;
mod supervisor;

use std::process::ExitCode;

use clap::Parser;

/// Bad usage, bad input or no MLIR.
const ERROR: u8 = 2;

#[derive(Parser)]
#[command(name = "mlir-fuzz", version, about)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    Cli::parse().command.run().unwrap_or_else(|error| {
        failing_input::note(&format!("error: {error:#}"));
        ExitCode::from(ERROR)
    })
}
