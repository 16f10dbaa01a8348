//! `mlir-fuzz setup`.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use passes::Install;
use passes::install::show_progress;

#[derive(clap::Args)]
pub struct Args {
    /// The major version, such as 22 [default: the newest that apt offers]
    version: Option<u32>,
    /// Only list the installs that this machine has, the default first
    #[arg(long, conflicts_with = "version")]
    list: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let installs = match args.list {
        true => Install::all(),
        false => vec![Install::set_up(args.version, &show_progress)?],
    };
    for install in installs {
        // The work is done, whether or not anybody reads this.
        writeln!(io::stdout(), "MLIR {} is in {}", install.version, install.prefix.display()).ok();
    }
    Ok(ExitCode::SUCCESS)
}
