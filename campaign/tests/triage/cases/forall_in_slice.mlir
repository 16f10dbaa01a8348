// RUN: mlir-opt %s --pass-pipeline='builtin.module(scf-forall-to-for)'
func.func @corner(%grid: tensor<4x4xi8>) -> tensor<2x2xi8> {
  %same = scf.forall (%i, %j) in (2, 2) shared_outs(%out = %grid) -> tensor<4x4xi8> {
    scf.forall.in_parallel {}
  }
  %corner = tensor.extract_slice %same[0, 0] [2, 2] [1, 1] : tensor<4x4xi8> to tensor<2x2xi8>
  return %corner : tensor<2x2xi8>
}
