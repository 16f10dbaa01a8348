//! `mlir-fuzz recheck`, which only reads the campaign.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use campaign::folder::{Folder, Ledger, Listed};
use campaign::recheck::{Recheck, Status};
use indicatif::ProgressBar;
use itertools::Itertools;
use serde_json::json;

use crate::failing_input::say;
use crate::mlir_choice::MlirChoice;
use crate::overview::{table, warn_of_damage};

const EXAMPLES: &str = "Examples:
  mlir-fuzz recheck night --mlir 22
  mlir-fuzz recheck night --mlir ~/llvm-project/build --json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The campaign's folder
    #[arg(value_name = "DIR", default_value = "mlir-fuzz-out")]
    folder: PathBuf,
    /// Print the answers as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    mlir: MlirChoice,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let folder = Folder::open(&args.folder)?;
    let mut damage = Vec::new();
    let findings = folder.findings(&Ledger::default(), &mut damage)?;
    warn_of_damage(&damage);
    let findings = findings.iter().flat_map(Listed::with_variants).collect_vec();
    let subject = args.mlir.subject()?;
    let mut recheck = Recheck::new(folder.build(), &subject)?;
    let progress = ProgressBar::new(findings.len() as u64);
    let answers = progress
        .wrap_iter(findings.into_iter())
        .map(|(name, finding)| recheck.of(finding).map(|(status, detail)| (status, name, detail)));
    let answers: Result<Vec<(Status, _, _)>> = answers.collect();
    progress.finish_and_clear();
    let answers = answers?.into_iter().sorted_by_key(|answer| answer.0).collect_vec();

    let version = subject.tool().version;
    if args.json {
        let answers = answers.iter().map(
            |(status, name, detail)| json!({ "name": name, "status": status, "detail": detail }),
        );
        say(&format!("{:#}", json!({ "version": version, "findings": answers.collect_vec() })))?;
    } else if answers.is_empty() {
        say("No findings.")?;
    } else {
        let statuses = answers.iter().map(|answer| answer.0).dedup_with_count();
        let counts = statuses.map(|(count, status)| format!("{count} {status}")).join(", ");
        let rows = answers.into_iter().map(|it| [it.0.to_string(), it.1.clone(), it.2]);
        say(&format!("{}\n\nOn {version}: {counts}", table(rows)))?;
    }
    Ok(ExitCode::SUCCESS)
}
