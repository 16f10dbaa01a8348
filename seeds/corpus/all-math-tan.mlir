// RUN: mlir-opt %s --pass-pipeline='builtin.module(canonicalize)'
#map = affine_map<(d0) -> (d0 mod 4 + 5)>
module {
  func.func @f0(%arg0: memref<4x4xi32>, %arg1: f32, %arg2: memref<4x4xi32, 1>, %arg3: index) -> i32 {
    affine.for %arg4 = 0 to 1 {
      %cst = arith.constant -2.500000e+00 : f32
      %1:2 = affine.for %arg5 = #map(%arg4) to -5 iter_args(%arg6 = %arg0, %arg7 = %cst) -> (memref<4x4xi32>, f32) {
        %c4 = arith.constant 4 : index
        %alloca = memref.alloca() : memref<1xi32>
        %c32 = arith.constant 32 : index
        affine.dma_start %arg0[symbol(%c4) - 4, %arg5 mod 4], %arg2[%arg5 mod 4, %arg5], %alloca[0], %c32 : memref<4x4xi32>, memref<4x4xi32, 1>, memref<1xi32>
        affine.dma_wait %alloca[0], %c32 : memref<1xi32>
        %2 = math.tan %arg7 : f32
        %3 = arith.maximumf %arg7, %2 : f32
        affine.yield %arg6, %3 : memref<4x4xi32>, f32
      }
    }
    %0 = affine.load %arg0[symbol(%arg3) * 2, (%arg3 ceildiv 3) * 2] : memref<4x4xi32>
    return %0 : i32
  }
}
