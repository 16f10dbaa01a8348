//! Tells whether two hangs are one.
//!
//! A stack taken at the time cap shows any place in the loop, so it names no cause. But one endless
//! fold hangs most passes, and then each of two passes hangs on the other's program too.

use anyhow::Result;
use ir::Case;
use minimizer::reduce::Failing;
use passes::{Effort, Kind, Runner};

/// Whether both still run past a cap when they trade the passes at fault.
pub fn is_same_hang(one: &Failing, other: &Failing, runner: &mut dyn Runner) -> Result<bool> {
    Ok(hangs_under(one, other, runner)? && hangs_under(other, one, runner)?)
}

fn hangs_under(program: &Failing, pass: &Failing, runner: &mut dyn Runner) -> Result<bool> {
    let step = pass.failure.step.and_then(|step| pass.case.pipeline.steps.get(step));
    let (Some(step), Some(place)) = (step, program.failure.step) else { return Ok(false) };
    let mut case: Case = program.case.clone();
    case.pipeline.steps.truncate(place);
    case.pipeline.steps.push(step.clone());
    let failure = runner.run(&case, Effort::Quick.into())?.into_failure();
    Ok(failure.is_some_and(|it| it.kind >= Kind::Hang && it.step == Some(place)))
}
