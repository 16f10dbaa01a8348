// RUN: mlir-opt %s --pass-pipeline='builtin.module(canonicalize)'
#set = affine_set<()[s0, s1] : (s0 floordiv s1 == 0, s0 * 2 >= 0)>
module {
  func.func @f0(%arg0: memref<16xf64>, %arg1: i8, %arg2: i32) {
    %cst = arith.constant 1.000000e+00 : f16
    %0 = spirv.FNegate %cst : f16
    %c63_i64 = arith.constant 63 : i64
    %1 = spirv.BitFieldUExtract %c63_i64, %arg1, %arg1 : i64, i8, i8
    %2 = arith.cmpi sgt, %arg2, %arg2 : i32
    cf.cond_br %2, ^bb1, ^bb1
  ^bb1:  // 3 preds: ^bb0, ^bb0, ^bb1
    %c8 = arith.constant 8 : index
    affine.if #set()[%c8, %c8] {
      %3 = spirv.GL.FMax %0, %0 : f16
    } else {
      %3 = spirv.UGreaterThan %1, %1 : i64
      %c-2 = arith.constant -2 : index
      %4 = affine.load %arg0[symbol(%c-2) + 2] : memref<16xf64>
    }
    cf.br ^bb1
  }
}
