// RUN: mlir-opt %s --pass-pipeline='builtin.module(remove-dead-values)'
module {
  func.func private @f0(%arg0: f32, %arg1: f32, %arg2: i1) -> i8 {
    scf.if %arg2 {
      %cst = arith.constant -1.000000e+00 : f32
      %1 = arith.minnumf %arg1, %cst : f32
      %c-128_i8 = arith.constant -128 : i8
      %2 = arith.select %arg2, %c-128_i8, %c-128_i8 : i8
      %idx-9223372036854775808 = index.constant -9223372036854775808
    }
    %0 = arith.fptoui %arg0 : f32 to i8
    return %0 : i8
  }
  func.func private @f1() {
    return
  }
  func.func @f2(%arg0: f32, %arg1: i32, %arg2: index) -> i32 {
    %c-9_i32 = arith.constant -9 : i32
    %0 = arith.addi %arg1, %c-9_i32 : i32
    scf.index_switch %arg2 
    default {
    }
    return %0 : i32
  }
}
