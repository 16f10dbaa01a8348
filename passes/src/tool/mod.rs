//! Any `*-opt` program, run as a process.

mod version;

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use ir::Case;
use itertools::Itertools;

use crate::install::{cache, known_prefixes};
use crate::{Outcome, Request, Runner};

/// An `*-opt` program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tool {
    /// Where it is.
    pub path: PathBuf,
    /// Its version or commit.
    pub version: String,
}

/// Runs each case in a process of a [`Tool`].
pub struct ToolRunner;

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
        Ok(Tool { path, version })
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

    /// A command that starts it.
    pub fn command(&self) -> Command {
        Command::new(&self.path)
    }

    /// Something that runs cases with it.
    pub fn runner(&self) -> Result<ToolRunner> {
        Ok(ToolRunner)
    }
}

impl Runner for ToolRunner {
    fn run(&mut self, _: &Case, _: Request) -> Result<Outcome> {
        anyhow::bail!("not built yet")
    }
}
