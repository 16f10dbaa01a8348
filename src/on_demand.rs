//! A runner that costs nothing until it is given a case.

use anyhow::Result;
use ir::Case;
use passes::{Outcome, Request, Runner};

struct OnDemand<Start> {
    start: Start,
    runner: Option<Box<dyn Runner>>,
}

/// A runner that calls `start` at its first case.
pub fn on_demand(start: impl Fn() -> Result<Box<dyn Runner>> + Send + 'static) -> Box<dyn Runner> {
    Box::new(OnDemand { start, runner: None })
}

impl<Start: Fn() -> Result<Box<dyn Runner>> + Send> Runner for OnDemand<Start> {
    fn run(&mut self, case: &Case, request: Request) -> Result<Outcome> {
        let runner = match &mut self.runner {
            Some(runner) => runner,
            none => none.insert((self.start)()?),
        };
        runner.run(case, request)
    }
}
