// RUN: mlir-opt %s --pass-pipeline='builtin.module(canonicalize)'
#map = affine_map<()[s0] -> (s0, 0)>
#map1 = affine_map<(d0) -> (d0)>
module {
  func.func @f0(%arg0: memref<4xf64>) -> f64 {
    %c5 = arith.constant 5 : index
    %c16 = arith.constant 16 : index
    %0 = arith.remsi %c5, %c16 : index
    affine.for %arg1 = max #map()[%0] to 6 {
      %c-1 = arith.constant -1 : index
      %3 = arith.addi %arg1, %c-1 : index
      %4 = affine.max #map1(%arg1)
      %c4 = arith.constant 4 : index
      %5 = arith.remui %4, %c4 : index
      %6 = memref.load %arg0[%5] : memref<4xf64>
    }
    %1 = arith.index_cast %c5 : index to i8
    %2 = arith.sitofp %1 : i8 to f64
    return %2 : f64
  }
}
