//! The one way to run a case, whatever runs it.

use anyhow::Result;
use ir::Case;
use serde::{Deserialize, Serialize};

use crate::Failure;

/// How much a run may cost.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Effort {
    /// A warm context and a short time cap.
    #[default]
    Quick,
    /// The same in a new context, where only the dialects that were asked for are loaded.
    FreshContext,
    /// A new process and context, and the full time cap. Only this answer may be reported.
    Confirm,
}

/// The two ways to write MLIR.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Syntax {
    /// The form that [`ir::parse`] reads.
    Generic,
    /// Each dialect's own.
    Custom,
}

/// How to run a case.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Request {
    /// What the run may cost.
    pub effort: Effort,
    /// Asks for the resulting program. With an empty pipeline, that converts the input.
    pub print: Option<Syntax>,
}

impl From<Effort> for Request {
    fn from(effort: Effort) -> Self {
        Request { effort, print: None }
    }
}

/// How a run ended.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Outcome {
    /// Every pass succeeded and no oracle objected.
    Passed {
        /// For each step, whether it changed the IR. Empty if the runner cannot tell.
        changed: Vec<bool>,
        /// The resulting program, if it was asked for.
        output: Option<String>,
    },
    /// A pass reported failure in good order, which is no bug.
    Declined {
        /// Which step of the pipeline.
        step: usize,
        /// What it said.
        diagnostics: String,
    },
    /// The program does not parse or verify. Holds MLIR's errors as `LINE:COLUMN: message`.
    InvalidProgram(String),
    /// A pass or option is unknown, or a pass cannot run where it is nested.
    InvalidPipeline(String),
    /// An oracle objected.
    Failed(Box<Failure>),
}

impl Outcome {
    /// The failure, if there was one.
    pub fn into_failure(self) -> Option<Failure> {
        match self {
            Outcome::Failed(failure) => Some(*failure),
            _ => None,
        }
    }
}

/// Runs cases on one MLIR, one at a time.
pub trait Runner: Send {
    /// Runs a case. An error means that the machinery broke, not the MLIR under test.
    fn run(&mut self, case: &Case, request: Request) -> Result<Outcome>;
}

impl<R: Runner + ?Sized> Runner for Box<R> {
    fn run(&mut self, case: &Case, request: Request) -> Result<Outcome> {
        (**self).run(case, request)
    }
}
