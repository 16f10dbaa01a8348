//! Any `*-opt` program, run as a process.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use ir::Case;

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
        Ok(Tool { path: path.into(), version: String::new() })
    }

    /// Each `mlir-opt` on this machine, one for each version, the newest first.
    pub fn installed() -> Vec<Tool> {
        Vec::new()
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
