//! What the other installed versions of MLIR do with a reproducer.

use anyhow::Result;
use passes::tool::Tool;
use passes::{Effort, Install, Kind, Outcome, Runner, Subject};
use serde::{Deserialize, Serialize};

use super::StartRunner;
use crate::reduce::Failing;

/// What a version does with a case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// It fails, in this way. Stacks differ between versions, so the cause may be another.
    Fails(Kind),
    /// No oracle objects.
    Clean,
    /// Its program does not crash. There is no worker to run the use-def checker in.
    NothingSeen,
    /// The program does not parse or verify.
    RejectsProgram,
    /// It lacks a pass or an option.
    RejectsPipeline,
}

/// One version's verdict on a reproducer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct OtherVersion {
    /// As its `mlir-opt` gives it.
    pub version: String,
    /// What it does.
    pub verdict: Verdict,
}

/// Each installed version but the subject's, the newest first.
pub fn other_subjects(subject: &Subject) -> Vec<Subject> {
    let (own, installs) = (subject.tool().version, Install::all());
    let fullest = |tool: Tool| match installs.iter().find(|it| it.version == tool.version) {
        Some(install) => Subject::Install(install.clone()),
        None => Subject::Tool(tool),
    };
    Tool::installed().into_iter().filter(|tool| tool.version != own).map(fullest).collect()
}

impl OtherVersion {
    pub(super) fn of(other: &Subject, reduced: &Failing, start: StartRunner) -> Result<Self> {
        // The full time cap has been waited out once, on the subject.
        let effort = match reduced.failure.kind {
            Kind::Hang => Effort::FreshContext,
            _ => Effort::Confirm,
        };
        let tool = other.tool();
        // The plain program starts sooner than a worker, and mostly settles the matter.
        let mut outcome = tool.runner()?.run(&reduced.case, effort.into())?;
        let is_settled = match &outcome {
            Outcome::Failed(failure) => failure.kind == reduced.failure.kind,
            Outcome::InvalidProgram(_) | Outcome::InvalidPipeline(_) => true,
            Outcome::Passed { .. } | Outcome::Declined { .. } => false,
        };
        let mut had_worker = false;
        // A version too old for the worker still has its program's answer.
        if !is_settled && let Ok(mut runner) = start(other) {
            outcome = runner.run(&reduced.case, effort.into())?;
            had_worker = matches!(other, Subject::Install(_));
        }
        let verdict = match outcome {
            Outcome::Failed(failure) => Verdict::Fails(failure.kind),
            Outcome::InvalidProgram(_) => Verdict::RejectsProgram,
            Outcome::InvalidPipeline(_) => Verdict::RejectsPipeline,
            _ if had_worker => Verdict::Clean,
            _ => Verdict::NothingSeen,
        };
        Ok(OtherVersion { version: tool.version, verdict })
    }
}
