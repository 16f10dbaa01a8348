//! `mlir-fuzz job`, which only `run` starts.

use std::process::ExitCode;

use anyhow::Result;

#[derive(clap::Args)]
pub struct Args {
    /// What to do, as JSON
    orders: String,
}

pub fn run(args: Args) -> Result<ExitCode> {
    campaign::job::work(serde_json::from_str(&args.orders)?)?;
    Ok(ExitCode::SUCCESS)
}
