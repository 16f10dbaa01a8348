//! Which MLIR is under test.

use std::process::Command;

use anyhow::Result;
use ir::Case;

use crate::tool::Tool;
use crate::worker::Worker;
use crate::{Catalog, Install, Outcome, Request, Runner};

/// The MLIR under test.
#[derive(Clone, Debug)]
pub enum Subject {
    /// An install whose libraries run in a worker.
    Install(Install),
    /// An `*-opt` program, started once for each case.
    Tool(Tool),
}

impl Subject {
    /// Resolves `--mlir` and `--tool`. With neither, it is the newest install.
    pub fn find(mlir: Option<&str>, tool: Option<&std::path::Path>) -> Result<Self> {
        Ok(match tool {
            Some(path) => Subject::Tool(Tool::find(path)?),
            None => Subject::Install(Install::find(mlir)?),
        })
    }

    /// The stock program: the tool itself, or the install's `mlir-opt`.
    pub fn tool(&self) -> Tool {
        match self {
            Subject::Install(install) => install.opt(),
            Subject::Tool(tool) => tool.clone(),
        }
    }

    /// A command for the stock program.
    pub fn command(&self) -> Command {
        self.tool().command()
    }

    /// Its passes.
    pub fn catalog(&self) -> Result<Catalog> {
        Catalog::of(&self.tool())
    }

    /// Starts something that runs cases.
    pub fn runner(&self) -> Result<Box<dyn Runner>> {
        Ok(match self {
            Subject::Install(install) => {
                Box::new(WorkerFirst { worker: Worker::start(install)?, opt: install.opt() })
            }
            Subject::Tool(tool) => Box::new(tool.runner()?),
        })
    }
}

/// Falls back on the install's `mlir-opt` for a pass that is linked only into that.
struct WorkerFirst {
    worker: Worker,
    opt: Tool,
}

impl Runner for WorkerFirst {
    fn run(&mut self, case: &Case, request: Request) -> Result<Outcome> {
        match self.worker.run(case, request)? {
            Outcome::InvalidPipeline(error) if error.contains("does not refer to a registered") => {
                self.opt.runner()?.run(case, request)
            }
            outcome => Ok(outcome),
        }
    }
}
