// RUN: mlir-opt %s --pass-pipeline='builtin.module(canonicalize)'
module {
  func.func @f0() -> i1 {
    %c16_i32 = arith.constant 16 : i32
    %0 = arith.cmpi sge, %c16_i32, %c16_i32 : i32
    %1 = arith.muli %0, %0 : i1
    %2 = arith.muli %1, %0 : i1
    return %2 : i1
  }
  func.func @f1(%arg0: i16, %arg1: index, %arg2: index, %arg3: index) -> (i1, i32, i32) {
    %0 = arith.extui %arg0 : i16 to i32
    %c-2_i32 = arith.constant -2 : i32
    %1 = arith.subi %0, %c-2_i32 : i32
    %2 = index.minu %arg1, %arg2
    %3 = arith.index_castui %2 : index to i32
    %c3 = arith.constant 3 : index
    %4 = index.ceildivs %arg3, %c3
    %c4 = arith.constant 4 : index
    %5 = arith.cmpi sle, %4, %c4 : index
    return %5, %3, %1 : i1, i32, i32
  }
}
