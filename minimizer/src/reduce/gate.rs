//! The one place where candidates are tested and the best case changes.
//!
//! A batch gives the same best case as testing its candidates one by one would: the first that
//! fails wins, and only candidates known not to fail are remembered.

use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use ir::{Case, Pipeline};
use passes::{Effort, Failure, Outcome, Request, Runner, Syntax};
use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::{xxh3_64, xxh3_128_with_seed};

use super::judge::{Judge, Prior};
use super::order::Candidate;
use super::{Control, Failing, Progress};

/// Tests slower than this run side by side. For faster ones, threads and the candidates that are
/// built in vain cost more than they save.
const SLOW_TEST: Duration = Duration::from_millis(8);

pub struct Gate<'g> {
    judge: Judge<'g>,
    runners: Vec<&'g mut dyn Runner>,
    control: &'g Control<'g>,
    effort: Effort,
    best: Candidate,
    /// Whether a candidate must also fail once MLIR has printed it in custom syntax.
    needs_custom: bool,
    /// Earlier best cases, each a quarter shorter than the one before, to bound their memory.
    checkpoints: Vec<Case>,
    rejected: FxHashSet<u128>,
    has_reconsidered: bool,
    tests: usize,
    last_test: Duration,
}

fn fingerprint(case: &Case) -> u128 {
    xxh3_128_with_seed(case.program.as_bytes(), xxh3_64(case.quoted_flags().as_bytes()))
}

impl<'g> Gate<'g> {
    /// `runners` is not empty.
    pub fn new(
        start: &'g Failing,
        runners: Vec<&'g mut dyn Runner>,
        control: &'g Control<'g>,
    ) -> Self {
        Gate {
            judge: Judge::new(&start.failure),
            runners,
            control,
            effort: Effort::Quick,
            best: Candidate::text(Case::default()),
            needs_custom: false,
            checkpoints: Vec::new(),
            rejected: FxHashSet::default(),
            has_reconsidered: false,
            tests: 0,
            last_test: Duration::ZERO,
        }
    }

    /// Starts over from `case`. Says whether runs of this effort show its failure.
    pub fn restart(&mut self, case: &Case, effort: Effort) -> Result<bool> {
        self.effort = effort;
        self.best = Candidate::text(case.clone());
        self.needs_custom = false;
        self.checkpoints.clear();
        self.rejected.clear();
        if self.is_stopped() {
            return Ok(false);
        }
        let outcome = self.runners[0].run(case, effort.into())?;
        self.judge.note_original(&outcome);
        // The last effort has no other to fall back on, so it gets more than one run.
        let prior = if effort == Effort::Confirm { Prior::HasFailed } else { Prior::Unknown };
        Ok(self.judge.verdict(self.runners[0], case, outcome, prior)?.is_some())
    }

    pub fn best(&self) -> &Candidate {
        &self.best
    }

    /// Holds the best case as text from now on.
    pub fn forget_structure(&mut self) {
        self.best = Candidate::text(self.best.case.clone());
        self.needs_custom = false;
    }

    /// If the best case fails in custom syntax, asks the same of all later ones.
    ///
    /// The generic form can spell ops that no parser or builder would make, and MLIR's verifier
    /// lets some through. A crash on one of those is not the user's bug, even in the same function.
    pub fn insist_on_custom_syntax(&mut self) -> Result<()> {
        if !self.needs_custom && !self.best.is_text() && !self.is_stopped() {
            self.needs_custom = self.fails_in_custom_syntax(&self.best.case.clone())?;
        }
        Ok(())
    }

    fn fails_in_custom_syntax(&mut self, case: &Case) -> Result<bool> {
        let Some(custom) = self.in_custom_syntax(case)? else { return Ok(false) };
        Ok(self.run_again(&custom, self.effort)?.is_some())
    }

    /// Runs a case that has shown the failure before.
    fn run_again(&mut self, case: &Case, effort: Effort) -> Result<Option<Failure>> {
        self.tests += 1;
        let outcome = self.runners[0].run(case, effort.into())?;
        self.judge.verdict(self.runners[0], case, outcome, Prior::HasFailed)
    }

    /// Forgets which candidates passed, once, if the failure turns out to come and go.
    /// Says whether it did, so that they deserve another round.
    pub fn reconsider(&mut self) -> Result<bool> {
        if self.judge.may_vary() && !self.judge.varies() && !self.is_stopped() {
            self.run_again(&self.best.case.clone(), self.effort)?;
        }
        let is_due = self.judge.varies() && !std::mem::replace(&mut self.has_reconsidered, true);
        if is_due {
            self.rejected.clear();
        }
        Ok(is_due)
    }

    /// The case as MLIR prints it, if it can.
    pub fn in_custom_syntax(&mut self, case: &Case) -> Result<Option<Case>> {
        let program = printed(self.print_after(case, 0, Syntax::Custom)?);
        Ok(program.map(|program| case.with_program(format!("{}\n", program.trim_end()))))
    }

    /// Hands over the earlier best cases, the largest first.
    pub fn take_checkpoints(&mut self) -> Vec<Case> {
        std::mem::take(&mut self.checkpoints)
    }

    pub fn is_stopped(&self) -> bool {
        self.control.is_stopped()
    }

    /// How many candidates are worth testing at once.
    pub fn width(&self) -> usize {
        if self.last_test >= SLOW_TEST { self.runners.len() } else { 1 }
    }

    /// Whether a candidate is simpler than the best case, and not known to pass.
    pub fn admits(&self, candidate: &Candidate) -> bool {
        candidate.is_simpler_than(&self.best)
            && !self.rejected.contains(&fingerprint(&candidate.case))
    }

    /// Tests one candidate, if it is admitted. Says whether it is now the best.
    pub fn offer(&mut self, candidate: Option<Candidate>) -> Result<bool> {
        match candidate.filter(|candidate| !self.is_stopped() && self.admits(candidate)) {
            Some(candidate) => Ok(self.test(vec![candidate])?.is_some()),
            None => Ok(false),
        }
    }

    /// Tests up to [`Gate::width`] admitted candidates. Says which one is now the best.
    pub fn test(&mut self, mut batch: Vec<Candidate>) -> Result<Option<usize>> {
        let cases: Vec<_> = batch.iter().map(|candidate| &candidate.case).collect();
        let winner = self.first_failing(&cases)?;
        if let Some(index) = winner {
            let former = std::mem::replace(&mut self.best, batch.swap_remove(index)).case;
            let is_progress = |last: &Case| {
                former.program.len() * 4 <= last.program.len() * 3
                    || former.pipeline.steps.len() < last.pipeline.steps.len()
            };
            if self.checkpoints.last().is_none_or(is_progress) {
                self.checkpoints.push(former);
            }
        }
        if let Some(report) = self.control.progress {
            report(Progress { ops: self.best.ops(), tests: self.tests });
        }
        Ok(winner)
    }

    fn first_failing(&mut self, cases: &[&Case]) -> Result<Option<usize>> {
        let (request, began) = (Request::from(self.effort), Instant::now());
        let outcomes = run_side_by_side(&mut self.runners, cases, request);
        self.last_test = began.elapsed();
        self.tests += cases.len();
        // Ctrl-C reaches the processes under test too, so these answers mean nothing.
        if self.control.is_interrupted() {
            return Ok(None);
        }
        for (index, outcome) in outcomes.into_iter().enumerate() {
            let case = cases[index];
            let failure = self.judge.verdict(self.runners[0], case, outcome?, Prior::Unknown)?;
            if failure.is_some() && (!self.needs_custom || self.fails_in_custom_syntax(case)?) {
                return Ok(Some(index));
            }
            self.rejected.insert(fingerprint(case));
        }
        Ok(None)
    }

    /// The case with what a confirming run gives, if that is the wanted failure.
    pub fn confirm(&mut self, case: Case) -> Result<Option<Failing>> {
        Ok(self.run_again(&case, Effort::Confirm)?.map(|failure| Failing { case, failure }))
    }

    /// Runs the first `passes` passes of a case, and asks for the program they leave.
    pub fn print_after(&mut self, case: &Case, passes: usize, syntax: Syntax) -> Result<Outcome> {
        let pipeline = Pipeline { steps: case.pipeline.steps[..passes].to_vec() };
        let case = Case { pipeline, ..case.clone() };
        self.runners[0].run(&case, Request { effort: self.effort, print: Some(syntax) })
    }
}

/// The program that a run printed.
pub fn printed(outcome: Outcome) -> Option<String> {
    match outcome {
        Outcome::Passed { output, .. } => output,
        _ => None,
    }
}

fn run_side_by_side(
    runners: &mut [&mut dyn Runner],
    cases: &[&Case],
    request: Request,
) -> Vec<Result<Outcome>> {
    std::thread::scope(|scope| {
        let mut jobs = runners.iter_mut().zip(cases);
        let own = jobs.next();
        let others: Vec<_> =
            jobs.map(|(runner, case)| scope.spawn(move || runner.run(case, request))).collect();
        let own = own.map(|(runner, case)| runner.run(case, request));
        let others = others
            .into_iter()
            .map(|thread| thread.join().unwrap_or_else(|_| Err(anyhow!("a runner panicked"))));
        own.into_iter().chain(others).collect()
    })
}
