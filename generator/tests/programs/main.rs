//! Generated and mutated programs against the real MLIR.
//!
//! `MLIR_FUZZ_PROGRAMS` sets how many programs each target gets in each mode and version.

mod mutation;
mod reach;
mod seeds;
mod validity;
mod well_defined;

use arbitrary::Unstructured;
use ir::{Bump, Case, Module, Pipeline};
use mlir_fuzz_generator::{Generator, Target};
use passes::{Outcome, Request, Runner, Subject};

const VERSIONS: [u32; 2] = [19, 22];

fn programs() -> u64 {
    std::env::var("MLIR_FUZZ_PROGRAMS").map_or(1000, |count| count.parse().expect("a number"))
}

fn generator(target: Target, version: u32) -> Generator {
    Generator { target, version, well_defined: false }
}

fn runner(version: u32) -> Box<dyn Runner> {
    Subject::find(Some(&version.to_string()), None).unwrap().runner().unwrap()
}

fn program(generator: Generator, arena: &Bump, seed: u64) -> Module<'_> {
    generator.program(arena, &mut Unstructured::new(&Generator::input(seed)))
}

/// Counts programs, and keeps the ones that MLIR rejects.
struct Verifier {
    runner: Box<dyn Runner>,
    checked: usize,
    rejected: Vec<String>,
}

impl Verifier {
    fn new(version: u32) -> Self {
        Verifier { runner: runner(version), checked: 0, rejected: Vec::new() }
    }

    fn check(&mut self, module: &Module) -> bool {
        let case = Case::new(Pipeline::default(), module.to_string());
        let outcome = self.runner.run(&case, Request::default()).unwrap();
        self.checked += 1;
        let is_valid = matches!(outcome, Outcome::Passed { .. });
        if !is_valid {
            self.rejected.push(format!("{outcome:?}\n{}", case.program));
        }
        is_valid
    }

    /// Asserts that at most `per_mille` in a thousand were rejected, and starts a new count.
    fn expect_at_most(&mut self, per_mille: usize, what: impl std::fmt::Debug) {
        let (rejected, checked) =
            (std::mem::take(&mut self.rejected), std::mem::take(&mut self.checked));
        println!("{what:?}: {} of {checked} rejected", rejected.len());
        rejected
            .iter()
            .filter_map(|text| text.lines().next())
            .for_each(|error| println!("  {error:.200}"));
        let shortest = rejected.iter().min_by_key(|text| text.len());
        assert!(
            checked > 0 && rejected.len() * 1000 <= checked * per_mille,
            "{}",
            shortest.map_or("", |x| x)
        );
    }
}
