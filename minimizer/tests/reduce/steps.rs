//! Each kind of step, shown by a result that only it can reach. MLIR's verifier judges validity.

use passes::Syntax;

use crate::support::{case, generic, mlir, print, reduce_while};

/// Reduces `program` while it is valid and its custom form holds each of `needed`, and compares
/// the result, without its module and spacing, with `expected`.
fn assert_reduces(program: &str, needed: &'static [&str], expected: &str) {
    let (mut judge, mut printer) = (mlir("22"), mlir("22"));
    let custom = print(&mut *printer, program, Syntax::Custom).expect("the input is valid");
    assert!(needed.iter().all(|part| custom.contains(part)), "{custom}");
    let start = case(generic(&mut *judge, program).expect("the input is valid"));
    let result = reduce_while(start, move |case| {
        let custom = print(&mut *judge, &case.program, Syntax::Custom);
        custom.is_some_and(|text| needed.iter().all(|part| text.contains(part)))
    });
    let result = print(&mut *printer, &result.program, Syntax::Custom).unwrap();
    let lines = result.lines().map(|line| line.split("//").next().unwrap_or(line));
    let words = lines.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ");
    assert_eq!(words.replace("module { ", "").strip_suffix(" }"), Some(expected));
}

#[test]
fn bodies_are_hoisted_and_values_become_arguments() {
    assert_reduces(
        "func.func @deeply_nested(%n: index, %c: i1, %m: memref<?xf64>) attributes {note = 1} {
          scf.for %i = %n to %n step %n {
            scf.if %c { } else {
              %x = memref.load %m[%i] : memref<?xf64>
              %y = math.sqrt %x : f64
              memref.store %y, %m[%i] : memref<?xf64>
            }
          }
          return
        }",
        &["math.sqrt"],
        "func.func @f(%arg0: f32) { %0 = math.sqrt %arg0 : f32 return }",
    );
}

#[test]
fn loop_carried_values_are_dropped() {
    assert_reduces(
        "func.func @f(%n: index, %a: f32, %b: i8) -> (f32, i8) {
          %r:2 = scf.for %i = %n to %n step %n iter_args(%x = %a, %y = %b) -> (f32, i8) {
            scf.yield %x, %y : f32, i8
          }
          return %r#0, %r#1 : f32, i8
        }",
        &["scf.for", "i8) {\n      scf.yield"],
        "func.func @f(%arg0: i8, %arg1: index) { %0 = scf.for %arg2 = %arg1 to %arg1 step %arg1 \
         iter_args(%arg3 = %arg0) -> (i8) { scf.yield %arg0 : i8 } return }",
    );
}

#[test]
fn both_lists_of_a_while_loop_are_dropped() {
    assert_reduces(
        "func.func @f(%c: i1, %a: f32) {
          %r:2 = scf.while (%x = %a) : (f32) -> (i1, f32) { scf.condition(%c) %c, %x : i1, f32 }
          do { ^bb0(%p: i1, %q: f32): scf.yield %q : f32 }
          return
        }",
        &["scf.while"],
        "func.func @f(%arg0: i1) { scf.while : () -> () { scf.condition(%arg0) } \
         do { scf.yield } return }",
    );
}

#[test]
fn dimensions_and_reductions_of_a_parallel_loop_are_dropped() {
    assert_reduces(
        "func.func @f(%n: index, %a: f32) {
          %r = scf.parallel (%i, %j) = (%n, %n) to (%n, %n) step (%n, %n) init (%a) -> f32 {
            scf.reduce(%a : f32) { ^bb0(%p: f32, %q: f32): scf.reduce.return %p : f32 }
          }
          return
        }",
        &["scf.parallel"],
        "func.func @f(%arg0: index) { scf.parallel (%arg1) = (%arg0) to (%arg0) step (%arg0) { \
         scf.reduce } return }",
    );
}

#[test]
fn blocks_cases_and_block_arguments_are_dropped() {
    assert_reduces(
        "func.func @f(%c: i1, %k: i32, %a: f32) -> f32 {
          cf.cond_br %c, ^left(%a : f32), ^right
        ^left(%x: f32):
          cf.br ^right
        ^right:
          cf.switch %k : i32, [default: ^end(%a : f32), 5: ^left(%a : f32), 77: ^end(%a : f32)]
        ^end(%y: f32):
          return %y : f32
        }",
        &["77:"],
        "func.func @f(%arg0: i32) { cf.switch %arg0 : i32, [ default: ^bb1, 77: ^bb1 ] \
         ^bb1: return }",
    );
}

#[test]
fn a_callee_is_inlined() {
    assert_reduces(
        "func.func private @callee(%a: f32) -> f32 { %0 = math.exp %a : f32  return %0 : f32 }
        func.func @main(%a: f32) {
          %0 = call @callee(%a) : (f32) -> f32
          %1 = math.log %0 : f32
          return
        }",
        &["math.exp", "math.log %0"],
        "func.func @main(%arg0: f32) { %0 = math.exp %arg0 : f32 %1 = math.log %0 : f32 return }",
    );
}

#[test]
fn calls_follow_the_signature_of_their_callee() {
    assert_reduces(
        "llvm.func @callee(%a: i32 {llvm.signext}, %b: f32) -> i32 { llvm.return %a : i32 }
        llvm.func @main(%a: i32, %b: f32) {
          %0 = llvm.call @callee(%a, %b) : (i32, f32) -> i32
          llvm.return
        }",
        &["llvm.call"],
        "llvm.func @f() llvm.func @main() { llvm.call @f() : () -> () llvm.return }",
    );
}

#[test]
fn shapes_and_subscripts_shrink() {
    assert_reduces(
        "func.func @f(%m: memref<13x21x3xi64, 3>, %i: index) {
          %0 = memref.load %m[%i, %i, %i] : memref<13x21x3xi64, 3>
          return
        }",
        &["memref.load", "%arg1]"],
        "func.func @f(%arg0: memref<1xi32>, %arg1: index) { \
         %0 = memref.load %arg0[%arg1] : memref<1xi32> return }",
    );
}

#[test]
fn constants_shrink() {
    assert_reduces(
        "func.func @f() { %0 = arith.constant dense<[[7, 900], [5, 6]]> : tensor<2x2xi64>  return }",
        &["arith.constant"],
        "func.func @f() { %c0_i32 = arith.constant 0 : i32 return }",
    );
}

#[test]
fn a_value_becomes_a_constant_where_no_argument_will_do() {
    assert_reduces(
        "func.func @main() {
          %0 = arith.constant 2.5 : f32
          %1 = arith.fptosi %0 : f32 to i32
          vector.print %1 : i32
          return
        }",
        &["@main()", "vector.print %", ": i32"],
        "func.func @main() { %c0_i32 = arith.constant 0 : i32 vector.print %c0_i32 : i32 return }",
    );
}
