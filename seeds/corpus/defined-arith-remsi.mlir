// RUN: mlir-opt %s --pass-pipeline='builtin.module(canonicalize)'
#map = affine_map<(d0) -> ((d0 mod 4) mod 8)>
#map1 = affine_map<()[s0, s1] -> (s0 - s1)>
module {
  func.func @f0(%arg0: index, %arg1: memref<5xindex>) -> (index, index) {
    %c1125899906842623 = arith.constant 1125899906842623 : index
    %0 = arith.floordivsi %arg0, %c1125899906842623 : index
    affine.for %arg2 = 0 to 5 step 2 {
      %c3 = arith.constant 3 : index
      %4 = affine.load %arg1[symbol(%c3) ceildiv 5] : memref<5xindex>
      %c5_0 = arith.constant 5 : index
      %5 = affine.apply #map(%c5_0)
      %6 = arith.muli %4, %5 : index
      affine.store %6, %arg1[%arg2] : memref<5xindex>
    }
    %c2 = arith.constant 2 : index
    %c16 = arith.constant 16 : index
    %1 = arith.remsi %c2, %c16 : index
    %c5 = arith.constant 5 : index
    %2 = arith.remsi %c5, %c16 : index
    %3 = affine.apply #map1()[%1, %2]
    return %3, %0 : index, index
  }
}
