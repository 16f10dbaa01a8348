//! Primers are valid, give their passes work, and reproduce no bug.

use ir::Case;
use mlir_fuzz_campaign::library::{primers, verify};
use passes::{Outcome, Request};

use crate::{library, mlir};

#[test]
fn mlir_22_accepts_every_primer_and_knows_its_passes() {
    let (mut runner, mut named) = (mlir("22").runner().unwrap(), 0);
    for primer in primers() {
        assert_eq!(verify(&mut runner, &primer).unwrap().error(), None, "{primer}");
        let lines = primer.lines().filter(|line| line.starts_with("// FOR:"));
        named += lines.flat_map(|line| line.split(';')).count();
    }
    assert_eq!(library("22").seeds.iter().map(|seed| seed.hints.len()).sum::<usize>(), named);
}

#[test]
fn each_is_changed_by_one_of_its_passes_and_fails_none() {
    let mut runner = mlir("22").runner().unwrap();
    for seed in library("22").seeds {
        let mut is_changed = false;
        for hint in seed.hints {
            let case = Case::new(hint, seed.program.clone());
            match runner.run(&case, Request::default()).unwrap() {
                Outcome::Passed { changed, .. } => is_changed |= changed.contains(&true),
                Outcome::Declined { .. } => is_changed = true,
                outcome => panic!("{outcome:?}\n{case}"),
            }
        }
        assert!(is_changed, "{}", seed.program);
    }
}
