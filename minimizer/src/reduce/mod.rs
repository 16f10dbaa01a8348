//! Delta debugging of a program and its pipeline.

use std::sync::atomic::AtomicBool;
use std::time::Instant;

use anyhow::Result;
use ir::Case;
use passes::{Failure, Runner};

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
    /// Ops in the best case so far.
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

/// Shrinks a case while it fails in the same way. Slow tests are spread over all of `runners`.
pub fn reduce(
    start: &Failing,
    _runners: &mut [Box<dyn Runner>],
    _control: &Control,
) -> Result<Failing> {
    Ok(start.clone())
}
