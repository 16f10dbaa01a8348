//! `mlir-fuzz job`, which only `run` starts.

use std::process::ExitCode;

use anyhow::Result;
use campaign::folder::is_disk_error;

use crate::failing_input::note;
use crate::supervisor::DISK_ERROR;

#[derive(clap::Args)]
pub struct Args {
    /// What to do, as JSON
    orders: String,
}

pub fn run(args: Args) -> Result<ExitCode> {
    match campaign::job::work(serde_json::from_str(&args.orders)?) {
        Err(error) if is_disk_error(&error) => {
            note(&format!("error: {error:#}"));
            Ok(ExitCode::from(DISK_ERROR))
        }
        result => result.map(|()| ExitCode::SUCCESS),
    }
}
