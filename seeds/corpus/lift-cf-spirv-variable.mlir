// RUN: mlir-opt %s --pass-pipeline='builtin.module(lift-cf-to-scf)'
module attributes {gpu.container_module} {
  gpu.module @m0 {
    gpu.func @f0(%arg0: i1) kernel {
      %c-2147483647_i32 = arith.constant -2147483647 : i32
      %0 = arith.subi %c-2147483647_i32, %c-2147483647_i32 : i32
      cf.cond_br %arg0, ^bb1, ^bb1
    ^bb1:  // 2 preds: ^bb0, ^bb0
      %1 = spirv.SDiv %0, %0 : i32
      %cst12_i16 = spirv.Constant 12 : i16
      %2 = spirv.Variable init(%cst12_i16) : !spirv.ptr<i16, Function>
      %3 = spirv.Load "Function" %2 : i16
      gpu.return
    }
  }
  func.func @f1(%arg0: i32, %arg1: f32) -> f32 {
    %c-1_i64 = arith.constant -1 : i64
    %0 = spirv.UMulExtended %c-1_i64, %c-1_i64 : !spirv.struct<(i64, i64)>
    %cst = arith.constant 2.000000e+00 : f32
    cf.switch %arg0 : i32, [
      default: ^bb2(%cst, %arg1 : f32, f32),
      1: ^bb2(%arg1, %arg1 : f32, f32)
    ]
  ^bb1:  // pred: ^bb2
    return %2 : f32
  ^bb2(%1: f32, %2: f32):  // 2 preds: ^bb0, ^bb0
    cf.br ^bb1
  }
}
