//! Real bugs of MLIR, through the worker and through a tool.

use std::path::Path;

use ir::{Case, Step};
use mlir_fuzz_minimizer::reduce::{Control, Failing, reduce};
use passes::{Effort, Runner, Subject};

use crate::support::{generic, mlir, op_names};

fn confirm(runner: &mut dyn Runner, case: Case) -> Failing {
    let outcome = runner.run(&case, Effort::Confirm.into()).unwrap();
    let failure = outcome.clone().into_failure().unwrap_or_else(|| panic!("{outcome:?}\n{case}"));
    Failing { case, failure }
}

/// Reduces a case, and gives the result with its number of ops.
fn reduced(runner: Box<dyn Runner>, pipeline: &str, program: &str) -> (Case, usize) {
    let runners = &mut [runner];
    let start =
        confirm(&mut *runners[0], Case::new(pipeline.parse::<ir::Pipeline>().unwrap(), program));
    let result = reduce(&start, runners, &Control::default()).unwrap();
    assert_eq!(result.failure.pass, start.failure.pass);
    let ops = generic(&mut *runners[0], &result.case.program).map_or(0, |p| op_names(&p).len());
    (result.case, ops)
}

const SUM_OF_SQUARES: &str = "
func.func private @unrelated(%x: f64) -> f64 { %y = math.exp %x : f64  return %y : f64 }
func.func @sum_of_squares(%m: memref<16x16xf32>, %scale: f32) -> f32 {
  %zero = arith.constant 0.0 : f32
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %sum = scf.parallel (%i, %j) = (%c0, %c0) to (%c16, %c16) step (%c1, %c1) init (%zero) -> f32 {
    %x = memref.load %m[%i, %j] : memref<16x16xf32>
    %square = arith.mulf %x, %x : f32
    scf.reduce(%square : f32) {
    ^bb0(%a: f32, %b: f32):
      %both = arith.addf %a, %b : f32
      scf.reduce.return %both : f32
    }
  } loc(\"sum.py\":3:1)
  %scaled = arith.mulf %sum, %scale : f32
  return %scaled : f32
}";

#[test]
fn a_dangling_use_comes_down_to_one_pass_in_custom_syntax() {
    let collapse = "test-scf-parallel-loop-collapsing{collapsed-indices-0=0,1}";
    for version in ["19", "22"] {
        let pipeline = format!("cse,symbol-dce,{collapse},canonicalize");
        let (case, ops) = reduced(mlir(version), &pipeline, SUM_OF_SQUARES);
        assert_eq!(case.pipeline.steps.len(), 1, "{case}");
        assert!(ops <= 7, "{case}");
        assert!(case.program.contains("= scf.parallel (") && !case.program.contains("loc("));
    }
}

#[test]
fn a_pass_that_prepares_the_failure_is_run_ahead() {
    let program = "func.func @f(%m: memref<4xf32>) -> f32 {
      %sum = affine.parallel (%i) = (0) to (4) reduce (\"addf\") -> f32 {
        %x = affine.load %m[%i] : memref<4xf32>
        affine.yield %x : f32
      }
      return %sum : f32
    }";
    let pipeline = "lower-affine,test-scf-parallel-loop-collapsing{collapsed-indices-0=0}";
    let (case, _) = reduced(mlir("22"), pipeline, program);
    assert_eq!(case.pipeline.steps.len(), 1, "{case}");
    assert!(!case.program.contains("affine"), "{case}");
}

#[test]
fn a_tool_without_properties_is_reduced_on_structure() {
    let program = "func.func @copy(%a: memref<8x8xi32>, %b: memref<8x8xi32>) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c8 = arith.constant 8 : index
      scf.parallel (%i, %j) = (%c0, %c0) to (%c8, %c8) step (%c1, %c1) {
        %x = memref.load %a[%i, %j] : memref<8x8xi32>
        memref.store %x, %b[%i, %j] : memref<8x8xi32>
      }
      return
    }";
    let tool = Subject::find(None, Some(Path::new("mlir-opt-16"))).unwrap();
    let (case, ops) = reduced(tool.runner().unwrap(), "scf-parallel-loop-collapsing", program);
    assert!(ops <= 6 && case.program.contains("scf.parallel ("), "{case}");
}

#[test]
fn the_shared_crashes_come_down_to_six_ops_in_the_median() {
    let Some(shared) = std::env::var_os("MLIR_FUZZ_SHARED") else { return };
    let read = |path: &str| std::fs::read_to_string(Path::new(&shared).join(path)).unwrap();
    let table = read("bench/reduce-cases.tsv");
    let rows = table.lines().skip(1).filter_map(|row| row.split_once('\t'));
    let catalog = Subject::find(Some("22"), None).unwrap().catalog().unwrap();
    let size = |(pass, file): (&str, &str)| {
        let step = Step { anchors: catalog.get(pass).unwrap().anchors.clone(), ..Step::new(pass) };
        let (case, ops) = reduced(mlir("22"), &step.to_string(), &read(&format!("corpus/{file}")));
        assert!(!case.program.contains("\"builtin.module\""), "not in custom syntax: {case}");
        ops
    };
    let mut sizes: Vec<_> = rows.map(size).collect();
    sizes.sort_unstable();
    assert!(sizes[0] > 0 && sizes[sizes.len() / 2] <= 6, "{sizes:?}");
}
