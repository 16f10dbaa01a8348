//! `mlir-fuzz run`.

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use campaign::engine::Aim;
use campaign::folder::{Build, Folder, Summary, now};
use campaign::job::Orders;
use campaign::known::Known;
use campaign::page;
use generator::Target;
use itertools::Itertools;
use passes::Subject;

use crate::failing_input::{note, say};
use crate::mlir_choice::MlirChoice;
use crate::overview::{overview, printable, warn_of_damage};
use crate::supervisor::supervise;

/// More than the cores of any machine: a slip of the keyboard.
const MAX_JOBS: i64 = 1024;

const EXAMPLES: &str = "Examples:
  mlir-fuzz run --time 8h -o night          every pass, on every core, overnight
  mlir-fuzz run collapse --time 1m          one target, for a minute
  mlir-fuzz run --pass sccp --pass inline   only these passes, until Ctrl-C
  mlir-fuzz run --tool build/bin/my-opt --seeds test
                                            your own compiler, from its own tests
  mlir-fuzz run --time 1h --known known.txt --fail-on-new
                                            a nightly job

Running again on the same folder resumes the campaign.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// What to fuzz: collapse, lift_cf, dead_values, visitors or all
    #[arg(default_value = "all")]
    target: Target,
    /// The campaign's folder
    #[arg(short, long, value_name = "DIR", default_value = "mlir-fuzz-out")]
    output: PathBuf,
    /// How long to run, such as 90s, 20m or 8h [default: until Ctrl-C]
    #[arg(long, value_parser = humantime::parse_duration)]
    time: Option<Duration>,
    /// How many cores to use [default: all]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=MAX_JOBS))]
    jobs: Option<u16>,
    /// Also take programs from this lit suite or file; may be repeated
    #[arg(long, value_name = "DIR")]
    seeds: Vec<PathBuf>,
    /// Run only this pass; may be repeated
    #[arg(long = "pass", value_name = "NAME")]
    passes: Vec<String>,
    /// Run only this pipeline, written as for --pass-pipeline
    #[arg(long, value_name = "TEXT", conflicts_with = "passes")]
    pipeline: Option<String>,
    /// Go past the failures in this file, which `status --signatures` prints
    #[arg(long, value_name = "FILE")]
    known: Option<PathBuf>,
    /// Exit with status 1 if the campaign has a finding that --known does not list
    #[arg(long)]
    fail_on_new: bool,
    /// Ignore coverage and other feedback, to measure what they are worth
    #[arg(long)]
    no_feedback: bool,
    /// Finish the failures that wait for triage, and do not fuzz
    #[arg(long, conflicts_with_all = ["target", "seeds", "passes", "pipeline", "no_feedback"])]
    triage_only: bool,
    #[command(flatten)]
    mlir: MlirChoice,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let known = args.known.as_deref().map(Known::read).transpose()?.unwrap_or_default();
    let existing = match args.triage_only {
        true => Some(Folder::open(&args.output)?),
        false => Folder::find(&args.output)?,
    };
    let subject = choose_subject(&args.mlir, existing.as_ref())?;
    let aim = (!args.triage_only).then(|| args.aim(&subject)).transpose()?;
    // Whatever has to be built for this MLIR is built once, and not on the campaign's time.
    drop(subject.runner()?);
    let build = Build::of(&subject)?;
    let folder = open_for(&args.output, &build)?;

    let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
    let jobs = args.jobs.map_or(cores, usize::from);
    let verb = if existing.is_some() { "Resuming" } else { "Starting" };
    let plural = if jobs == 1 { "" } else { "s" };
    note(&format!("{verb} {} on {build}, with {jobs} job{plural}", args.output.display()));
    let orders = Orders {
        folder: std::path::absolute(&args.output)?,
        build,
        aim,
        known: args.known.as_deref().map(existing_path).transpose()?,
        deadline: args.time.map(|time| now() + time.as_secs_f64()),
        jobs,
    };
    let supervised = supervise(&folder, &orders);

    // What was found is shown even after an error.
    let summary = Summary::of(&folder)?;
    let page_written = page::write(&folder, &summary);
    if supervised.is_ok() || !summary.findings.is_empty() {
        say(&overview(&folder, &summary))?;
    }
    warn_of_damage(&summary.damage);
    supervised.and(page_written)?;
    if !summary.waiting.is_empty() {
        let folder = args.output.display();
        note(&format!("To finish what is waiting: mlir-fuzz run --triage-only -o {folder}"));
    }
    let failures = summary.findings.iter().flat_map(|listed| listed.with_variants());
    let failures = failures.map(|(_, finding)| &finding.reduced.failure);
    let new = failures.filter(|failure| !known.contains(failure)).collect_vec();
    if args.fail_on_new && !new.is_empty() {
        let signatures = new.iter().map(|failure| printable(&failure.signature())).join("\n");
        note(&format!("New findings, whose signatures are not known:\n{signatures}"));
        return Ok(ExitCode::FAILURE);
    }
    Ok(ExitCode::SUCCESS)
}

impl Args {
    fn aim(&self, subject: &Subject) -> Result<Aim> {
        let mut passes = Vec::new();
        for name in &self.passes {
            passes.push(subject.catalog()?.get(name.trim_start_matches('-'))?.name.clone());
        }
        let mut pipeline = None;
        if let Some(text) = &self.pipeline {
            let flags = [format!("--pass-pipeline={text}")];
            let parsed = pipeline.insert(subject.catalog()?.pipeline_of_flags(&flags)?);
            ensure!(!parsed.steps.is_empty(), "the pipeline `{text}` has no pass");
        }
        let seeds = self.seeds.iter().map(|path| existing_path(path)).try_collect()?;
        Ok(Aim { target: self.target, passes, pipeline, seeds, feedback: !self.no_feedback })
    }
}

fn existing_path(path: &Path) -> Result<PathBuf> {
    path.canonicalize().with_context(|| format!("cannot read {}", path.display()))
}

/// Unless told otherwise, a campaign goes on with its own MLIR, even if there is a newer one.
fn choose_subject(choice: &MlirChoice, existing: Option<&Folder>) -> Result<Subject> {
    // A folder may come from anyone, so a program that it names is not run unasked.
    let own = existing.filter(|_| choice.mlir.is_none() && choice.tool.is_none());
    match own.and_then(|folder| folder.build().installed()) {
        Some(subject) => Ok(subject),
        None => choice.subject_or_set_up(),
    }
}

/// Opens the campaign, and moves it on if its MLIR has been rebuilt or upgraded in place.
fn open_for(root: &Path, build: &Build) -> Result<Folder> {
    let mut folder = Folder::open_or_create(root, build)?;
    let old = folder.build().clone();
    if old.id == build.id {
        return Ok(folder);
    }
    let shown = root.display();
    if (&old.program, &old.prefix) != (&build.program, &build.prefix) {
        bail!(
            "{shown} is a campaign on {old} ({}), not on {build} ({}), and signatures belong to \
             one build. Resume it with that flag, or carry its corpus and reproducers over to a \
             new folder: mlir-fuzz merge {shown} -o NEW {1}",
            old.flag(),
            build.flag()
        );
    }
    let earlier = folder.move_on_to(build)?;
    note(&format!(
        "{old} has been rebuilt. The findings so far move to {}, and each is tried again",
        earlier.display()
    ));
    Ok(folder)
}
