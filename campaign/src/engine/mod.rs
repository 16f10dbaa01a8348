//! The fuzz loop: libFuzzer, with our mutator and MLIR's coverage.
//!
//! libFuzzer owns the loop. Its mutator hook asks the planner for a case, its test hook runs
//! that on the probe, and what comes back teaches the planner. [`fuzz`] and [`cargo_fuzz`]
//! are the two front ends; they differ in what they do with a failure.

mod bandit;
pub mod cargo_fuzz;
mod core_claim;
mod corpus;
mod feedback;
mod fuzzer;
mod job;
mod libfuzzer;
mod pass_table;
mod pipelines;
mod planner;
mod probe;
mod programs;
mod risk;
mod strategy;

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use ir::{Case, Pipeline};
use passes::Failure;
use serde::{Deserialize, Serialize};

pub use generator::Target;
pub use job::fuzz;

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

impl Aim {
    /// A target as it comes.
    pub fn at(target: Target) -> Self {
        Aim { target, passes: Vec::new(), pipeline: None, seeds: Vec::new(), feedback: true }
    }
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
