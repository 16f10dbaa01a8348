//! `mlir-fuzz setup`.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Context, Result};
use campaign::library::Library;
use generator::Generator;
use passes::install::show_progress;
use passes::{Install, Subject};

/// Older versions lack headers that the worker includes.
const OLDEST_WITH_WORKER: u32 = 17;

#[derive(clap::Args)]
pub struct Args {
    /// The major version, such as 22 [default: the newest that apt offers]
    version: Option<u32>,
    /// Only list the installs that this machine has, the default first
    #[arg(long, conflicts_with = "version")]
    list: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    if args.list {
        Install::all().iter().for_each(announce);
        return Ok(ExitCode::SUCCESS);
    }
    let install = Install::set_up(args.version, &show_progress)?;
    if install.major >= OLDEST_WITH_WORKER {
        passes::worker::prepare(&install)
            .with_context(|| format!("MLIR {} is there, but has no worker", install.version))?;
    }
    if install.major >= Generator::OLDEST_VERSION {
        // The first load derives the vocabulary, which would otherwise delay the first campaign.
        Library::load(&Subject::Install(install.clone()), &[])?;
    }
    announce(&install);
    Ok(ExitCode::SUCCESS)
}

fn announce(install: &Install) {
    let Install { major, version, prefix, .. } = install;
    let mut line = format!("MLIR {version} is in {}", prefix.display());
    if *major < OLDEST_WITH_WORKER {
        line += &format!(" (too old for --mlir; use --tool mlir-opt-{major})");
    }
    // The work is done, whether or not anybody reads this.
    writeln!(io::stdout(), "{line}").ok();
}
