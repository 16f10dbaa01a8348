// RUN: mlir-opt %s --pass-pipeline='builtin.module(cse,scf-forall-to-for)'
func.func @fill(%row: tensor<2xf32>, %all: tensor<8xf32>, %x: f32) -> (tensor<8xf32>, f32) {
  %y = arith.addf %x, %x : f32
  %z = arith.mulf %y, %x : f32
  %filled = scf.forall (%i) in (4) shared_outs(%out = %all) -> tensor<8xf32> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %row into %out[%i] [2] [1] : tensor<2xf32> into tensor<8xf32>
    }
  }
  return %filled, %z : tensor<8xf32>, f32
}
