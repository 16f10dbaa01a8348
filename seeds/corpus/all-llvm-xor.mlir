// RUN: mlir-opt %s --pass-pipeline='builtin.module(canonicalize)'
module {
  llvm.func @f0() -> !llvm.ptr {
    %0 = llvm.mlir.constant(1 : i32) : i32
    %1 = llvm.alloca %0 x !llvm.struct<(i32, f32)> : (i32) -> !llvm.ptr
    %2 = llvm.ptrtoint %1 : !llvm.ptr to i64
    %3 = llvm.xor %2, %2  : i64
    %4 = llvm.mlir.constant(1 : i32) : i32
    %5 = llvm.alloca %4 x vector<4xi8> {alignment = 8 : i64} : (i32) -> !llvm.ptr
    %6 = llvm.load %5 : !llvm.ptr -> vector<4xi8>
    %7 = llvm.mlir.addressof @g1 : !llvm.ptr
    llvm.return %7 : !llvm.ptr
  }
  llvm.func @f2(%arg0: i32) {
    %0 = llvm.mlir.constant(-819114898 : i32) : i32
    %1 = llvm.intr.umin(%0, %arg0)  : (i32, i32) -> i32
    %2 = llvm.xor %1, %1  : i32
    llvm.return
  }
  llvm.mlir.global internal @g1(false) {addr_space = 0 : i32} : i1
}
