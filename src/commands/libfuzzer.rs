//! `mlir-fuzz libfuzzer`, to which the cargo-fuzz targets hand over.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use campaign::engine::cargo_fuzz;
use campaign::known::Known;
use generator::Target;

use crate::mlir_choice::MlirChoice;

#[derive(clap::Args)]
pub struct Args {
    /// What to fuzz
    target: Target,
    /// Go past the failures in this file
    #[arg(long, value_name = "FILE", env = "MLIR_FUZZ_KNOWN")]
    known: Option<PathBuf>,
    #[command(flatten)]
    mlir: MlirChoice,
    /// The program that libFuzzer is to start for its subtasks, then libFuzzer's arguments
    #[arg(last = true, required = true)]
    command_line: Vec<OsString>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let known = args.known.as_deref().map(Known::read).transpose()?.unwrap_or_default();
    let subject = args.mlir.subject_or_set_up()?;
    let status = cargo_fuzz::run(args.target, subject, known, &args.command_line)?;
    Ok(ExitCode::from(status as u8))
}
