// RUN: mlir-opt %s --pass-pipeline='builtin.module(canonicalize)'
module {
  func.func private @f0(%arg0: f16, %arg1: tensor<16x?xi8>, %arg2: index, %arg3: index) {
    %alloca = memref.alloca(%arg2) {alignment = 64 : i64} : memref<?xf16>
    memref.store %arg0, %alloca[%arg2] : memref<?xf16>
    %0 = math.sqrt %arg0 : f16
    %1 = memref.load %alloca[%arg2] : memref<?xf16>
    memref.dealloc %alloca : memref<?xf16>
    %alloca_0 = memref.alloca() : memref<2x4x2xf16>
    %c1 = arith.constant 1 : index
    %2 = memref.load %alloca_0[%c1, %arg3, %c1] : memref<2x4x2xf16>
    %3 = bufferization.alloc_tensor(%arg2) : tensor<16x?xi8>
    %alloca_1 = memref.alloca() : memref<1xi32>
    %c0 = arith.constant 0 : index
    %c6 = arith.constant 6 : index
    %c3 = arith.constant 3 : index
    %c2 = arith.constant 2 : index
    memref.dma_start %alloca_0[%c6, %c0, %c0], %alloca_0[%c1, %c3, %c2], %c1, %alloca_1[%c0] : memref<2x4x2xf16>, memref<2x4x2xf16>, memref<1xi32>
    memref.dma_wait %alloca_1[%c0], %c1 : memref<1xi32>
    return
  }
}
