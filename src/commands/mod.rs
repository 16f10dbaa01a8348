//! One file for each subcommand.

mod check;
mod completions;
mod generate;
mod job;
mod libfuzzer;
mod merge;
mod recheck;
mod reduce;
mod run;
mod setup;
mod status;

use std::process::ExitCode;

use anyhow::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Unpack a packaged MLIR into your cache
    Setup(setup::Args),
    /// Write generated cases
    Generate(generate::Args),
    /// Run one case under every oracle
    Check(check::Args),
    /// Shrink a failing input and write its bug report
    Reduce(reduce::Args),
    /// Start or resume a campaign
    Run(run::Args),
    /// Show a campaign, running or not
    Status(status::Args),
    /// Join campaigns without duplicates
    Merge(merge::Args),
    /// Say which of a campaign's findings another MLIR has fixed
    Recheck(recheck::Args),
    /// Print shell completions
    Completions(completions::Args),
    /// One job of a campaign
    #[command(hide = true)]
    Job(job::Args),
    /// A cargo-fuzz target
    #[command(hide = true)]
    Libfuzzer(libfuzzer::Args),
}

impl Command {
    pub fn run(self) -> Result<ExitCode> {
        match self {
            Command::Setup(args) => setup::run(args),
            Command::Generate(args) => generate::run(args),
            Command::Check(args) => check::run(args),
            Command::Reduce(args) => reduce::run(args),
            Command::Run(args) => run::run(args),
            Command::Status(args) => status::run(args),
            Command::Merge(args) => merge::run(args),
            Command::Recheck(args) => recheck::run(args),
            Command::Completions(args) => completions::run(args),
            Command::Job(args) => job::run(args),
            Command::Libfuzzer(args) => libfuzzer::run(args),
        }
    }
}
