//! `mlir-fuzz merge`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use campaign::folder::{Build, Folder, Merged, Summary};
use campaign::page;
use itertools::Itertools;

use crate::failing_input::say;
use crate::mlir_choice::MlirChoice;
use crate::overview::warn_of_damage;

const EXAMPLES: &str = "Examples:
  mlir-fuzz merge laptop server -o both     join two campaigns in a third
  mlir-fuzz merge laptop -o server          add one to another
  mlir-fuzz merge night -o next --mlir 22   carry one over to another MLIR

Findings from another build of MLIR are queued, and the next run judges them afresh.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The campaigns to take from; they stay as they are
    #[arg(value_name = "DIR", required = true)]
    sources: Vec<PathBuf>,
    /// The campaign to add to. A new one tests the first source's MLIR, unless you pick another
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    #[command(flatten)]
    mlir: MlirChoice,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let sources: Vec<_> = args.sources.iter().map(|path| Folder::open(path)).try_collect()?;
    let is_chosen = args.mlir.mlir.is_some() || args.mlir.tool.is_some();
    let build =
        if is_chosen { Build::of(&args.mlir.subject()?)? } else { sources[0].build().clone() };
    let folder = Folder::open_or_create(&args.output, &build)?;
    let shown = args.output.display();
    ensure!(
        !is_chosen || folder.build().id == build.id,
        "{shown} is a campaign on another build, {}. Choose a new folder for {build}",
        folder.build()
    );
    for source in &sources {
        let Merged { findings, cases, queued, damage } = folder.merge(source)?;
        warn_of_damage(&damage);
        let source = source.root().display();
        say(&format!("{source}: new findings {findings}, new cases {cases}, queued {queued}"))?;
    }
    let summary = Summary::of(&folder)?;
    page::write(&folder, &summary)?;
    say(&format!("{shown}: findings {}, cases {}", summary.findings.len(), summary.corpus))?;
    if !summary.waiting.is_empty() {
        say(&format!("To judge what is queued: mlir-fuzz run --triage-only -o {shown}"))?;
    }
    Ok(ExitCode::SUCCESS)
}
