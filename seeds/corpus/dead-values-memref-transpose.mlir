// RUN: mlir-opt %s --pass-pipeline='builtin.module(remove-dead-values)'
module {
  func.func private @f0(%arg0: f32, %arg1: memref<7x7xi32>, %arg2: i8) {
    %transpose = memref.transpose %arg1 (d0, d1) -> (d0, d1) : memref<7x7xi32> to memref<7x7xi32, strided<[7, 1]>>
    %0 = arith.shrsi %arg2, %arg2 : i8
    return
  }
  func.func private @f1(%arg0: i8, %arg1: f32, %arg2: i8, %arg3: i32) -> i8 {
    %c0_i8 = arith.constant 0 : i8
    %low, %high = arith.mulsi_extended %arg0, %c0_i8 : i8
    %0 = arith.shli %high, %high : i8
    %alloca = memref.alloca() : memref<7x7xi32>
    call @f0(%arg1, %alloca, %arg2) : (f32, memref<7x7xi32>, i8) -> ()
    %c5 = arith.constant 5 : index
    memref.store %arg3, %alloca[%c5, %c5] : memref<7x7xi32>
    call @f0(%arg1, %alloca, %0) : (f32, memref<7x7xi32>, i8) -> ()
    return %low : i8
  }
}
