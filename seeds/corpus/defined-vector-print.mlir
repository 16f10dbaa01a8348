// RUN: mlir-opt %s --pass-pipeline='builtin.module(canonicalize)'
module {
  func.func @f0(%arg0: i64, %arg1: i64) -> (i1, i64, i32) {
    %cst = arith.constant -1.000000e+00 : f32
    %0 = arith.cmpf uge, %cst, %cst : f32
    %1 = arith.extf %cst : f32 to f64
    %true = arith.constant true
    %2 = arith.muli %0, %true : i1
    %3 = arith.extui %2 : i1 to i16
    vector.print %3 : i16
    %c0_i64 = arith.constant 0 : i64
    %low, %high = arith.mului_extended %arg1, %c0_i64 : i64
    %4 = arith.addi %low, %high : i64
    %5 = arith.trunci %4 : i64 to i32
    %6 = arith.select %2, %4, %arg0 : i64
    %7 = arith.cmpf ult, %1, %1 : f64
    return %7, %6, %5 : i1, i64, i32
  }
}
