//! A runner that adds the wrong-result oracle to another.
//!
//! It asks for the resulting program only when a verdict is possible, and never turns one of the
//! inner runner's failures into anything else.

use anyhow::Result;
use ir::{Bump, Case, Module, Pipeline};
use itertools::Itertools;
use passes::{Effort, Failure, Kind, Outcome, Request, Runner, Syntax};

use super::{Mismatch, Verdict, compare, is_comparable};

/// Ops that nearly every program needs in order to have a result at all.
const SCAFFOLDING: &str = "module func return call constant Constant yield condition reduce \
                           in_parallel print alloc alloca dealloc global get_global empty poison";
/// Ops that merely carry data to and from a fault, if there is anything else in the program.
const CARRIERS: &str = "arith. index. memref.load memref.store affine.load affine.store cf.br";
/// A message names this many ops; a reduced program has fewer.
const MAX_NAMED_OPS: usize = 6;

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
            Err(_) => after_steps(inner, arena, case, 0, effort)?,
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
                && let Some(failure) = blame(inner, arena, case, &input, &output, effort)?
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

/// The program after the first `count` steps, if they succeed.
fn after_steps<'a>(
    runner: &mut dyn Runner,
    arena: &'a Bump,
    case: &Case,
    count: usize,
    effort: Effort,
) -> Result<Option<Module<'a>>> {
    let pipeline = Pipeline { steps: case.pipeline.steps[..count].to_vec() };
    let request = Request { effort, print: Some(Syntax::Generic) };
    Ok(match runner.run(&Case { pipeline, ..case.clone() }, request)? {
        Outcome::Passed { output: Some(text), .. } => ir::parse(arena, arena.alloc_str(&text)).ok(),
        _ => None,
    })
}

/// Finds the first step after which the program no longer refines the input.
fn blame(
    runner: &mut dyn Runner,
    arena: &Bump,
    case: &Case,
    input: &Module,
    output: &Module,
    effort: Effort,
) -> Result<Option<Failure>> {
    let (steps, mut previous) = (&case.pipeline.steps, input.clone());
    for count in 0..=steps.len() {
        let current = match count == steps.len() {
            true => Some(output.clone()),
            false => after_steps(runner, arena, case, count, effort)?,
        };
        let Some(current) = current else { break };
        if let Verdict::Differs(mismatch) = compare(input, &current, effort) {
            // If merely reading the program changes it, no pass is at fault.
            let step = count.checked_sub(1);
            return Ok(step.map(|step| failure(&previous, step, &steps[step].pass, &mismatch)));
        }
        previous = current;
    }
    Ok(None)
}

fn failure(before: &Module, step: usize, pass: &str, mismatch: &Mismatch) -> Failure {
    let failure = Failure::new(Kind::WrongResult, format!("miscompiled {}", notable_ops(before)));
    Failure { step: Some(step), pass: pass.into(), details: mismatch.to_string(), ..failure }
}

/// The ops that tell one bug of a pass from another, once the program is reduced.
fn notable_ops(module: &Module) -> String {
    let is_scaffolding =
        |name: &str| SCAFFOLDING.split(' ').any(|word| name.rsplit('.').next() == Some(word));
    let names = module.live_ops().into_iter().map(|op| module[op].name).sorted_unstable().dedup();
    let (carriers, others): (Vec<_>, Vec<_>) = (names.filter(|name| !is_scaffolding(name)))
        .partition(|name| CARRIERS.split(' ').any(|start| name.starts_with(start)));
    match if others.is_empty() { carriers } else { others } {
        names if names.is_empty() => "functions".into(),
        names if names.len() > MAX_NAMED_OPS => "a program of many ops".into(),
        names => names.join(", "),
    }
}
