//! Programs verify, and give their pass something to do.

use arbitrary::Unstructured;
use ir::Bump;
use mlir_fuzz_generator::{Generator, Target};
use passes::{Outcome, Request};
use proptest::prelude::*;

use crate::{VERSIONS, Verifier, generator, program, programs, runner};

#[test]
fn programs_pass_the_verifier() {
    for version in VERSIONS {
        let mut verifier = Verifier::new(version);
        for (target, well_defined) in itertools::iproduct!(Target::EVERY, [false, true]) {
            let generator = Generator { target, version, well_defined };
            for seed in 0..programs() {
                verifier.check(&program(generator, &Bump::new(), seed));
            }
            verifier.expect_at_most(1, generator);
        }
    }
}

#[test]
fn programs_from_too_few_bytes_pass_the_verifier() {
    let mut verifier = Verifier::new(22);
    for (target, length) in itertools::iproduct!(Target::EVERY, 0..200) {
        let (arena, bytes) = (Bump::new(), Generator::input(length as u64));
        verifier.check(
            &generator(target, 22).program(&arena, &mut Unstructured::new(&bytes[..length])),
        );
    }
    verifier.expect_at_most(1, "short inputs");
}

/// `test-ir-visitors` works on copies, so it is left out. So are runs that end in a real bug.
#[test]
fn each_pass_changes_most_programs() {
    let runs = programs() / 10;
    for version in VERSIONS {
        let mut runner = runner(version);
        for target in [Target::Collapse, Target::LiftCf, Target::DeadValues, Target::All] {
            let (mut changes, mut failures) = (0, 0);
            for seed in 0..runs {
                let case = generator(target, version).case_from_seed(seed);
                match runner.run(&case, Request::default()).unwrap() {
                    Outcome::Passed { changed, .. } => changes += u64::from(changed == [true]),
                    Outcome::Failed(_) => failures += 1,
                    Outcome::InvalidPipeline(error) => panic!("{error}"),
                    _ => {}
                }
            }
            println!("{target} on {version}: of {runs}, {changes} changed and {failures} failed");
            assert!(changes > (runs - failures) / 2, "{target} on {version}");
        }
    }
}

#[test]
fn targets_parse_from_their_names() {
    for target in Target::EVERY {
        assert_eq!(target.to_string().parse::<Target>().unwrap(), target);
    }
    assert_eq!("lift-cf".parse::<Target>().unwrap(), Target::LiftCf);
    assert!("lift".parse::<Target>().unwrap_err().to_string().contains("lift_cf"));
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(0),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    /// A short pattern, repeated, is as far from random as a fuzzer's bytes get.
    #[test]
    fn any_bytes_give_the_same_well_formed_case_each_time(
        pattern in proptest::collection::vec(any::<u8>(), 1..8),
        target in proptest::sample::select(&Target::EVERY[..]),
        well_defined: bool,
    ) {
        let (generator, bytes) = (Generator { target, version: 22, well_defined }, pattern.repeat(1000));
        let case = generator.case(&mut Unstructured::new(&bytes));
        prop_assert_eq!(&case, &generator.case(&mut Unstructured::new(&bytes)));
        prop_assert_eq!(&case, &case.to_string().parse().unwrap());
        let arena = Bump::new();
        prop_assert_eq!(ir::parse(&arena, &case.program).unwrap().to_string(), case.program.clone());
    }
}
