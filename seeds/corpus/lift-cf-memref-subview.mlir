// RUN: mlir-opt %s --pass-pipeline='builtin.module(lift-cf-to-scf)'
module {
  func.func @f0(%arg0: i1, %arg1: memref<1x1x2xf32>, %arg2: index) -> (index, index) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %subview = memref.subview %arg1[%c0, %c1, 0] [1, 1, 1] [1, 1, 1] : memref<1x1x2xf32> to memref<1x1x1xf32, strided<[2, 2, 1], offset: ?>>
    %subview_0 = memref.subview %arg1[0, 0, %c0] [1, 1, 1] [1, 1, 2] : memref<1x1x2xf32> to memref<f32, strided<[], offset: ?>>
    %c10_i64 = arith.constant 10 : i64
    cf.switch %c10_i64 : i64, [
      default: ^bb1(%subview_0, %c1 : memref<f32, strided<[], offset: ?>>, index)]
  ^bb1(%0: memref<f32, strided<[], offset: ?>>, %1: index):  // pred: ^bb0
    %2 = memref.load %arg1[%c0, %c0, %c1] : memref<1x1x2xf32>
    %base_buffer, %offset, %sizes:3, %strides:3 = memref.extract_strided_metadata %arg1 : memref<1x1x2xf32> -> memref<f32>, index, index, index, index, index, index, index
    %cast = memref.cast %base_buffer : memref<f32> to memref<f32>
    %3 = memref.rank %base_buffer : memref<f32>
    %c2 = arith.constant 2 : index
    %4 = arith.subi %3, %c2 : index
    %alloca = memref.alloca() : memref<f32>
    memref.copy %cast, %alloca : memref<f32> to memref<f32>
    %5 = index.sub %arg2, %4
    return %5, %strides#2 : index, index
  }
}
