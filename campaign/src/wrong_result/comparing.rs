//! A runner that adds the wrong-result oracle to another.
//!
//! It asks for the resulting program only when a verdict is possible, and never turns one of the
//! inner runner's failures into anything else.

use anyhow::Result;
use ir::{Bump, Case};
use passes::{Outcome, Request, Runner, Syntax};

use super::blame::Rerun;
use super::{Verdict, compare, is_comparable};

/// Runs cases on `R`, and compares what they compute before and after their passes.
pub struct Comparing<R> {
    inner: R,
    verdicts: u64,
    arena: Bump,
}

impl<R: Runner> Comparing<R> {
    /// Wraps a runner.
    pub fn new(inner: R) -> Self {
        Comparing { inner, verdicts: 0, arena: Bump::new() }
    }

    /// The runner that it wraps.
    pub fn inner(&self) -> &R {
        &self.inner
    }

    /// The same, to change.
    pub fn inner_mut(&mut self) -> &mut R {
        &mut self.inner
    }

    /// How many runs changed a program and got a verdict on it, whether good or bad.
    pub fn verdicts(&self) -> u64 {
        self.verdicts
    }
}

impl<R: Runner> Runner for Comparing<R> {
    fn run(&mut self, case: &Case, request: Request) -> Result<Outcome> {
        let Comparing { inner, verdicts, arena } = self;
        if case.pipeline.steps.is_empty() {
            return inner.run(case, request);
        }
        arena.reset();
        let effort = request.effort;
        let input = match ir::parse(arena, &case.program) {
            Ok(input) => Some(input),
            Err(_) => Rerun { runner: inner, arena, case, effort }.after(&[])?,
        };
        let Some(input) = input.filter(|input| is_comparable(input, &case.pipeline)) else {
            return inner.run(case, request);
        };

        let outcome = inner.run(case, Request { effort, print: Some(Syntax::Generic) })?;
        let Outcome::Passed { changed, output: Some(text) } = outcome else { return Ok(outcome) };
        if (changed.is_empty() || changed.contains(&true))
            && let Ok(output) = ir::parse(arena, &text)
        {
            let verdict = compare(&input, &output, effort);
            *verdicts += u64::from(!matches!(verdict, Verdict::NoVerdict(_)));
            if matches!(verdict, Verdict::Differs(_))
                && let Some(failure) =
                    (Rerun { runner: inner, arena, case, effort }).blame(&input, &output)?
            {
                return Ok(Outcome::Failed(failure.into()));
            }
        }
        match request.print {
            Some(Syntax::Custom) => inner.run(case, request),
            print => Ok(Outcome::Passed { changed, output: print.map(|_| text) }),
        }
    }
}
