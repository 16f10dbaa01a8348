// RUN: mlir-opt %s --pass-pipeline='builtin.module(canonicalize)'
module {
  func.func private @f0()
  llvm.func internal @f1(%arg0: !llvm.struct<(i32, f32)>) -> i1 {
    %0 = llvm.mlir.constant(0 : i32) : i32
    %1 = llvm.sub %0, %0 : i32
    %2 = llvm.mlir.constant(true) : i1
    %3 = llvm.mlir.constant(1 : i32) : i32
    %4 = llvm.alloca %3 x !llvm.struct<(i32, f32)> : (i32) -> !llvm.ptr
    llvm.store %arg0, %4 : !llvm.struct<(i32, f32)>, !llvm.ptr
    %5 = llvm.load %4 : !llvm.ptr -> !llvm.struct<(i32, f32)>
    %6 = llvm.intr.umax(%2, %2)  : (i1, i1) -> i1
    llvm.return %6 : i1
  }
  llvm.func @f2(%arg0: i1, %arg1: i32) -> !llvm.ptr {
    %0 = llvm.ashr %arg0, %arg0  : i1
    %1 = llvm.intr.smin(%arg0, %0)  : (i1, i1) -> i1
    %2 = llvm.mlir.zero : !llvm.ptr
    %3 = llvm.getelementptr %2[%arg1] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<(i32, f32)>
    llvm.return %3 : !llvm.ptr
  }
}
