// RUN: mlir-opt %s --pass-pipeline='builtin.module(canonicalize)'
module {
  llvm.func @f0(%arg0: i1, %arg1: !llvm.array<4 x i32>) {
    %0 = llvm.mlir.constant(1 : i32) : i32
    %1 = llvm.alloca %0 x i1 {alignment = 8 : i64} : (i32) -> !llvm.ptr
    %2 = llvm.load %1 : !llvm.ptr -> i1
    %3 = llvm.load %1 : !llvm.ptr -> !llvm.array<4 x i32>
    %4 = llvm.icmp "slt" %2, %arg0 : i1
    %5 = llvm.getelementptr %1[0] : (!llvm.ptr) -> !llvm.ptr, i1
    %6 = llvm.mlir.constant(-2.500000e+00 : f32) : f32
    llvm.switch %0 : i32, ^bb1(%6 : f32) [
      1: ^bb1(%6 : f32)
    ]
  ^bb1(%7: f32):  // 2 preds: ^bb0, ^bb0
    %8 = llvm.select %4, %3, %arg1 : i1, !llvm.array<4 x i32>
    llvm.unreachable
  }
}
