//! The fuzz loop: libFuzzer, with our mutator and MLIR's coverage.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use generator::Target;
use ir::{Case, Pipeline};
use passes::{Failure, Subject};
use serde::{Deserialize, Serialize};

/// What to fuzz.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Aim {
    /// The target.
    pub target: Target,
    /// If not empty, the only passes to run.
    pub passes: Vec<String>,
    /// If set, the only pipeline to run.
    pub pipeline: Option<Pipeline>,
    /// Lit suites to take programs from.
    pub seeds: Vec<PathBuf>,
    /// Off only to measure what feedback is worth.
    pub feedback: bool,
}

/// Counts for one pass.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct PassCounts {
    /// How often it ran.
    pub runs: u64,
    /// How often it changed the IR.
    pub changes: u64,
    /// How often an oracle objected.
    pub failures: u64,
}

/// Counts since this process began to fuzz.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Counts {
    /// Cases run.
    pub tests: u64,
    /// Those whose program passed the verifier.
    pub valid: u64,
    /// Those on which the wrong-result oracle gave a verdict.
    pub verdicts: u64,
    /// Blocks of MLIR's code reached.
    pub blocks: u64,
    /// Failures whose signature had been seen before.
    pub repeats: u64,
    /// The time that those took.
    pub repeat_seconds: f64,
    /// The counts of each pass.
    pub passes: BTreeMap<String, PassCounts>,
}

/// What the owner of a fuzz loop does with its results. Fuzzing waits for each call.
pub trait Observer {
    /// A case failed, unconfirmed. `seen` earlier failures in this process had its signature.
    fn failure(&mut self, case: &Case, failure: &Failure, seen: u64) -> Result<()>;
    /// Called several times a second. False ends the process, with status 0.
    fn tick(&mut self, counts: &Counts) -> Result<bool>;
}

/// Fuzzes until the observer says no more, then ends the process. Returns only with an error.
///
/// Reads `corpus`, also while running, and adds to it atomically under names made from content.
pub fn fuzz(
    _aim: &Aim,
    _subject: &Subject,
    _corpus: &Path,
    _observer: Box<dyn Observer>,
) -> Result<std::convert::Infallible> {
    anyhow::bail!("not built yet")
}
