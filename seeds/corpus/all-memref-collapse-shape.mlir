// RUN: mlir-opt %s --pass-pipeline='builtin.module(canonicalize)'
module {
  func.func @f0(%arg0: memref<8x4xf32>, %arg1: memref<8x4xi64>) -> memref<32xf32> {
    memref.assume_alignment %arg0, 16 : memref<8x4xf32>
    %0 = tensor.empty() : tensor<f32>
    %1 = bufferization.alloc_tensor() : tensor<f32>
    %cst = arith.constant dense<0> : tensor<8x4xi64>
    bufferization.materialize_in_destination %cst in writable %arg1 : (tensor<8x4xi64>, memref<8x4xi64>) -> ()
    %collapse_shape = memref.collapse_shape %arg0 [[0, 1]] : memref<8x4xf32> into memref<32xf32>
    %c9223372036854775807_i64 = arith.constant 9223372036854775807 : i64
    %c5536013824701_i64 = arith.constant 5536013824701 : i64
    %2 = arith.remsi %c9223372036854775807_i64, %c5536013824701_i64 : i64
    %3 = memref.get_global @g1 : memref<3x3xf32>
    %4 = bufferization.clone %collapse_shape : memref<32xf32> to memref<32xf32>
    return %4 : memref<32xf32>
  }
  memref.global "private" @g1 : memref<3x3xf32> = dense<2.000000e+00>
}
