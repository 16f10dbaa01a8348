//! Faults planted by editing a program's text, and changes that must not count as faults.

use generator::{Generator, Target};
use ir::{Bump, Case, Pipeline, Step};
use mlir_fuzz_campaign::wrong_result::{Comparing, Verdict, compare, is_comparable};
use passes::{Effort, Outcome, Request, Runner, Syntax};

use crate::{generic, subject};

/// Compares `@f` with each `before|after` in double angle brackets taken one way and the other.
fn judge(runner: &mut dyn Runner, body: &str) -> Verdict {
    let program = format!(
        "memref.global @g : memref<i32> = dense<1>
         func.func @f(%x: i32, %y: f32, %m: memref<4xi32>, %t: tensor<4xi32>) {{
           %c0 = index.constant 0  %c1 = index.constant 1  %c4 = index.constant 4
           %zero = arith.constant 0 : i32  %one = arith.constant 1 : i32
           {body}
           return
         }}"
    );
    let choice = regex::Regex::new(r"«(.*?)\|(.*?)»").unwrap();
    let texts = ["$1", "$2"].map(|side| generic(runner, &choice.replace_all(&program, side)));
    let (texts, arena) = (texts.map(|text| text.expect(body)), Bump::new());
    let [input, output] = texts.each_ref().map(|text| ir::parse(&arena, text).unwrap());
    compare(&input, &output, Effort::Confirm)
}

#[test]
fn each_kind_of_wrong_result_is_seen() {
    let mut runner = subject(22).runner().unwrap();
    for (expected, body) in [
        ("printed value 0", "%r = arith.«shrsi|shrui» %x, %one : i32  vector.print %r : i32"),
        ("actual:   nothing", "«vector.print %x : i32|»"),
        ("argument 2 at [1]", "«|memref.store %x, %m[%c1] : memref<4xi32>»"),
        ("@g", "%g = memref.get_global @g : memref<i32>  «memref.store %x, %g[] : memref<i32>|»"),
        ("poison", "%r = arith.addi %x, %one «|overflow<nsw>» : i32  vector.print %r : i32"),
        ("division by zero", "«|%r = arith.divui %one, %x : i32»"),
        ("out of bounds", "«|%r = memref.load %m[%c4] : memref<4xi32>»"),
        ("-0.0", "%z = arith.constant «-0.0|0.0» : f32  vector.print %z : f32"),
        (
            "uninitialised",
            "%a = memref.alloca() : memref<i32>  «memref.store %x, %a[] : memref<i32>|»
             %r = memref.load %a[] : memref<i32>  vector.print %r : i32",
        ),
        (
            "freed",
            "%a = memref.alloc() : memref<i32>  «|memref.dealloc %a : memref<i32>»
             memref.store %x, %a[] : memref<i32>",
        ),
        (
            "argument 2 at [3]",
            "%c3 = index.constant 3
             scf.parallel (%i) = (%c0) to («%c4|%c3») step (%c1) { memref.store %x, %m[%i] : memref<4xi32> }",
        ),
    ] {
        let Verdict::Differs(mismatch) = judge(&mut runner, body) else { panic!("missed: {body}") };
        assert!(mismatch.to_string().contains(expected), "{mismatch}");
    }
}

#[test]
fn what_the_input_leaves_open_may_change() {
    let mut runner = subject(22).runner().unwrap();
    for body in [
        "%r = «ub.poison|arith.constant 7» : i32  vector.print %r : i32",
        "%r = arith.addi %x, %one «overflow<nsw>|» : i32  vector.print %r : i32",
        "%r = «arith.divsi %x, %x|arith.constant 1» : i32  vector.print %r : i32",
        "%r = «arith.subf %y, %y fastmath<fast>|arith.constant 0.0» : f32  vector.print %r : f32",
        "%n = arith.constant «0x7FC00001|0xFFC00002» : f32  vector.print %n : f32
         %b = arith.bitcast %n : f32 to i32  vector.print %b : i32",
        "%p = arith.constant 0.0 : f32  %n = arith.constant -0.0 : f32
         %r = arith.maxnumf «%p, %n|%n, %n» : f32  vector.print %r : f32",
        "%a = memref.alloca() : memref<i32>  «|memref.store %x, %a[] : memref<i32>»
         %r = memref.load %a[] : memref<i32>  vector.print %r : i32",
        "«vector.print %x : i32|vector.print %x : i32 punctuation <no_punctuation>  vector.print»",
        "«|%unused = tensor.extract %t[%c4] : tensor<4xi32>»",
        "%r = scf.parallel (%i) = (%c0) to (%c4) step (%c1) init (%y) -> f32 {
           scf.reduce(%y : f32) { ^bb0(%a: f32, %b: f32):
             %s = arith.«addf|mulf» %a, %b : f32  scf.reduce.return %s : f32 } }
         vector.print %r : f32",
    ] {
        assert_eq!(judge(&mut runner, body), Verdict::Refines, "{body}");
    }
}

#[test]
fn an_input_without_one_behaviour_gets_no_verdict() {
    let mut runner = subject(22).runner().unwrap();
    let parallel = "scf.parallel (%i) = (%c0) to (%c4) step (%c1)";
    for (reason, body) in [
        ("division by zero", "%r = arith.remui %x, %zero : i32".into()),
        ("math.absi", "%r = math.absi %x : i32".into()),
        ("out of steps", "%yes = arith.constant true  scf.while : () -> () { scf.condition(%yes) } do { scf.yield }".into()),
        ("out of steps", "func.call @f(%x, %y, %m, %t) : (i32, f32, memref<4xi32>, tensor<4xi32>) -> ()".into()),
        ("out of steps", "%huge = memref.alloc() : memref<1000000x1000000xi32>".into()),
        ("race", format!("{parallel} {{ vector.print %i : index }}")),
        (
            "race",
            format!(
                "{parallel} {{ %v = memref.load %m[%c1] : memref<4xi32>
                               memref.store %v, %m[%i] : memref<4xi32> }}"
            ),
        ),
        (
            "race",
            "%r = scf.forall (%i) in (4) shared_outs(%o = %t) -> tensor<4xi32> {
               %s = tensor.extract_slice %o[3] [1] [1] : tensor<4xi32> to tensor<1xi32>
               scf.forall.in_parallel {
                 tensor.parallel_insert_slice %s into %o[%i] [1] [1] : tensor<1xi32> into tensor<4xi32> } }"
                .into(),
        ),
        (
            "order",
            format!(
                "%r = {parallel} init (%x) -> i32 {{ scf.reduce(%x : i32) {{ ^bb0(%a: i32, %b: i32):
                   %s = arith.subi %a, %b : i32  scf.reduce.return %s : i32 }} }}"
            ),
        ),
    ] {
        let verdict = judge(&mut runner, &format!("{body}\n«vector.print %x : i32|»"));
        assert!(matches!(&verdict, Verdict::NoVerdict(why) if why.contains(reason)), "{verdict:?}");
    }
}

#[test]
fn passes_that_may_change_meaning_are_left_out() {
    let text = generic(&mut subject(22).runner().unwrap(), "func.func @f() { return }").unwrap();
    let arena = Bump::new();
    let module = ir::parse(&arena, &text).unwrap();
    for (pipeline, expected) in [
        ("canonicalize,a-downstream-pass", true),
        ("test-scf-parallel-loop-collapsing{collapsed-indices-0=0}", true),
        ("convert-arith-to-llvm{index-bitwidth=64}", true),
        ("inline{default-pipeline=cse}", true),
        ("one-shot-bufferize{bufferize-function-boundaries=false}", true),
        ("one-shot-bufferize{bufferize-function-boundaries}", false),
        ("convert-arith-to-llvm{index-bitwidth=32}", false),
        ("cse,func.func(test-loop-permutation)", false),
        ("inline{op-pipelines={func.func(arith-emulate-wide-int)}}", false),
    ] {
        assert_eq!(
            is_comparable(&module, &pipeline.parse::<Pipeline>().unwrap()),
            expected,
            "{pipeline}"
        );
    }
}

#[test]
fn the_caller_gets_the_output_that_it_asked_for() {
    let mut runner = Comparing::new(subject(22).runner().unwrap());
    let program = "func.func @f(%x: i8) -> i8 { %r = arith.xori %x, %x : i8  return %r : i8 }";
    let case = Case::new(Step::new("canonicalize"), program);
    for print in [None, Some(Syntax::Generic), Some(Syntax::Custom)] {
        let request = Request { effort: Effort::Quick, print };
        let outcome = runner.run(&case, request).unwrap();
        assert!(
            matches!(&outcome, Outcome::Passed { output, .. } if output.is_some() == print.is_some())
        );
        assert_eq!(outcome, runner.inner_mut().run(&case, request).unwrap());
    }
    assert_eq!(runner.verdicts(), 3);
}

#[test]
fn every_generated_program_refines_itself() {
    const PROGRAMS: u64 = 500;
    for well_defined in [false, true] {
        let generator = Generator { target: Target::All, version: 22, well_defined };
        let mut verdicts = 0;
        for seed in 0..PROGRAMS {
            let (case, arena) = (generator.case_from_seed(seed), Bump::new());
            let module = ir::parse(&arena, &case.program).unwrap();
            let verdict = compare(&module, &module, Effort::Quick);
            assert!(!matches!(verdict, Verdict::Differs(_)), "{verdict:?}\n{case}");
            verdicts += u64::from(verdict == Verdict::Refines);
        }
        assert!(!well_defined || verdicts * 10 >= PROGRAMS * 8, "only {verdicts} verdicts");
    }
}
