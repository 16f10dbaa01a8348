//! What the other installed versions of MLIR do with a reproducer.

use anyhow::Result;
use passes::tool::Tool;
use passes::{Effort, Install, Kind, Outcome, Runner, Subject};
use serde::{Deserialize, Serialize};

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
        None => Subject::Tool(Tool { has_worker_memory: true, ..tool }),
    };
    Tool::installed().into_iter().filter(|tool| tool.version != own).map(fullest).collect()
}

/// Starts a runner with the caller's oracles.
pub type StartRunner = fn(&Subject) -> Result<Box<dyn Runner>>;

/// The other installed versions. Their runners stay for the next reproducer.
#[derive(Default)]
pub struct Others(Vec<Other>);

struct Other {
    subject: Subject,
    start: StartRunner,
    /// Once it has been tried, whether it started.
    runner: Option<Option<Box<dyn Runner>>>,
}

impl Others {
    /// Those beside `subject`.
    pub fn of(subject: &Subject, start: StartRunner) -> Self {
        let other = |subject| Other { subject, start, runner: None };
        Others(other_subjects(subject).into_iter().map(other).collect())
    }

    /// Tries them all, if possible while `meanwhile` runs.
    pub(super) fn trying<T>(
        &mut self,
        reduced: &Failing,
        meanwhile: impl FnOnce() -> T,
    ) -> (T, Vec<OtherVersion>) {
        // Each of these may fill its whole cap on memory.
        if reduced.failure.kind >= Kind::Hang {
            let trials = self.0.iter_mut().filter_map(|other| other.try_out(reduced).ok());
            return (meanwhile(), trials.collect());
        }
        std::thread::scope(|scope| {
            let trials: Vec<_> =
                self.0.iter_mut().map(|other| scope.spawn(|| other.try_out(reduced))).collect();
            let result = meanwhile();
            // A version that cannot be run says nothing about the bug, and must not cost the report.
            (result, trials.into_iter().filter_map(|trial| trial.join().ok()?.ok()).collect())
        })
    }
}

impl Other {
    fn try_out(&mut self, reduced: &Failing) -> Result<OtherVersion> {
        // The full time cap has been waited out once, on the subject.
        let effort = match reduced.failure.kind {
            Kind::Hang => Effort::FreshContext,
            _ => Effort::Confirm,
        };
        let tool = self.subject.tool();
        let runner = self.runner.get_or_insert_with(|| (self.start)(&self.subject).ok());
        let had_worker = runner.is_some() && matches!(self.subject, Subject::Install(_));
        let outcome = match runner {
            Some(runner) => runner.run(&reduced.case, effort.into())?,
            // A version too old for the worker still has its program's answer.
            None => Tool { has_worker_memory: true, ..tool.clone() }
                .runner()?
                .run(&reduced.case, effort.into())?,
        };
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
