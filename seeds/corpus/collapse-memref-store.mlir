// RUN: mlir-opt %s --pass-pipeline='builtin.module(test-scf-parallel-loop-collapsing{collapsed-indices-0=0})'
module {
  func.func private @f0(%arg0: memref<1xi8>, %arg1: i8) -> memref<4x4xf32> {
    %c2_i8 = arith.constant 2 : i8
    %0 = arith.cmpi uge, %arg1, %c2_i8 : i8
    %1 = arith.extsi %0 : i1 to i8
    %c3 = arith.constant 3 : index
    %2 = index.mins %c3, %c3
    %3 = index.remu %2, %c3
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %alloc = memref.alloc() : memref<1xf32>
    scf.parallel (%arg2) = (%c0) to (%c1) step (%c1) {
      %cst = arith.constant -1.000000e+00 : f32
      memref.store %cst, %alloc[%arg2] : memref<1xf32>
      scf.reduce 
    }
    %4 = memref.get_global @g1 : memref<4x4xf32>
    return %4 : memref<4x4xf32>
  }
  memref.global "private" @g1 : memref<4x4xf32> = dense<0.000000e+00>
}
