//! Delta debugging of a program and its pipeline.
//!
//! A step ([`steps`]) offers candidates and knows nothing of tests. The [`gate`] runs those that
//! are new and simpler ([`order`]), and keeps the best. [`search`] says which step comes next.
//! The result depends on the runners' answers alone: not on their number, nor on their speed.

mod edit;
mod finish;
mod gate;
mod judge;
mod order;
mod plan;
mod search;
mod steps;
mod untested;
mod witness;

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use anyhow::{Result, ensure};
use ir::Case;
use passes::{Effort, Failure, Kind, Runner};

use gate::Gate;
pub use untested::smaller_candidates;
pub use witness::reduce_for_stock;

/// A case with the failure that it shows.
#[derive(Clone, Debug)]
pub struct Failing {
    /// The case.
    pub case: Case,
    /// What a confirming run of it gave.
    pub failure: Failure,
}

/// How far a reduction has come.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    /// Ops in the best case so far, or its lines while it is reduced as text.
    pub ops: usize,
    /// Candidates run.
    pub tests: usize,
}

/// When to stop early, and whom to tell of progress.
#[derive(Default)]
pub struct Control<'a> {
    /// When to settle for the best case so far.
    pub deadline: Option<Instant>,
    /// Set to settle for it now.
    pub stop: Option<&'a AtomicBool>,
    /// Called as the reduction goes on.
    pub progress: Option<&'a (dyn Fn(Progress) + Sync)>,
}

impl Control<'_> {
    fn is_interrupted(&self) -> bool {
        self.stop.is_some_and(|stop| stop.load(Ordering::Relaxed))
    }

    fn is_stopped(&self) -> bool {
        self.is_interrupted() || self.deadline.is_some_and(|end| Instant::now() >= end)
    }
}

/// Shrinks a case while it fails in the same way. Slow tests are spread over all of `runners`.
///
/// The result is confirmed, also after an early stop. If nothing smaller is, it is `start`.
pub fn reduce(
    start: &Failing,
    runners: &mut [Box<dyn Runner>],
    control: &Control,
) -> Result<Failing> {
    ensure!(!runners.is_empty(), "a reduction needs at least one runner");
    reduce_on(start, runners.iter_mut().map(|runner| runner as &mut dyn Runner).collect(), control)
}

/// The same as [`reduce`], on one runner.
pub fn reduce_with(start: &Failing, runner: &mut dyn Runner, control: &Control) -> Result<Failing> {
    reduce_on(start, vec![runner], control)
}

fn reduce_on<'r>(
    start: &'r Failing,
    runners: Vec<&'r mut dyn Runner>,
    control: &'r Control,
) -> Result<Failing> {
    let mut gate = Gate::new(start, runners, control);
    let mut result = start.clone();
    for effort in [Effort::Quick, Effort::FreshContext, Effort::Confirm] {
        if !gate.restart(&result.case, effort)? {
            continue;
        }
        // Ctrl-C may also have ended a process under test, which must not cost the best case.
        search::run(&mut gate)
            .or_else(|e| if control.is_interrupted() { Ok(()) } else { Err(e) })?;
        let (confirmed, is_best) = finish::confirm(&mut gate)?;
        result = confirmed.unwrap_or(result);
        // Otherwise cheap runs led astray, and dearer ones go on from what was confirmed.
        // A hang would take the full time cap for each of those.
        if is_best || start.failure.kind == Kind::Hang {
            break;
        }
    }
    Ok(result)
}
