// RUN: mlir-opt %s --pass-pipeline='builtin.module(convert-arith-to-spirv)'
func.func @grow(%bytes: tensor<6xi8>) -> tensor<6xi32> {
  %words = arith.extui %bytes : tensor<6xi8> to tensor<6xi32>
  return %words : tensor<6xi32>
}
