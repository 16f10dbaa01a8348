//! What `check` and `reduce` share: running an input, and saying why it could not be run.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use itertools::Itertools;
use minimizer::finding::other_subjects;
use minimizer::input::{Found, Input, Search};
use passes::{Effort, Kind, Runner, Subject};

use crate::mlir_choice::MlirChoice;
use crate::on_demand::on_demand;

/// A lit test can have hundreds of chunks that are invalid on purpose.
const MAX_MESSAGES: usize = 5;
/// The stock program needs a process for each run, which a whole lit test is not worth.
const MAX_STOCK_RUNS: usize = 4;
const MAX_NEW_WORKERS: usize = 3;

#[derive(clap::Args)]
pub struct InputArgs {
    /// MLIR text or bytecode, a lit test, a crash reproducer, a bug report, or - for stdin
    #[arg(value_name = "FILE")]
    pub file: PathBuf,
    #[command(flatten)]
    pub mlir: MlirChoice,
    /// Passes as for mlir-opt, in place of those that the file names
    #[arg(last = true, value_name = "PASS_FLAGS")]
    pub flags: Vec<String>,
}

/// An input, and the MLIR to run it on.
pub struct Trial<'a> {
    pub input: Input,
    pub subject: Subject,
    flags: &'a [String],
}

impl InputArgs {
    pub fn open(&self) -> Result<Trial<'_>> {
        let subject = self.mlir.subject()?;
        Ok(Trial { input: Input::read(&self.file, &subject.tool())?, subject, flags: &self.flags })
    }
}

impl Trial<'_> {
    /// Runs the input. It is an error if it names no passes, or no part of it could be run.
    ///
    /// Leaves in `runner` one that shows the failure.
    pub fn search(&self, runner: &mut Box<dyn Runner>) -> Result<Search> {
        let mut search = self.search_as_is(runner)?;
        if let Some(crash) = self.crash_of_stock(&search)? {
            search.found = Some(self.seen_by_worker(crash, runner)?);
        }
        ensure!(
            search.found.is_some() || search.had_passes,
            "{0} is valid, but names no pass to run. Give the passes after `--`, as in: {0} -- \
             --canonicalize",
            self.input.name()
        );
        Ok(search)
    }

    /// Whether a wild pointer crashes can hang on the addresses that a process was given, so the
    /// stock program gets a say where the worker saw nothing.
    fn crash_of_stock(&self, search: &Search) -> Result<Option<Found>> {
        let is_worker = matches!(self.subject, Subject::Install(_));
        if !is_worker || search.found.is_some() || search.clean_runs > MAX_STOCK_RUNS {
            return Ok(None);
        }
        let mut stock = self.subject.tool().runner()?;
        let found = self.input.search(self.flags, &self.subject.catalog()?, &mut stock)?.found;
        // The worker never prints the result, and a fault of the printer is not the pass's.
        Ok(found.filter(|it| {
            it.failing.failure.kind == Kind::Crash && it.failing.failure.step.is_some()
        }))
    }

    /// The same crash as a new worker sees it, if one does.
    fn seen_by_worker(&self, mut crash: Found, runner: &mut Box<dyn Runner>) -> Result<Found> {
        for _ in 0..MAX_NEW_WORKERS {
            *runner = campaign::wrong_result::runner(&self.subject)?;
            let outcome = runner.run(&crash.failing.case, Effort::Confirm.into())?;
            if let Some(failure) = outcome.into_failure() {
                crash.failing.failure = failure;
                return Ok(crash);
            }
        }
        *runner = Box::new(self.subject.tool().runner()?);
        Ok(crash)
    }

    /// The same as [`Trial::search`] for a test script, which may well pick the passes itself.
    pub fn search_as_is(&self, runner: &mut dyn Runner) -> Result<Search> {
        let search = self.input.search(self.flags, &self.subject.catalog()?, runner);
        let search = search.map_err(|error| self.with_other_versions(format!("{error:#}")))?;
        if search.found.is_none() && search.clean_runs == 0 {
            return Err(self.with_other_versions(first_few(&search.problems).join("\n")));
        }
        // Beside a failure, the chunks that were invalid or declined are of no interest.
        let remarks = match search.found {
            Some(_) => search.left_out.clone(),
            None => [&search.left_out[..], &search.problems, &search.declined].concat(),
        };
        first_few(&remarks).iter().for_each(|remark| note(&format!("note: {remark}")));
        Ok(search)
    }

    /// The MLIR under test, by name.
    pub fn version(&self) -> String {
        name_of(&self.subject)
    }

    /// Which of the input's programs and commands failed, if it has several.
    pub fn origin(&self, found: &Found) -> Option<String> {
        let program = found.program_line.map(|line| format!("the program at line {line}"));
        let command = found.command_line.map(|line| format!("the command at line {line}"));
        let origin = program.into_iter().chain(command).join(", with ");
        let name = self.input.name();
        (found.is_one_of_several && !origin.is_empty()).then(|| format!("{name}: {origin}"))
    }

    /// An error that goes on to name the installed versions on which the input fails or runs.
    fn with_other_versions(&self, message: String) -> anyhow::Error {
        self.with_hints(message, true)
    }

    /// An error that goes on to name the installed versions on which the input fails.
    pub fn with_failing_versions(&self, message: String) -> anyhow::Error {
        self.with_hints(message, false)
    }

    fn with_hints(&self, message: String, is_running_news: bool) -> anyhow::Error {
        let search_on = |other: Subject| {
            let subject = other.clone();
            let mut runner = on_demand(move || campaign::wrong_result::runner(&subject));
            Some((self.input.search(self.flags, &other.catalog().ok()?, &mut runner).ok()?, other))
        };
        let hint = |other: Subject| {
            // A version may be too old for the worker.
            let program = Subject::Tool(other.tool());
            let (search, other) = search_on(other).or_else(|| search_on(program))?;
            let (name, flag) = (name_of(&other), flag_for(&other));
            match search.found {
                Some(found) => {
                    Some(format!("On {name} it fails ({}): add {flag}", found.failing.failure.kind))
                }
                None if is_running_news && search.clean_runs > 0 => {
                    Some(format!("On {name} it runs, without a failure: add {flag}"))
                }
                None => None,
            }
        };
        let hints = other_subjects(&self.subject).into_iter().filter_map(hint).collect_vec();
        match hints.is_empty() {
            true => anyhow!(message),
            false => anyhow!("{message}\nThat is with {}.\n{}", self.version(), hints.join("\n")),
        }
    }
}

fn name_of(subject: &Subject) -> String {
    match subject {
        Subject::Install(install) => format!("MLIR {}", install.version),
        Subject::Tool(tool) => {
            format!("{} {}", tool.path.file_name().unwrap_or_default().display(), tool.version)
        }
    }
}

fn flag_for(subject: &Subject) -> String {
    match subject {
        Subject::Install(install) => format!("--mlir {}", install.version),
        Subject::Tool(tool) => format!("--tool {}", tool.path.display()),
    }
}

fn first_few(messages: &[String]) -> Vec<String> {
    let more = messages.len().saturating_sub(MAX_MESSAGES);
    let more = (more > 0).then(|| format!("and {more} more"));
    let printable = |text: &String| text.replace(|c: char| c.is_control() && c != '\n', " ");
    messages.iter().take(MAX_MESSAGES).map(printable).chain(more).collect()
}

/// Writes a line to stderr, if that is still open.
pub fn note(line: &str) {
    writeln!(io::stderr(), "{line}").ok();
}

/// Writes a line to stdout. A reader that has gone away does not change the exit status.
pub fn say(line: &str) -> Result<()> {
    match writeln!(io::stdout(), "{line}") {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}
