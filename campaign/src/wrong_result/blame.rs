//! Turns a difference into a failure: which step is at fault, and what to call the fault.
//!
//! Most passes fold ops as they go, and some canonicalize. A fault of that shared code has the
//! same message under every pass, and the message starts with the name of the code.

use anyhow::Result;
use ir::{Bump, Case, Module, Pipeline, Step};
use itertools::Itertools;
use passes::{Effort, Failure, Kind, Outcome, Request, Runner, Syntax};

use super::{Mismatch, Verdict, compare};

/// Ops that nearly every program needs in order to have a result at all.
const SCAFFOLDING: &str = "module func return call constant Constant yield condition reduce \
                           in_parallel print alloc alloca dealloc global get_global empty poison";
/// Ops that merely carry data to and from a fault if the program has any others, the least
/// telling first.
const CARRIERS: [&str; 2] =
    ["memref.load memref.store affine.load affine.store tensor.extract cf.br", "arith. index."];
/// A message names this many ops; a reduced program has fewer.
const MAX_NAMED_OPS: usize = 6;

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
        for count in 0..=steps.len() {
            let current = match count == steps.len() {
                true => Some(output.clone()),
                false => self.after(&steps[..count])?,
            };
            let Some(current) = current else { break };
            if let Verdict::Differs(mismatch) = compare(input, &current, self.effort) {
                // If merely reading the program changes it, no pass is at fault.
                let Some(step) = count.checked_sub(1) else { break };
                let message = match self.shared_culprit(input, &steps[..step], &mismatch)? {
                    Some(culprit) => format!("{culprit} miscompiled {}", notable_ops(&previous)),
                    None => format!("miscompiled {}", notable_ops(&previous)),
                };
                let (pass, details) = (steps[step].pass.clone(), mismatch.to_string());
                let failure = Failure::new(Kind::WrongResult, message);
                return Ok(Some(Failure { step: Some(step), pass, details, ..failure }));
            }
            previous = current;
        }
        Ok(None)
    }

    /// The shared code that gives the same mismatch when it runs alone after `earlier`.
    fn shared_culprit(
        &mut self,
        input: &Module,
        earlier: &[Step],
        mismatch: &Mismatch,
    ) -> Result<Option<&'static str>> {
        let canonicalize = Step::new("canonicalize");
        let fold = canonicalize.clone().with_option("enable-patterns", "no-pattern");
        for (name, step) in [("folding", fold), ("canonicalization", canonicalize)] {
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

/// The ops that tell one bug of a pass from another, once the program is reduced.
fn notable_ops(module: &Module) -> String {
    let is_scaffolding =
        |name: &str| SCAFFOLDING.split(' ').any(|word| name.rsplit('.').next() == Some(word));
    let names = module.live_ops().into_iter().map(|op| module[op].name).sorted_unstable().dedup();
    let interest = |name: &&str| {
        let has = |starts: &&str| starts.split(' ').any(|start| name.starts_with(start));
        CARRIERS.iter().position(has).unwrap_or(CARRIERS.len())
    };
    match names.filter(|name| !is_scaffolding(name)).max_set_by_key(interest) {
        names if names.is_empty() => "functions".into(),
        names if names.len() > MAX_NAMED_OPS => "a program of many ops".into(),
        names => names.join(", "),
    }
}
