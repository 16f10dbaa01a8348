// RUN: mlir-opt %s --pass-pipeline='builtin.module(test-scf-parallel-loop-collapsing{collapsed-indices-0=0})'
module {
  func.func @f0(%arg0: i33, %arg1: f8E5M2) -> i64 {
    %0 = llvm.mlir.constant(1 : i32) : i32
    %1 = llvm.alloca %0 x i64 : (i32) -> !llvm.ptr
    %2 = llvm.load %1 : !llvm.ptr -> i64
    %c2 = arith.constant 2 : index
    %generated = tensor.generate %c2 {
    ^bb0(%arg2: index):
      %c0 = arith.constant 0 : index
      %c2_0 = arith.constant 2 : index
      %c3 = arith.constant 3 : index
      %4 = scf.parallel (%arg3) = (%c0) to (%c2_0) step (%c3) init (%arg0) -> i33 {
        scf.reduce(%arg0 : i33) {
        ^bb0(%arg4: i33, %arg5: i33):
          %5 = arith.minui %arg4, %arg5 : i33
          scf.reduce.return %5 : i33
        }
      }
      tensor.yield %arg1 : f8E5M2
    } : tensor<?xf8E5M2>
    cf.br ^bb1(%2 : i64)
  ^bb1(%3: i64):  // pred: ^bb0
    return %3 : i64
  }
}
