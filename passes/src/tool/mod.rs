//! Any `*-opt` program, run as a process.
//!
//! Only the flags that every program built on `MlirOptMain` has are assumed. Others are used
//! where the program's `--help` lists them.

mod by_hand;
mod crash;
mod diagnostics;
mod launch;
mod process;
mod runner;
mod script;
mod version;

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, anyhow};
use ir::Pipeline;
use itertools::Itertools;

use crate::Effort;
use crate::install::{cache, known_prefixes};
pub use by_hand::{Invocation, Transcript};
pub(crate) use diagnostics::dumped_pipeline;
pub(crate) use launch::Launcher;
pub use runner::ToolRunner;
pub use script::ScriptRunner;

/// Before this version, a pipeline's text leaves out the outermost module.
const FIRST_WITH_ANCHORED_PIPELINES: u32 = 16;

/// An `*-opt` program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tool {
    /// Where it is.
    pub path: PathBuf,
    /// Its version or commit.
    pub version: String,
    /// Whether it is stopped once it fills as much memory as a worker may.
    pub has_worker_memory: bool,
}

impl Tool {
    /// The program at a path, or of that name on `PATH`.
    pub fn find(path: &Path) -> Result<Self> {
        let Ok(found) = which::which(path) else {
            // The cache is not on `PATH`, but its programs answer to the packages' names.
            let major = path.to_str().and_then(|name| name.strip_prefix("mlir-opt-")?.parse().ok());
            let cached = major.and_then(|major| {
                Tool::installed().into_iter().find(|tool| tool.major() == Some(major))
            });
            return cached.with_context(|| match path.exists() {
                true => format!("{} is not a program that can be run", path.display()),
                false => format!("found no program `{}`", path.display()),
            });
        };
        // Links stay as they are: a program may act on the name that it is called by.
        let path = std::path::absolute(found)?;
        let version = cache::remembered(&path, "version-1", || version::ask(&path))?;
        Ok(Tool { path, version, has_worker_memory: false })
    }

    /// The major version of the LLVM that it was built from, if it says.
    pub fn major(&self) -> Option<u32> {
        self.version.split_once('.')?.0.parse().ok()
    }

    /// Each `mlir-opt` on this machine, one for each version, the newest first.
    pub fn installed() -> Vec<Tool> {
        let programs = known_prefixes().into_iter().map(|prefix| prefix.join("bin/mlir-opt"));
        let tools = programs.filter_map(|program| Tool::find(&program).ok());
        let tools = tools.unique_by(|tool| tool.version.clone());
        tools.sorted_by_key(|tool| Reverse(tool.major())).collect()
    }

    /// The most memory that it may fill on an input of this size, if there is such a cap.
    pub fn resident_cap(&self, input_size: usize) -> Option<u64> {
        self.has_worker_memory.then(|| crate::worker::memory_cap(input_size))
    }

    /// A command that starts it.
    pub fn command(&self) -> Command {
        Command::new(&self.path)
    }

    /// Something that runs cases with it.
    pub fn runner(&self) -> Result<ToolRunner> {
        ToolRunner::new(self)
    }

    /// The flag that makes it run `pipeline`, not quoted for a shell.
    pub fn pipeline_flag(&self, pipeline: &Pipeline) -> String {
        match self.has_anchored_pipelines() {
            true => format!("--pass-pipeline={pipeline}"),
            false => format!("--pass-pipeline={}", pipeline.steps.iter().format(",")),
        }
    }

    pub(crate) fn has_anchored_pipelines(&self) -> bool {
        self.major().is_none_or(|major| major >= FIRST_WITH_ANCHORED_PIPELINES)
    }

    /// The text of a program in MLIR's bytecode, in generic form.
    pub fn disassemble(&self, bytecode: &[u8]) -> Result<String> {
        let flags = [runner::GENERIC, runner::ALLOW_UNREGISTERED];
        let (launch, text) =
            Launcher::new(self)?.run_and_print(bytecode, &flags, Effort::Confirm)?;
        text.ok_or_else(|| {
            let crash = crash::failure_of(&launch).map(|failure| failure.message);
            let reason = crash.unwrap_or_else(|| diagnostics::located_errors(&launch.stderr));
            anyhow!("MLIR {} cannot read this bytecode: {reason}", self.version)
        })
    }
}
