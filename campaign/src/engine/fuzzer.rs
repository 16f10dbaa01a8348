//! One turn of the loop, for either front end: propose a case, test it, learn from it.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use ir::Case;
use passes::worker::Activity;
use passes::{Failure, Outcome, Subject};
use rustc_hash::{FxHashMap, FxHashSet};

use super::core_claim::CoreClaim;
use super::feedback::{self, Run};
use super::planner::{Origin, Plan, Planner};
use super::probe::Probe;
use super::{Aim, Counts, PassCounts};

/// An unconfirmed failure.
pub struct Failed {
    pub case: Case,
    pub failure: Failure,
    /// How many earlier failures had its signature.
    pub seen: u64,
}

#[derive(Default)]
pub struct Tested {
    /// What was new about it, if it is worth storing.
    pub features: Vec<u32>,
    /// Whether it came from a corpus, and so is stored already.
    pub is_stored: bool,
    pub failed: Option<Failed>,
}

/// The case that was last proposed.
struct Proposal {
    plan: Plan,
    text: String,
    planning: Duration,
}

pub struct Fuzzer {
    planner: Planner,
    probe: Probe,
    feedback: bool,
    proposal: Option<Proposal>,
    signatures: FxHashMap<String, u64>,
    causes: FxHashSet<String>,
    counts: Counts,
    pass_counts: Vec<PassCounts>,
    _core: Option<CoreClaim>,
}

impl Fuzzer {
    pub fn new(aim: &Aim, subject: &Subject, seed: u64) -> Result<Self> {
        let planner = Planner::new(aim, subject, seed)?;
        Ok(Fuzzer {
            _core: CoreClaim::take(),
            probe: Probe::start(subject)?,
            pass_counts: vec![PassCounts::default(); planner.pipelines.table.len()],
            feedback: aim.feedback,
            proposal: None,
            signatures: FxHashMap::default(),
            causes: FxHashSet::default(),
            counts: Counts::default(),
            planner,
        })
    }

    /// Queues a case file. It is an error if it is none; one that this MLIR rejects is left out.
    pub fn import(&mut self, file: &[u8], origin: Origin) -> Result<()> {
        let plan = self.plan_for(parse(file)?, origin)?;
        self.planner.queue.extend(plan);
        Ok(())
    }

    pub fn has_queued(&self) -> bool {
        !self.planner.queue.is_empty()
    }

    /// The next case, as a file. `base` is libFuzzer's pick from its corpus.
    pub fn propose(&mut self, base: &[u8]) -> &[u8] {
        let start = Instant::now();
        self.proposal = self.planner.next(base).map(|plan| Proposal {
            text: plan.case.to_string(),
            plan,
            planning: start.elapsed(),
        });
        self.proposal.as_ref().map_or(&[], |proposal| proposal.text.as_bytes())
    }

    /// Runs the proposal, or any other case file. One whose passes are outside the aim is not
    /// run, as its file would not show a failure: its program is proposed again with ours.
    pub fn test(&mut self, input: &[u8]) -> Result<Tested> {
        if let Some(proposal) = self.proposal.take_if(|it| it.text.as_bytes() == input) {
            return self.run(proposal.plan, proposal.planning);
        }
        let Ok(case) = parse(input) else { return Ok(Tested::default()) };
        match self.plan_for(case, Origin::Stored)? {
            Some(plan @ Plan { origin: Origin::Stored, .. }) => self.run(plan, Duration::ZERO),
            plan => {
                self.planner.queue.extend(plan);
                Ok(Tested::default())
            }
        }
    }

    pub fn counts(&self) -> Counts {
        let table = &self.planner.pipelines.table;
        let names = (0..table.len()).map(|pass| table.get(pass).info.name.clone());
        Counts {
            verdicts: self.probe.verdicts(),
            blocks: self.probe.blocks(),
            passes: names.zip(self.pass_counts.iter().copied()).collect(),
            ..self.counts
        }
    }

    fn plan_for(&mut self, case: Case, origin: Origin) -> Result<Option<Plan>> {
        Ok(self.probe.generic(case)?.and_then(|case| self.planner.adopt(case, origin)))
    }

    fn run(&mut self, plan: Plan, planning: Duration) -> Result<Tested> {
        let start = Instant::now();
        let (outcome, activity) = self.probe.run(&plan)?;
        self.count(&plan.case, &outcome, &activity);
        let is_stored = matches!(plan.origin, Origin::Stored);
        let mut tested = Tested { is_stored, ..Tested::default() };
        if let Outcome::Failed(failure) = &outcome {
            let count = self.signatures.entry(failure.signature()).or_default();
            let (case, failure) = (plan.case.clone(), (**failure).clone());
            tested.failed = Some(Failed { case, failure, seen: *count });
            *count += 1;
        }
        let time = planning + start.elapsed();
        let is_repeat = tested.failed.as_ref().is_some_and(|failed| failed.seen > 0);
        if is_repeat {
            self.counts.repeats += 1;
            self.counts.repeat_seconds += time.as_secs_f64();
        }
        let is_new_cause =
            tested.failed.as_ref().is_some_and(|it| self.causes.insert(it.failure.cause()));
        let run = Run { outcome: &outcome, activity: &activity, time, is_new_cause };
        feedback::learn(&mut self.planner, &mut self.probe, plan, &run, self.feedback)?;

        // A rewrite in a new setting is worth breeding from, but they are too many to store.
        let is_valid = matches!(outcome, Outcome::Passed { .. } | Outcome::Declined { .. });
        if is_valid && !(activity.blocks.is_empty() && activity.acted_on.is_empty()) {
            tested.features = [activity.blocks, activity.rewrites].concat();
        }
        Ok(tested)
    }

    fn count(&mut self, case: &Case, outcome: &Outcome, activity: &Activity) {
        self.counts.tests += 1;
        self.counts.valid += u64::from(!matches!(outcome, Outcome::InvalidProgram(_)));
        let culprit = if let Outcome::Failed(failure) = outcome { failure.step } else { None };
        // A process that dies says nothing of its steps.
        let started = match outcome {
            Outcome::InvalidProgram(_) => 0,
            Outcome::InvalidPipeline(_) => activity.steps.len().saturating_sub(1),
            _ => activity.steps.len().max(culprit.map_or(0, |step| step + 1)),
        };
        for (index, step) in case.pipeline.steps.iter().enumerate().take(started) {
            if let Some(pass) = self.planner.pipelines.table.index_of(&step.pass) {
                let counts = &mut self.pass_counts[pass];
                counts.runs += 1;
                counts.changes += u64::from(activity.steps.get(index).is_some_and(|it| it.changed));
                counts.failures += u64::from(culprit == Some(index));
            }
        }
    }
}

fn parse(file: &[u8]) -> Result<Case> {
    let text = str::from_utf8(file).context("it is not UTF-8")?;
    let case: Case = text.trim_start_matches('\u{feff}').parse()?;
    ir::check_limits(&case.program)?;
    Ok(case)
}
