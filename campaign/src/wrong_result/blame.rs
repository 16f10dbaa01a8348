//! Turns a difference into a failure: which step is at fault, and what to call the fault.
//!
//! Most passes fold ops as they go, and some canonicalize or infer ranges. A fault of that shared
//! code has the same message under every pass, and the message starts with the name of the code.

use anyhow::Result;
use ir::{Bump, Case, Module, Pipeline, Step};
use passes::{Effort, Failure, Kind, Outcome, Request, Runner, Syntax};

use super::notable_ops::notable_ops;
use super::{Mismatch, Verdict, compare};
use crate::shared_steps::{canonicalizing, folding};

const RANGE_ANALYSIS: &str = "range analysis";

/// Runs a case's program through other pipelines.
pub struct Rerun<'r, 'a> {
    pub runner: &'r mut dyn Runner,
    pub arena: &'a Bump,
    pub case: &'r Case,
    pub effort: Effort,
}

impl<'a> Rerun<'_, 'a> {
    /// The program after `steps`, if they succeed.
    pub fn after(&mut self, steps: &[Step]) -> Result<Option<Module<'a>>> {
        let case = Case { pipeline: Pipeline { steps: steps.to_vec() }, ..self.case.clone() };
        let request = Request { effort: self.effort, print: Some(Syntax::Generic) };
        let Outcome::Passed { output: Some(text), .. } = self.runner.run(&case, request)? else {
            return Ok(None);
        };
        Ok(ir::parse(self.arena, self.arena.alloc_str(&text)).ok())
    }

    /// Finds the first step after which the program no longer refines the input.
    pub fn blame(&mut self, input: &Module<'a>, output: &Module<'a>) -> Result<Option<Failure>> {
        let (steps, mut previous) = (&self.case.pipeline.steps, input.clone());
        // The first step since the last verdict, if the interpreter cannot run what it made.
        let mut unjudged = None;
        for count in 0..=steps.len() {
            let current = match count == steps.len() {
                true => Some(output.clone()),
                false => self.after(&steps[..count])?,
            };
            let Some(current) = current else { break };
            let verdict = compare(input, &current, self.effort);
            if let Verdict::Differs(mismatch) = verdict {
                // If merely reading the program changes it, no pass is at fault.
                let Some(mut step) = count.checked_sub(1) else { break };
                if let Some(first) = unjudged
                    && self.refines(input, &[&steps[..first], &steps[step..count]].concat())?
                {
                    step = first;
                }
                let culprit = self.shared_culprit(input, &steps[..step], &mismatch)?;
                let ops = notable_ops(&previous, &current, culprit == Some(RANGE_ANALYSIS));
                let message = match culprit {
                    Some(culprit) => format!("{culprit} miscompiled {ops}"),
                    None => format!("miscompiled {ops}"),
                };
                let (pass, details) = (steps[step].pass.clone(), mismatch.to_string());
                let failure = Failure::new(Kind::WrongResult, message);
                return Ok(Some(Failure { step: Some(step), pass, details, ..failure }));
            }
            unjudged = unjudged.or(count.checked_sub(1)).filter(|_| verdict != Verdict::Refines);
            previous = current;
        }
        Ok(None)
    }

    fn refines(&mut self, input: &Module, steps: &[Step]) -> Result<bool> {
        let output = self.after(steps)?;
        Ok(output.is_some_and(|output| compare(input, &output, self.effort) == Verdict::Refines))
    }

    /// The shared code that gives the same mismatch when it runs alone after `earlier`.
    fn shared_culprit(
        &mut self,
        input: &Module,
        earlier: &[Step],
        mismatch: &Mismatch,
    ) -> Result<Option<&'static str>> {
        let ranges = Step::new("int-range-optimizations");
        for (name, step) in [
            ("folding", folding()),
            ("canonicalization", canonicalizing()),
            (RANGE_ANALYSIS, ranges),
        ] {
            if let Some(output) = self.after(&[earlier, &[step]].concat())?
                && let Verdict::Differs(other) = compare(input, &output, self.effort)
                // As text, since a NaN among the arguments equals nothing.
                && other.to_string() == mismatch.to_string()
            {
                return Ok(Some(name));
            }
        }
        Ok(None)
    }
}
