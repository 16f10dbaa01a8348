// RUN: mlir-opt %s --pass-pipeline='builtin.module(func.func(affine-loop-unroll{unroll-factor=50000000}))'
func.func @clear(%cells: memref<100000000xf32>, %zero: f32) {
  affine.for %i = 0 to 100000000 {
    affine.store %zero, %cells[%i] : memref<100000000xf32>
  }
  return
}
