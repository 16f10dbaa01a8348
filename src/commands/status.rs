//! `mlir-fuzz status`, which only reads.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use campaign::folder::{Folder, Summary};
use itertools::Itertools;
use serde_json::{Value, json};

use crate::failing_input::say;
use crate::overview::{overview, printable, warn_of_damage};

/// The version of the JSON. It goes up when a field changes its meaning or goes away.
const FORMAT: u32 = 1;

const EXAMPLES: &str = "Examples:
  mlir-fuzz status night
  mlir-fuzz status night --json | jq '.findings[].title'
  mlir-fuzz status night --signatures >> known.txt";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The campaign's folder
    #[arg(value_name = "DIR", default_value = "mlir-fuzz-out")]
    folder: PathBuf,
    /// Print everything as JSON
    #[arg(long)]
    json: bool,
    /// Print the findings' signatures, for the file of `run --known`
    #[arg(long, conflicts_with = "json")]
    signatures: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let folder = Folder::open(&args.folder)?;
    let summary = Summary::of(&folder)?;
    if args.json {
        say(&serde_json::to_string_pretty(&as_json(&folder, &summary))?)?;
    } else if args.signatures {
        for listed in &summary.findings {
            let signatures = listed.signatures.iter().map(|it| printable(it)).join("\n");
            say(&format!("# {}\n{signatures}", printable(&listed.finding.title())))?;
        }
    } else {
        say(&overview(&folder, &summary))?;
    }
    warn_of_damage(&summary.damage);
    Ok(ExitCode::SUCCESS)
}

fn as_json(folder: &Folder, summary: &Summary) -> Value {
    let findings = summary.findings.iter().map(|listed| {
        let failure = &listed.finding.reduced.failure;
        json!({
            "name": listed.name,
            "title": listed.finding.title(),
            "kind": failure.kind,
            "pass": failure.pass,
            "other_passes": listed.finding.other_passes,
            "root": listed.finding.evidence.root,
            "variants": listed.variants.iter().map(|(name, _)| name).collect_vec(),
            "signatures": listed.signatures,
            "found_after_seconds": listed.found.map(|time| summary.seconds_until(time)),
            "path": folder.finding_path(&listed.name).to_string_lossy(),
        })
    });
    let (totals, counts) = (&summary.totals, &summary.totals.counts);
    json!({
        "format": FORMAT,
        "mlir": summary.build,
        "running_jobs": summary.running_jobs(),
        "runs": summary.runs.len(),
        "seconds": summary.seconds(),
        "job_seconds": totals.job_seconds,
        "triage_seconds": totals.triage_seconds,
        "tests": counts.tests,
        "tests_per_second": summary.rate(),
        "valid": counts.valid,
        "verdicts": counts.verdicts,
        "blocks": counts.blocks,
        "repeats": counts.repeats,
        "repeat_seconds": counts.repeat_seconds,
        "known": totals.known,
        "corpus": summary.corpus,
        "findings": findings.collect_vec(),
        "waiting": summary.waiting.len(),
        "not_findings": summary.others,
        "passes": counts.passes,
        "coverage_history": summary.coverage_history(),
        "damage": summary.damage,
    })
}
