//! Keeping a memory fault visible to those who have only the stock program.
//!
//! The worker sees faults that the stock program survives by luck, and that luck depends on the
//! input. A reduction can therefore lose a crash that anyone could see on the original.

use anyhow::Result;
use ir::Case;
use passes::{Effort, Outcome, Request, Runner, Syntax};

use super::gate::printed;
use super::judge::may_be_corruption;
use super::{Control, Failing, reduce, reduce_on};

/// Runs of the stock program on one case, since its addresses differ from run to run.
const RUNS: usize = 3;

/// Like [`reduce`], and keeps a crash of `stock` on the original, even at the price of a larger result.
///
/// That costs a few runs of `stock`, and a second, slower reduction where the first lost the crash.
pub fn reduce_for_stock(
    start: &Failing,
    runners: &mut [Box<dyn Runner>],
    stock: &mut dyn Runner,
    control: &Control,
) -> Result<Failing> {
    let smallest = reduce(start, runners, control)?;
    if !may_be_corruption(&start.failure)
        || control.is_stopped()
        || always_crashes(stock, &smallest.case)?
        || !always_crashes(stock, &start.case)?
    {
        return Ok(smallest);
    }
    reduce_on(start, vec![&mut Witnessed { runner: &mut runners[0], stock }], control)
}

fn always_crashes(stock: &mut dyn Runner, case: &Case) -> Result<bool> {
    for _ in 0..RUNS {
        let failure = stock.run(case, Effort::Quick.into())?.into_failure();
        if !failure.is_some_and(|failure| may_be_corruption(&failure)) {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Fails only where the stock program crashes too, on the text that the result would have.
struct Witnessed<'w> {
    runner: &'w mut dyn Runner,
    stock: &'w mut dyn Runner,
}

impl Runner for Witnessed<'_> {
    fn run(&mut self, case: &Case, request: Request) -> Result<Outcome> {
        let outcome = self.runner.run(case, request)?;
        if request.print.is_some() || !matches!(outcome, Outcome::Failed(_)) {
            return Ok(outcome);
        }
        let bare = Case { pipeline: ir::Pipeline::default(), ..case.clone() };
        let print = Request { print: Some(Syntax::Custom), ..Request::default() };
        let custom = printed(self.runner.run(&bare, print)?).map(|text| case.with_program(text));
        Ok(match always_crashes(self.stock, custom.as_ref().unwrap_or(case))? {
            true => outcome,
            // Unlike a run that passed, this answer is not asked for again.
            false => Outcome::InvalidProgram("the stock program survives it".into()),
        })
    }
}
