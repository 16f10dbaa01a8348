//! Tests of the IR that need no MLIR.

mod checker;
mod dominance;
mod editing;
mod limits;
mod pipelines;
mod random_module;
mod syntax;

use proptest::test_runner::{Config, RngSeed};

/// The same cases in every run.
fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
