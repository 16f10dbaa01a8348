// RUN: mlir-opt %s --pass-pipeline='builtin.module(canonicalize)'
module {
  llvm.func @f0(%arg0: f32, %arg1: f32, %arg2: !llvm.struct<packed (i8, i64)>) {
    %0 = llvm.fsub %arg0, %arg0  : f32
    %1 = llvm.fdiv %0, %0  : f32
    %2 = llvm.mlir.constant(false) : i1
    llvm.cond_br %2, ^bb1, ^bb5
  ^bb1:  // 2 preds: ^bb0, ^bb5
    llvm.cond_br %2, ^bb2(%1 : f32), ^bb3
  ^bb2(%3: f32):  // 2 preds: ^bb1, ^bb5
    %4 = llvm.mlir.constant(-6 : i64) : i64
    %5 = llvm.mlir.constant(137438953472 : i64) : i64
    llvm.cond_br %2, ^bb4(%4 : i64), ^bb4(%5 : i64)
  ^bb3:  // pred: ^bb1
    %6 = llvm.extractvalue %arg2[1] : !llvm.struct<packed (i8, i64)> 
    %7 = llvm.mlir.constant(1 : i64) : i64
    llvm.br ^bb4(%7 : i64)
  ^bb4(%8: i64):  // 3 preds: ^bb2, ^bb2, ^bb3
    %9 = llvm.mlir.constant(268435455 : i32) : i32
    %10 = llvm.alloca %9 x !llvm.struct<packed (i8, i64)> : (i32) -> !llvm.ptr
    llvm.store %8, %10 : i64, !llvm.ptr
    llvm.return
  ^bb5:  // pred: ^bb0
    llvm.cond_br %2, ^bb2(%arg1 : f32), ^bb1
  }
}
