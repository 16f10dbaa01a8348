//! Whether another MLIR has fixed a finding.
//!
//! A finding is called fixed only if its reproducer ran there, under an oracle that could have
//! seen the fault. Addresses differ between builds, so failures are compared by pass and kind.

use std::fmt;

use anyhow::Result;
use ir::{Case, Pipeline};
use minimizer::finding::Finding;
use passes::{Effort, Kind, Outcome, Request, Runner, Subject, Syntax};
use serde::Serialize;

use crate::folder::{Build, Tier};
use crate::wrong_result;

/// What another MLIR does with a reproducer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    /// The same pass fails in the same kind of way.
    StillFails,
    /// It fails, but not like that.
    FailsDifferently,
    /// It rejects the program or pipeline, or cannot show the fault.
    Unknown,
    /// The passes succeed, or decline in good order.
    Fixed,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// Runs the reproducers of one build on another.
pub struct Recheck {
    runner: Box<dyn Runner>,
    /// Whether the other MLIR is a program alone, without the checks of a worker.
    is_tool: bool,
    /// The build that found them, if this machine has it.
    origin: Option<Subject>,
}

impl Recheck {
    /// For findings of `origin`.
    pub fn new(origin: &Build, subject: &Subject) -> Result<Self> {
        let (runner, is_tool) =
            (wrong_result::runner(subject)?, matches!(subject, Subject::Tool(_)));
        Ok(Recheck { runner, is_tool, origin: origin.installed() })
    }

    /// The answer, with a line of detail.
    pub fn of(&mut self, finding: &Finding) -> Result<(Status, String)> {
        let (case, old) = (&finding.reduced.case, &finding.reduced.failure);
        let mut outcome = self.runner.run(case, Effort::Confirm.into())?;
        // Custom syntax changes more often than the ops do.
        if matches!(outcome, Outcome::InvalidProgram(_))
            && let Some(generic) = self.in_generic_form(case)?
        {
            outcome = self.runner.run(&generic, Effort::Confirm.into())?;
        }
        let first_line = |text: &str| text.lines().next().unwrap_or_default().to_string();
        let needs_worker =
            old.restored_assertion || matches!(old.kind, Kind::DanglingUse | Kind::UseAfterFree);
        Ok(match outcome {
            Outcome::Failed(new) => {
                let is_same = new.pass == old.pass && Tier::of(new.kind) == Tier::of(old.kind);
                let status = if is_same { Status::StillFails } else { Status::FailsDifferently };
                (status, format!("{}: {}", new.kind, first_line(&new.message)))
            }
            Outcome::InvalidProgram(error) => {
                (Status::Unknown, format!("the program is rejected: {}", first_line(&error)))
            }
            Outcome::InvalidPipeline(error) => {
                (Status::Unknown, format!("the pipeline is rejected: {}", first_line(&error)))
            }
            _ if self.is_tool && needs_worker => {
                (Status::Unknown, "no crash, but a program alone may hide it: use --mlir".into())
            }
            Outcome::Declined { diagnostics, .. } => {
                (Status::Fixed, format!("the pass declines: {}", first_line(&diagnostics)))
            }
            Outcome::Passed { .. } => (Status::Fixed, String::new()),
        })
    }

    fn in_generic_form(&self, case: &Case) -> Result<Option<Case>> {
        let Some(origin) = &self.origin else { return Ok(None) };
        let input = Case { pipeline: Pipeline::default(), ..case.clone() };
        let request = Request { effort: Effort::Confirm, print: Some(Syntax::Generic) };
        Ok(match origin.tool().runner()?.run(&input, request)? {
            Outcome::Passed { output, .. } => output.map(|program| case.with_program(program)),
            _ => None,
        })
    }
}
