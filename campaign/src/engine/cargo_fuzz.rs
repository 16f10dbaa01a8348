//! The front end of the cargo-fuzz targets, which stops at the first confirmed failure.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use generator::Target;
use minimizer::finding::explain;
use minimizer::input::Input;
use minimizer::reduce::{Control, Failing, reduce_with};
use passes::{Effort, Failure, Runner, Subject};

use super::Aim;
use super::fuzzer::{Failed, Fuzzer};
use super::libfuzzer::{self, FrontEnd};
use crate::known::Known;
use crate::triage::is_large_work;
use crate::wrong_result;

/// What libFuzzer has been asked to do.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Task {
    Fuzz,
    /// `cmin`, and the end of each job of `-fork`: only coverage matters.
    Merge,
    /// Run the files that were named.
    Replay,
    /// One round of `tmin`, which is to leave a smaller input at this path.
    Shrink(PathBuf),
}

struct CargoFuzz {
    target: Target,
    task: Task,
    seed: u64,
    subject: Subject,
    known: Known,
    /// Both start on first use: the outer process of `-fork`, `cmin` and `tmin` runs no test.
    fuzzer: Option<Fuzzer>,
    judge: Option<Box<dyn Runner>>,
}

/// Runs libFuzzer with a target's command line, and gives its exit status.
pub fn run(target: Target, subject: Subject, known: Known, words: &[OsString]) -> Result<i32> {
    let (program, arguments) = words.split_first().context("the command line is empty")?;
    let seed = flag(arguments, "seed").and_then(|seed| seed.to_str()?.parse().ok());
    let (task, seed) = (Task::of(arguments), seed.unwrap_or_else(rand::random));
    let mut front_end = CargoFuzz { target, task, seed, subject, known, fuzzer: None, judge: None };
    if let Task::Shrink(output) = front_end.task.clone() {
        let input = arguments.iter().map(Path::new).find(|path| path.is_file());
        return front_end.shrink(input.context("there is no input to minimize")?, &output);
    }
    libfuzzer::drive(front_end, program, arguments)
}

/// The value of one of libFuzzer's flags, unless that is 0.
fn flag<'a>(arguments: &'a [OsString], name: &str) -> Option<&'a OsStr> {
    let prefix = format!("-{name}=");
    let value = arguments.iter().rev().find_map(|it| it.as_bytes().strip_prefix(prefix.as_bytes()));
    value.filter(|&value| value != b"0").map(OsStr::from_bytes)
}

impl Task {
    fn of(arguments: &[OsString]) -> Self {
        let flag = |name| flag(arguments, name);
        if let Some(path) = flag("minimize_crash_internal_step").and(flag("exact_artifact_path")) {
            Task::Shrink(path.into())
        } else if flag("merge_inner").is_some() {
            Task::Merge
        } else if arguments.iter().any(|argument| Path::new(argument).is_file()) {
            Task::Replay
        } else {
            Task::Fuzz
        }
    }
}

impl CargoFuzz {
    fn fuzzer(&mut self) -> Result<&mut Fuzzer> {
        Ok(match &mut self.fuzzer {
            Some(fuzzer) => fuzzer,
            none => none.insert(Fuzzer::new(&Aim::at(self.target), &self.subject, self.seed)?),
        })
    }

    fn judge(&mut self) -> Result<&mut Box<dyn Runner>> {
        Ok(match &mut self.judge {
            Some(judge) => judge,
            none => none.insert(wrong_result::runner(&self.subject)?),
        })
    }

    /// The failure of a file in any form that `check` takes.
    fn replay(&mut self, file: &[u8]) -> Result<Option<Failing>> {
        let input = Input::from_reader("the input", file, &self.subject.tool())?;
        let search = input.search(&[], &self.subject.catalog()?, self.judge()?)?;
        if search.found.is_none() && search.clean_runs == 0 {
            anyhow::bail!("{}", search.problems.join("\n"));
        }
        Ok(search.found.map(|found| found.failing))
    }

    /// Runs the structural reducer in place of libFuzzer's random cuts. Gives an exit status.
    fn shrink(&mut self, input: &Path, output: &Path) -> Result<i32> {
        let file = std::fs::read(input)?;
        if let Some(start) = self.replay(&file)? {
            let reduced = reduce_with(&start, self.judge()?, &Control::default())?;
            let text = reduced.case.to_string();
            if text.len() < file.len() {
                minimizer::write_atomically(output, text.as_bytes())?;
                announce(&reduced.failure);
                return Ok(libfuzzer::CRASH_STATUS);
            }
        }
        Ok(0)
    }

    /// What a fresh process makes of a failure, if that is one to stop for.
    fn confirm(&mut self, Failed { case, failure, seen }: Failed) -> Result<Option<Failure>> {
        // What was not confirmed is tried again ever more rarely.
        if self.known.contains(&failure) || !(seen + 1).is_power_of_two() {
            return Ok(None);
        }
        if failure.kind >= passes::Kind::Hang && is_large_work(&case, self.judge()?)? {
            return Ok(None);
        }
        let confirmed = self.judge()?.run(&case, Effort::Confirm.into())?.into_failure();
        let Some(failure) = confirmed.filter(|it| it.step.is_some() && !self.known.contains(it))
        else {
            return Ok(None);
        };
        if failure.kind != passes::Kind::WrongResult {
            return Ok(Some(failure));
        }
        // Only MLIR's own runner has the last word on a result, and it needs a small program.
        // Only that names the cause, too.
        let start = Failing { case, failure };
        let reduced = reduce_with(&start, self.judge()?, &Control::default())?;
        if self.known.contains(&reduced.failure) {
            return Ok(None);
        }
        Ok(wrong_result::prove(&reduced, &self.subject)?.map(|_| reduced.failure))
    }
}

/// `-fork` shows a job's lines that hold `ERROR:`, and `tmin` compares the token.
fn announce(failure: &Failure) {
    eprintln!("\n==mlir-fuzz== ERROR: {}", explain(failure));
    eprintln!("To go past it, add this to the file that MLIR_FUZZ_KNOWN names:");
    eprintln!("  signature: {}", failure.signature());
    eprintln!("DEDUP_TOKEN: {}", failure.pass);
}

impl FrontEnd for CargoFuzz {
    fn propose(&mut self, base: &[u8]) -> Result<&[u8]> {
        Ok(self.fuzzer()?.propose(base))
    }

    fn test(&mut self, input: &[u8]) -> Result<Vec<u32>> {
        // This is how cargo-fuzz asks what an artifact holds.
        if let Some(path) = libfuzzer_sys::rust_libfuzzer_debug_path() {
            std::fs::write(path, input)?;
            return Ok(Vec::new());
        }
        let failure = if self.task == Task::Replay {
            self.replay(input)?.map(|failing| failing.failure)
        } else {
            let tested = self.fuzzer()?.test(input)?;
            match tested.failed.filter(|_| self.task == Task::Fuzz) {
                Some(failed) => self.confirm(failed)?,
                None => return Ok(tested.features),
            }
        };
        if let Some(failure) = failure {
            announce(&failure);
            libfuzzer::die_with_artifact();
        }
        Ok(Vec::new())
    }
}
