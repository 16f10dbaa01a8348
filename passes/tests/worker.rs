//! The worker on the real MLIR, and each of its oracles on a planted fault.

use ir::{Case, Pipeline};
use mlir_fuzz_passes::worker::Worker;
use mlir_fuzz_passes::{Effort, Failure, Frame, Install, Kind, Outcome, Request, Runner, Syntax};

const VERSIONS: [&str; 2] = ["19", "22"];

fn install(version: &str) -> Install {
    Install::find(Some(version)).unwrap()
}

fn case(pipeline: &str, program: &str) -> Case {
    Case::new(pipeline.parse::<Pipeline>().unwrap(), program)
}

fn worker_with_planted_pass() -> Worker {
    let mut install = install("22");
    let planted = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/planted");
    install.include_dirs.insert(0, planted.into());
    Worker::start(&install).unwrap()
}

fn plant(worker: &mut Worker, fault: &str) -> Outcome {
    let (value, block) = match fault.starts_with("erase block") {
        true => ("", "{planted.victim}"),
        false => ("{planted.victim}", ""),
    };
    let program = format!(
        r#"module attributes {{planted.fault = "{fault}"}} {{
          func.func private @g(i32)
          func.func @f(%a: i32) {{
            %0 = arith.muli %a, %a {value} : i32
            func.call @g(%0) : (i32) -> ()
            cf.br ^end
          ^end:
            return {block}
          }}
        }}"#
    );
    worker.run(&case("cse,planted", &program), Request::default()).unwrap()
}

fn failure_of(worker: &mut Worker, fault: &str, kind: Kind, message: &str) -> Failure {
    let outcome = plant(worker, fault);
    let Outcome::Failed(failure) = outcome else { panic!("{fault}: {outcome:?}") };
    assert_eq!((failure.kind, failure.step, &*failure.pass), (kind, Some(1), "planted"), "{fault}");
    assert!(failure.message.contains(message), "{fault}: {}", failure.message);
    let again = plant(worker, fault).into_failure().unwrap();
    assert_eq!(failure.signature(), again.signature());
    *failure
}

#[test]
fn the_checker_sees_dangling_uses() {
    let worker = &mut worker_with_planted_pass();
    let erased = failure_of(worker, "erase", Kind::DanglingUse, "operand #0 of 'func.call'");
    assert_eq!(erased.holder.as_deref(), Some("func.call"));
    assert_eq!(erased.cause(), "freed by planted::eraseInUse");
    failure_of(worker, "erase block", Kind::DanglingUse, "successor #0 of 'cf.br'");
    failure_of(worker, "unlist", Kind::DanglingUse, "use list");
    let detached = failure_of(worker, "detach", Kind::DanglingUse, "no longer in the IR");
    assert!(detached.freed_by.is_empty());
}

#[test]
fn after_a_failed_pass_only_freed_ir_counts() {
    let worker = &mut worker_with_planted_pass();
    assert!(failure_of(worker, "erase, then fail", Kind::DanglingUse, "operand").pass_failed);
    for fault in ["detach, then fail", "move down, then fail", "nothing, then fail"] {
        assert!(matches!(plant(worker, fault), Outcome::Declined { step: 1, .. }), "{fault}");
    }
    assert!(matches!(plant(worker, "nothing"), Outcome::Passed { .. }));
}

#[test]
fn the_quarantine_sees_uses_of_freed_memory() {
    let worker = &mut worker_with_planted_pass();
    let read = failure_of(worker, "read freed", Kind::UseAfterFree, "read from freed");
    assert_eq!(read.cause(), "freed by planted::eraseInUse");
    for (fault, message) in [("write freed", "write to freed"), ("free twice", "double free")] {
        let failure = failure_of(worker, fault, Kind::UseAfterFree, message);
        assert_eq!(failure.cause(), "freed by planted::Fault::runOnOperation");
    }
}

#[test]
fn signals_come_with_a_named_stack() {
    let worker = &mut worker_with_planted_pass();
    let null = failure_of(worker, "null", Kind::Crash, "SIGSEGV");
    assert_eq!(null.stack[0].function.as_deref(), Some("mlir::Operation::erase()"));
    assert_eq!(null.cause(), "planted::Fault::runOnOperation");
    let overflow = failure_of(worker, "recurse", Kind::Crash, "stack overflow");
    assert_eq!(overflow.cause(), "planted::recurse");
    failure_of(worker, "assert", Kind::Assertion, "Assertion `!victim && \"planted\"' failed");
    failure_of(worker, "fatal error", Kind::Crash, "LLVM ERROR: planted");
}

#[test]
fn the_verifier_and_the_caps_object() {
    let worker = &mut worker_with_planted_pass();
    let invalid = failure_of(worker, "move down", Kind::InvalidOutput, "does not dominate");
    assert!(invalid.details.contains("operand #0 of 'func.call' is not dominated"));
    failure_of(worker, "spin", Kind::Hang, "still running");
    failure_of(worker, "hoard", Kind::OutOfMemory, "MiB");
}

#[test]
fn clean_runs_say_what_changed_and_bad_input_says_why() {
    let program =
        "func.func @f(%a: i8) -> i8 {\n  %0 = arith.subi %a, %a : i8\n  return %0 : i8\n}";
    for version in VERSIONS {
        let mut worker = Worker::start(&install(version)).unwrap();
        for effort in [Effort::Quick, Effort::FreshContext, Effort::Confirm] {
            let mut run = |pipeline, program: &str| {
                let request = Request { effort, print: Some(Syntax::Custom) };
                worker.run(&case(pipeline, program), request).unwrap()
            };
            let Outcome::Passed { changed, output } = run("cse,func.func(canonicalize)", program)
            else {
                panic!("{version} {effort:?}")
            };
            assert_eq!(changed, [false, true]);
            assert!(output.unwrap().contains("arith.constant 0 : i8"));
            let misspelt = run("cse", &program.replace("subi", "subby"));
            assert!(matches!(&misspelt, Outcome::InvalidProgram(e) if e.starts_with("2:8: ")));
            for pipeline in ["no-such-pass", "cse{no-such-option=1}", "affine-loop-tile"] {
                let outcome = run(pipeline, program);
                assert!(matches!(outcome, Outcome::InvalidPipeline(_)), "{pipeline}: {outcome:?}");
            }
        }
    }
}

#[test]
fn header_assertions_are_restored() {
    let program = "func.func @f() {\n builtin.module {\n func.func private @g()\n }\n return\n}";
    for version in VERSIONS {
        let mut worker = Worker::start(&install(version)).unwrap();
        let outcome = worker.run(&case("test-ir-visitors", program), Effort::Confirm.into());
        let failure = outcome.unwrap().into_failure().unwrap();
        assert!(failure.restored_assertion, "{failure:?}");
        assert!(failure.message.contains("graph regions are not allowed"));
    }
}

#[test]
fn coverage_is_reported_once_and_outlives_a_child() {
    let add = "func.func @f(%a: i8) -> i8 {\n %0 = arith.addi %a, %a : i8\n return %a : i8\n}";
    let add = case("convert-arith-to-llvm", add);
    let mut worker = Worker::with_coverage(&install("22")).unwrap();
    worker.run(&add, Request::default()).unwrap();
    let first = worker.take_activity();
    assert!(first.blocks.len() > 1000 && !first.rewrites.is_empty());
    assert_eq!(first.acted_on, [(0, "arith.addi".to_string())]);
    worker.run(&add, Effort::Confirm.into()).unwrap();
    worker.run(&add, Request::default()).unwrap();
    let again = worker.take_activity();
    assert!(again.blocks.len() < 50 && again.rewrites.is_empty());
}

#[test]
fn a_dangling_use_names_the_function_that_freed_its_value() {
    let program = "func.func @f(%n: index) {\n %c = arith.constant 1 : index\n\
        %r = scf.parallel (%i, %j) = (%c, %c) to (%n, %n) step (%c, %c) init (%c) -> index {\n\
        scf.reduce(%i : index) {\n ^bb0(%x: index, %y: index):\n scf.reduce.return %x : index\n}}\n\
        vector.print %r : index\n return\n}";
    let collapse = case("test-scf-parallel-loop-collapsing{collapsed-indices-0=0,1}", program);
    for version in VERSIONS {
        let mut worker = Worker::start(&install(version)).unwrap();
        let failure = worker.run(&collapse, Request::default()).unwrap().into_failure().unwrap();
        assert_eq!(failure.cause(), "freed by mlir::collapseParallelLoops");
    }
}

#[test]
fn stripped_functions_get_their_names_back() {
    let program = r#"module attributes {planted.fault = "null"} {}"#;
    let nested = case("composite-fixed-point-pass{pipeline=planted}", program);
    let outcome = worker_with_planted_pass().run(&nested, Request::default()).unwrap();
    let stack = outcome.into_failure().unwrap().stack;
    let names: Vec<_> = stack.iter().map(Frame::short_name).collect();
    assert!(names.contains(&Some("CompositeFixedPointPass::runOnOperation".into())), "{names:#?}");
}

#[test]
fn a_kept_program_is_as_good_as_a_parsed_one() {
    let mut worker = Worker::start(&install("22")).unwrap();
    let program = |n: u8| format!("func.func @f() {{\n%0 = arith.constant {n} : i8\nreturn\n}}");
    let request = Request { print: Some(Syntax::Custom), ..Request::default() };
    let cases = [("cse", 1), ("symbol-dce", 1), ("symbol-dce", 2), ("cse", 2), ("symbol-dce", 1)];
    let cases = cases.map(|(pass, number)| case(pass, &program(number)));
    let parsed = cases.each_ref().map(|case| worker.run(case, request).unwrap());
    assert_ne!(parsed[0], parsed[1]);
    for (case, expected) in cases.iter().zip(parsed) {
        worker.expect_repeat();
        assert_eq!(worker.run(case, request).unwrap(), expected);
    }
}
