//! `mlir-fuzz setup`.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Context, Result};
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
    let installs = if args.list {
        Install::all()
    } else {
        let install = Install::set_up(args.version, &show_progress)?;
        passes::worker::prepare(&install).with_context(|| {
            format!(
                "MLIR {} is in {}, but has no worker",
                install.version,
                install.prefix.display()
            )
        })?;
        vec![install]
    };
    for install in installs {
        // The work is done, whether or not anybody reads this.
        writeln!(io::stdout(), "MLIR {} is in {}", install.version, install.prefix.display()).ok();
    }
    Ok(ExitCode::SUCCESS)
}
