//! Real wrong results are reported, reduced and proved on the versions that have them.

use ir::Case;
use minimizer::reduce::{Control, Failing, reduce};
use mlir_fuzz_campaign::wrong_result::{prove, runner};
use passes::{Effort, Kind, Outcome, Subject};

use crate::{VERSIONS, shared_files, subject};

/// The store is hoisted out of a loop that may not run.
const HOISTED_STORE: &str = "
func.func @fill(%cells: memref<?xi32>, %count: index, %value: i32) -> i32 {
  %twice = arith.addi %value, %value : i32
  affine.for %i = 0 to %count {
    affine.store %twice, %cells[2] : memref<?xi32>
  }
  return %twice : i32
}
func.func @main(%unrelated: f32) -> f32 {
  return %unrelated : f32
}";

fn failing(subject: &Subject, case: Case) -> Option<Failing> {
    match runner(subject).unwrap().run(&case, Effort::Confirm.into()).unwrap() {
        Outcome::Failed(failure) => Some(Failing { case, failure: *failure }),
        Outcome::Passed { output: None, .. } => None,
        other => panic!("{other:?}"),
    }
}

fn hoisting_case() -> Case {
    let pipeline = "cse,func.func(affine-loop-invariant-code-motion),canonicalize";
    Case::new(pipeline.parse::<ir::Pipeline>().unwrap(), HOISTED_STORE)
}

#[test]
fn a_wrong_result_names_its_step_and_survives_reduction() {
    for subject in VERSIONS.map(subject) {
        let found = failing(&subject, hoisting_case()).unwrap();
        assert_eq!((found.failure.kind, found.failure.step), (Kind::WrongResult, Some(1)));
        assert_eq!(found.failure.pass, "affine-loop-invariant-code-motion");
        assert_eq!(found.failure.message, "miscompiled affine.for");
        assert!(found.failure.details.contains("argument 0 at [2]"), "{}", found.failure.details);

        let reduced =
            reduce(&found, &mut [runner(&subject).unwrap()], &Control::default()).unwrap();
        assert_eq!(reduced.failure.signature(), found.failure.signature());
        assert!(!reduced.case.program.contains("f32"), "{}", reduced.case);
    }
}

#[test]
fn the_commands_of_a_proof_print_what_it_says() {
    // The copy has a memory space of its own, and its gaps are written back too.
    let copying = Case::new(
        "func.func(affine-data-copy-generate{generate-dma=false})".parse::<ir::Pipeline>().unwrap(),
        "func.func @f(%x: i32, %m: memref<4xi32>) {
           affine.for %i = 0 to 3 step 2 { affine.store %x, %m[%i] : memref<4xi32> }
           return
         }",
    );
    for (version, case) in [(19, hoisting_case()), (22, hoisting_case()), (22, copying)] {
        let subject = subject(version);
        let proof = prove(&failing(&subject, case).unwrap(), &subject).unwrap().unwrap();
        assert_ne!(proof.expected, proof.actual);
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("repro.mlir"), proof.case.to_string()).unwrap();
        let printed = proof.commands.iter().map(|command| {
            let mut shell = std::process::Command::new("sh");
            let output = shell.args(["-c", command]).current_dir(&folder).output().unwrap();
            String::from_utf8(output.stdout).unwrap()
        });
        let printed: Vec<_> = printed.collect();
        assert_eq!(printed[0], proof.expected);
        // Uninitialised memory may read otherwise in each run.
        let is_repeatable = !proof.commands[1].contains("data-copy");
        assert!(printed[1] == proof.actual || (!is_repeatable && printed[1] != proof.expected));
        assert_eq!(printed[1].lines().count(), proof.actual.lines().count());
        assert_eq!(failing(&subject, proof.case).unwrap().failure.kind, Kind::WrongResult);
    }
}

#[test]
fn there_is_no_proof_without_a_difference_or_with_outside_code() {
    let subject = subject(22);
    let found = failing(&subject, hoisting_case()).unwrap();
    let harmless = Case::new(ir::Step::new("canonicalize"), HOISTED_STORE);
    let open = found.case.with_program(format!("{HOISTED_STORE}\nfunc.func private @outside()"));
    for case in [harmless, open] {
        assert_eq!(prove(&Failing { case, ..found.clone() }, &subject).unwrap(), None);
    }
}

#[test]
fn shared_known_bugs_show_on_the_versions_that_they_list() {
    let Some(mut files) = shared_files("known-bugs") else { return };
    files.retain(|(_, text)| text.contains("// failure: wrong-result"));
    assert!(!files.is_empty());
    for version in VERSIONS {
        let subject = subject(version);
        let catalog = subject.catalog().unwrap();
        for (path, text) in &files {
            let header = |start| text.lines().find_map(|line| line.strip_prefix(start)).unwrap();
            let flags = shlex::split(header("// RUN: mlir-opt %s ")).unwrap();
            let is_listed = header("// fails-on:").contains(&version.to_string());
            // A version that lacks the pass lacks the bug.
            let pipeline = catalog.pipeline_of_flags(&flags).ok();
            let found = pipeline.and_then(|pipeline| failing(&subject, Case::new(pipeline, text)));
            let kind = found.as_ref().map(|found| found.failure.kind);
            assert_eq!(kind, is_listed.then_some(Kind::WrongResult), "{path} on {version}");
            if let Some(found) = found {
                assert!(prove(&found, &subject).unwrap().is_some(), "{path} on {version}");
            }
        }
    }
}
