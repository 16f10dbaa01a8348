//! Composed and mutated programs reach many ops, and mostly verify.

use std::collections::BTreeSet;

use arbitrary::Unstructured;
use generator::Generator;
use generator::long_tail::Vocabulary;
use ir::Bump;
use itertools::Itertools;
use mlir_fuzz_campaign::library::verify;

use crate::{library, mlir};

fn compose(vocabulary: &mut Vocabulary, focus: &[&str], seed: u64) -> String {
    let (arena, bytes) = (Bump::new(), Generator::input(seed));
    vocabulary.program(&arena, focus, &mut Unstructured::new(&bytes)).to_string()
}

#[test]
fn nine_in_ten_programs_verify_and_they_hold_800_ops_of_25_dialects() {
    const PROGRAMS: u64 = 3000;
    for version in ["19", "22"] {
        let (mut vocabulary, mut runner) =
            (library(version).vocabulary, mlir(version).runner().unwrap());
        let (mut ops, mut valid) = (BTreeSet::new(), [0, 0]);
        for seed in 0..PROGRAMS {
            let (arena, bytes) = (Bump::new(), Generator::input(seed));
            let mut u = Unstructured::new(&bytes);
            let mut module = vocabulary.program(&arena, &[], &mut u);
            for (stage, valid) in valid.iter_mut().enumerate() {
                if stage > 0 && !vocabulary.mutate(&mut module, &mut u) {
                    break;
                }
                let (verdict, token) =
                    (verify(&mut runner, &module.to_string()).unwrap(), vocabulary.take_token());
                vocabulary.judge(token, verdict.error());
                if verdict.error().is_some() {
                    break;
                }
                *valid += 1;
                ops.extend(module.live_ops().into_iter().map(|op| module[op].name.to_owned()));
            }
        }
        let [composed, mutated] = valid;
        assert!(
            composed * 10 >= PROGRAMS * 9 && mutated * 10 >= composed * 9,
            "{version}: {valid:?}"
        );
        let dialects = ops.iter().map(|op| op.split('.').next()).dedup().count();
        assert!(ops.len() >= 800 && dialects >= 25, "{version}: {} of {dialects}", ops.len());
    }
}

#[test]
fn ops_that_no_primer_has_are_found_from_their_definitions() {
    let vocabulary = library("22").vocabulary;
    let ops: BTreeSet<_> = vocabulary.ops().collect();
    // The last two take types whose constraints are C++, and so read like those of other types.
    for op in [
        "tosa.bitwise_not",
        "spirv.GL.Sqrt",
        "mpi.barrier",
        "llvm.intr.stackrestore",
        "gpu.spgemm_destroy_descr",
    ] {
        assert!(ops.contains(op), "{op}");
    }
}

#[test]
fn a_focus_picks_the_op_or_the_dialect() {
    let mut vocabulary = library("22").vocabulary;
    for (focus, text) in [("tosa.conv2d", "\"tosa.conv2d\""), ("xegpu", "\"xegpu.")] {
        let hits = (0..100).filter(|&seed| compose(&mut vocabulary, &[focus], seed).contains(text));
        assert!(hits.count() >= 90, "{focus}");
    }
}

#[test]
fn jobs_that_start_together_make_the_same_programs() {
    let programs = || {
        let mut vocabulary = library("19").vocabulary;
        (0..200).map(|seed| compose(&mut vocabulary, &[], seed)).collect_vec()
    };
    let other = std::thread::spawn(programs);
    assert_eq!(programs(), other.join().unwrap());
}

#[test]
fn an_empty_vocabulary_makes_a_valid_program() {
    let program = compose(&mut Vocabulary::default(), &["tosa"], 0);
    assert_eq!(verify(&mut mlir("22").runner().unwrap(), &program).unwrap().error(), None);
}
