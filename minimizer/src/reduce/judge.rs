//! Whether a case shows the wanted failure, when one run may not tell.
//!
//! A pass that reads freed or uninitialised memory stops in different places from run to run, or
//! not at all. Another failure counts as the wanted one only once a single case has shown both.
//! A failure that is not seen to vary costs one run for each candidate.

use anyhow::Result;
use ir::Case;
use passes::{Effort, Failure, Kind, Outcome, Runner};
use rustc_hash::FxHashMap;

/// Runs of one case whose answer is in doubt. Three catch most of what shows every other time.
const MAX_RUNS: usize = 3;
/// After so many cases on which a failure stayed different, it is taken for another bug.
const MAX_DOUBTS: usize = 3;
/// A longer program that passes is not run again: there are other chunks to try, at less cost.
const MAX_RERUN_LENGTH: usize = 8 << 10;

/// What is known of a case before it runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Prior {
    /// It is a new candidate.
    Unknown,
    /// It has shown the failure, perhaps in another syntax.
    HasFailed,
}

pub struct Judge<'j> {
    wanted: &'j Failure,
    other_faces: Vec<Failure>,
    doubts: FxHashMap<String, usize>,
    varies: bool,
}

/// A test script's verdict is a crash without a stack, and is left to the script.
pub fn may_be_corruption(failure: &Failure) -> bool {
    matches!(failure.kind, Kind::DanglingUse | Kind::UseAfterFree)
        || (failure.kind == Kind::Crash && !failure.stack.is_empty())
}

impl<'j> Judge<'j> {
    pub fn new(wanted: &'j Failure) -> Self {
        Judge { wanted, other_faces: Vec::new(), doubts: FxHashMap::default(), varies: false }
    }

    /// Whether one case has given different answers.
    pub fn varies(&self) -> bool {
        self.varies
    }

    pub fn may_vary(&self) -> bool {
        may_be_corruption(self.wanted)
    }

    fn is_wanted(&self, failure: &Failure) -> bool {
        [self.wanted].into_iter().chain(&self.other_faces).any(|face| face.is_same(failure))
    }

    fn is_akin(&self, failure: &Failure) -> bool {
        self.may_vary() && may_be_corruption(failure) && failure.pass == self.wanted.pass
    }

    /// Learns from a run of the very case whose failure is wanted.
    pub fn note_original(&mut self, outcome: &Outcome) {
        if let Outcome::Failed(failure) = outcome
            && self.is_akin(failure)
            && !self.is_wanted(failure)
        {
            self.other_faces.push(*failure.clone());
            self.varies = true;
        }
    }

    /// The wanted failure as `case` shows it, given the outcome of its first run.
    /// Further runs are confirming ones, which start from a clean heap.
    pub fn verdict(
        &mut self,
        runner: &mut dyn Runner,
        case: &Case,
        mut outcome: Outcome,
        prior: Prior,
    ) -> Result<Option<Failure>> {
        let may_hide = match prior {
            Prior::HasFailed => self.may_vary(),
            Prior::Unknown => self.varies && case.program.len() <= MAX_RERUN_LENGTH,
        };
        let mut faces = Vec::new();
        for run in 1..=MAX_RUNS {
            match outcome {
                Outcome::Failed(failure) if self.is_wanted(&failure) => {
                    self.varies |= run > 1;
                    self.other_faces.append(&mut faces);
                    return Ok(Some(*failure));
                }
                Outcome::Failed(failure) if self.is_akin(&failure) => faces.push(*failure),
                Outcome::Passed { .. } | Outcome::Declined { .. } if may_hide => {}
                _ => break,
            }
            let doubts = |face: &Failure| self.doubts.get(&face.cause()).copied().unwrap_or(0);
            let is_other_bug = faces.last().is_some_and(|face| doubts(face) >= MAX_DOUBTS);
            if run == MAX_RUNS || (is_other_bug && prior == Prior::Unknown) {
                break;
            }
            outcome = runner.run(case, Effort::Confirm.into())?;
        }
        if let Some(face) = faces.first() {
            *self.doubts.entry(face.cause()).or_default() += 1;
        }
        Ok(None)
    }
}
