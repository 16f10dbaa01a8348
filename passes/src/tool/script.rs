//! The user's own test, as a [`Runner`].

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use ir::Case;
use tempfile::TempDir;

use super::process::{self, End, Limits};
use super::{Tool, ToolRunner};
use crate::{Failure, Kind, Outcome, Request, Runner};

/// The limit until the script has accepted a case, and so has shown how long it takes.
const FIRST_LIMIT: Duration = Duration::from_secs(600);
/// After that, a run this many times slower than the slowest accepted one is taken to be stuck.
const SLOWDOWN: u32 = 10;
/// Leaves a quick script room for a busy machine.
const LEAST_LIMIT: Duration = Duration::from_secs(10);

/// Runs `SCRIPT FILE` in the current folder, where exit status 0 means "still fails".
pub struct ScriptRunner {
    script: PathBuf,
    converter: Option<ToolRunner>,
    scratch: TempDir,
    slowest_accepted: Option<Duration>,
}

impl ScriptRunner {
    /// A script cannot print IR, so requests for that go to `tool`.
    pub fn new(script: &Path, tool: Option<&Tool>) -> Result<Self> {
        let found = which::which(Path::new(".").join(script)).or_else(|_| which::which(script));
        let script = found.ok().with_context(|| match script.is_file() {
            true => format!("{0} is not executable; run `chmod +x {0}`", script.display()),
            false => format!("found no test script `{}`", script.display()),
        })?;
        Ok(ScriptRunner {
            script,
            converter: tool.map(Tool::runner).transpose()?,
            scratch: TempDir::with_prefix("mlir-fuzz-").context("cannot make a scratch folder")?,
            slowest_accepted: None,
        })
    }
}

impl Runner for ScriptRunner {
    fn run(&mut self, case: &Case, request: Request) -> Result<Outcome> {
        if request.print.is_some() {
            return match &mut self.converter {
                Some(converter) => converter.run(case, request),
                None => Ok(Outcome::InvalidProgram("there is no MLIR to convert it with".into())),
            };
        }
        let file = self.scratch.path().join("case.mlir");
        fs::write(&file, case.to_string()).context("cannot write to the scratch folder")?;
        let mut command = Command::new(&self.script);
        command.arg(file);
        let wall = self.slowest_accepted.map_or(FIRST_LIMIT, |it| LEAST_LIMIT.max(it * SLOWDOWN));
        let started = Instant::now();
        let (end, stderr) = process::run(
            command,
            Limits { cpu_seconds: None, wall, address_space: None, resident: None },
        )?;
        if end != End::Exited(0) {
            return Ok(Outcome::Passed { changed: Vec::new(), output: None });
        }
        self.slowest_accepted = self.slowest_accepted.max(Some(started.elapsed()));
        let failure = Failure::new(Kind::Crash, "the test script says that it still fails");
        Ok(Outcome::Failed(Box::new(Failure {
            details: super::diagnostics::said(&stderr),
            ..failure
        })))
    }
}
