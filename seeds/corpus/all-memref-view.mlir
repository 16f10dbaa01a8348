// RUN: mlir-opt %s --pass-pipeline='builtin.module(canonicalize)'
module {
  func.func @f0(%arg0: memref<3x?xi32>, %arg1: memref<?xi8>, %arg2: index) -> memref<?xf64> {
    %cst = arith.constant dense<-6> : tensor<3xi32>
    %c1_i32 = arith.constant 1 : i32
    %c1 = arith.constant 1 : index
    %inserted = tensor.insert %c1_i32 into %cst[%c1] : tensor<3xi32>
    %expand_shape = memref.expand_shape %arg0 [[0], [1, 2]] output_shape [3, 3, %c1] : memref<3x?xi32> into memref<3x3x?xi32>
    %view = memref.view %arg1[%c1][] : memref<?xi8> to memref<3xf64>
    %alloca = memref.alloca(%arg2, %c1) : memref<?x?xi32>
    %reinterpret_cast = memref.reinterpret_cast %alloca to offset: [1], sizes: [1, %c1, 1], strides: [1, %c1, 3] : memref<?x?xi32> to memref<1x?x1xi32, strided<[1, ?, 3], offset: 1>>
    %cast = memref.cast %view : memref<3xf64> to memref<?xf64>
    %0 = memref.get_global @g1 : memref<1x1x3x3xi32>
    %c-1 = arith.constant -1 : index
    %c0 = arith.constant 0 : index
    memref.store %c1_i32, %0[%c-1, %c1, %arg2, %c0] : memref<1x1x3x3xi32>
    return %cast : memref<?xf64>
  }
  memref.global "private" @g1 : memref<1x1x3x3xi32> = dense<-1>
}
