// RUN: mlir-opt %s --pass-pipeline='builtin.module(canonicalize)'
module {
  func.func private @f0()
  llvm.func @f1(%arg0: f32, %arg1: i32, %arg2: i32, %arg3: !llvm.ptr, %arg4: !llvm.ptr, %arg5: i32) -> i1 {
    %0 = llvm.mlir.constant(true) : i1
    llvm.cond_br %0, ^bb1(%0, %arg1 : i1, i32), ^bb3(%arg1 : i32)
  ^bb1(%1: i1, %2: i32):  // 3 preds: ^bb0, ^bb1, ^bb3
    llvm.switch %arg1 : i32, ^bb3(%arg1 : i32) [
      1: ^bb1(%1, %arg2 : i1, i32),
      2: ^bb2(%arg2 : i32)
    ]
  ^bb2(%3: i32):  // pred: ^bb1
    %4 = llvm.ptrtoint %arg3 : !llvm.ptr to i64
    %5 = llvm.mlir.addressof @f2 : !llvm.ptr
    %6 = llvm.call %5() : !llvm.ptr, () -> i1
    llvm.return %6 : i1
  ^bb3(%7: i32):  // 2 preds: ^bb0, ^bb1
    %8 = llvm.mul %0, %0 : i1
    %9 = llvm.getelementptr %arg4[0] : (!llvm.ptr) -> !llvm.ptr, i1
    llvm.br ^bb1(%8, %arg5 : i1, i32)
  }
  llvm.func @f2() -> i1
}
