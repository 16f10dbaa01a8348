//! `mlir-fuzz reduce`.

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Result, bail};
use indicatif::ProgressBar;
use ir::Case;
use minimizer::finding::{Finding, Others, REPORT_FILE, explain};
use minimizer::input::Found;
use minimizer::reduce::{Control, Failing, Progress, reduce, reduce_for_stock};
use passes::tool::ScriptRunner;
use passes::{Effort, Kind, Runner, Subject};
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::failing_input::{InputArgs, Trial, note, say};
use crate::finding_folder;
use crate::on_demand::on_demand;

/// What a shell reports for a program that Ctrl-C ended.
const INTERRUPTED: i32 = 130;
const SPINNER_TICK: Duration = Duration::from_millis(100);

#[derive(clap::Args)]
pub struct Args {
    /// The folder for the finding [default: a new one, finding-PASS-KIND]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Judge each candidate by running SCRIPT FILE; exit status 0 means that it still fails
    #[arg(long, value_name = "SCRIPT")]
    test: Option<PathBuf>,
    /// How many tests to run at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    #[command(flatten)]
    input: InputArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    if let Some(folder) = &args.output {
        finding_folder::check_usable(folder, &args.input.file)?;
    }
    let trial = args.input.open()?;
    let judge = Judge { subject: trial.subject.clone(), script: args.test };
    let mut runners = vec![judge.start()?];
    let start = find_failure(&trial, &judge, &mut runners[0])?;
    let folder = match &args.output {
        Some(folder) => finding_folder::create(folder)?,
        None => finding_folder::create_new(&start.failure)?,
    };

    let stop = stop_on_signal()?;
    let jobs = args.jobs.or(std::thread::available_parallelism().ok()).map_or(1, NonZero::get);
    // Quick tests never need more than one runner.
    runners.extend(
        std::iter::repeat_n(judge.clone(), jobs - 1).map(|judge| on_demand(move || judge.start())),
    );
    let spinner = ProgressBar::new_spinner().with_message("Reducing");
    spinner.enable_steady_tick(SPINNER_TICK);
    let show = |Progress { ops, tests }| {
        spinner.set_message(format!("Reducing: {ops} ops left after {tests} tests"));
    };
    let control = Control { deadline: None, stop: Some(&stop), progress: Some(&show) };
    let reduced = judge.reduce(&start, &mut runners, &control).unwrap_or_else(|error| {
        spinner.suspend(|| note(&format!("warning: the input is reported unreduced: {error:#}")));
        start.clone()
    });
    drop(runners);
    if stop.load(Ordering::Relaxed) {
        spinner.suspend(|| note("Stopped early; writing the smallest reproducer so far."));
    }

    // A second Ctrl-C, or a fault in what follows, still leaves the reproducer.
    let bare = judge.bare_finding(start.case, reduced);
    bare.write(&folder)?;
    spinner.set_message("Running the reproducer on the stock program and the other versions");
    let finding = judge.investigate(bare);
    spinner.finish_and_clear();
    let finding = finding?;
    finding.write(&folder)?;
    say(&summary(&finding, &folder))?;
    Ok(ExitCode::SUCCESS)
}

fn find_failure(trial: &Trial, judge: &Judge, runner: &mut Box<dyn Runner>) -> Result<Failing> {
    let name = trial.input.name();
    let found: Found = match &judge.script {
        Some(script) => {
            let search = trial.search_as_is(runner)?;
            let Some(found) = search.found else {
                bail!(
                    "{name} does not fail: {} must exit with status 0 on a file that does",
                    script.display()
                );
            };
            found
        }
        None => {
            let does_not_fail = || format!("{name} does not fail, so there is nothing to reduce");
            trial
                .search(runner)?
                .found
                .ok_or_else(|| trial.with_failing_versions(does_not_fail()))?
        }
    };
    trial.origin(&found).inspect(|origin| note(origin));
    if judge.script.is_none() {
        note(&explain(&found.failing.failure));
    }
    Ok(found.failing)
}

/// The first Ctrl-C or termination sets the flag; the second ends the program.
fn stop_on_signal() -> Result<Arc<AtomicBool>> {
    let stop = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register_conditional_shutdown(signal, INTERRUPTED, stop.clone())?;
        signal_hook::flag::register(signal, stop.clone())?;
    }
    Ok(stop)
}

fn summary(finding: &Finding, folder: &Path) -> String {
    let lines = |case: &Case| case.program.lines().filter(|line| !line.trim().is_empty()).count();
    format!(
        "{}\nReduced from {} lines to {}. The report is {}",
        finding.title(),
        lines(&finding.original),
        lines(finding.reproducer()),
        folder.join(REPORT_FILE).display()
    )
}

/// What decides whether a case fails: the oracles, or the user's script.
#[derive(Clone)]
struct Judge {
    subject: Subject,
    script: Option<PathBuf>,
}

impl Judge {
    fn reduce(
        &self,
        start: &Failing,
        runners: &mut [Box<dyn Runner>],
        control: &Control,
    ) -> Result<Failing> {
        match (&self.script, &self.subject) {
            (None, Subject::Install(install)) => {
                reduce_for_stock(start, runners, &mut install.opt().runner()?, control)
            }
            _ => reduce(start, runners, control),
        }
    }

    fn start(&self) -> Result<Box<dyn Runner>> {
        match &self.script {
            Some(script) => Ok(Box::new(ScriptRunner::new(script, Some(&self.subject.tool()))?)),
            None => campaign::wrong_result::runner(&self.subject),
        }
    }

    fn bare_finding(&self, original: Case, reduced: Failing) -> Finding {
        let mut finding = Finding::new(original, reduced).on(&self.subject);
        let script = self.script.as_deref().and_then(Path::file_name);
        finding.evidence.test_script = script.map(|name| name.to_string_lossy().into());
        finding
    }

    fn investigate(&self, bare: Finding) -> Result<Finding> {
        let oracles = campaign::wrong_result::runner;
        let mut reduced = bare.reduced.clone();
        if self.script.is_some() {
            // Where an oracle objects too, its account says more than the script's yes or no.
            match oracles(&self.subject)?.run(&reduced.case, Effort::Confirm.into())?.into_failure()
            {
                Some(failure) => reduced.failure = failure,
                None => return Ok(bare),
            }
        }
        let proof = match reduced.failure.kind {
            Kind::WrongResult => campaign::wrong_result::prove(&reduced, &self.subject)
                .unwrap_or_else(|error| {
                    note(&format!("warning: cannot confirm the wrong result: {error:#}"));
                    None
                }),
            _ => None,
        };
        let others = &mut Others::of(&self.subject, oracles);
        Ok(Finding::new(bare.original, reduced)
            .investigate(&self.subject, others)?
            .with_proof(proof))
    }
}
