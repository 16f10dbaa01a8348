// RUN: mlir-opt %s --pass-pipeline='builtin.module(remove-dead-values)'
// The pass takes `scf.forall.in_parallel` for a terminator that forwards values.
// fails-on: 19
// failure: crash
func.func @spread(%cell: tensor<1xi32>, %row: tensor<8xi32>) -> tensor<8xi32> {
  %filled = scf.forall (%at) in (8) shared_outs(%shared = %row) -> (tensor<8xi32>) {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %cell into %shared[%at] [1] [1] : tensor<1xi32> into tensor<8xi32>
    }
  }
  return %filled : tensor<8xi32>
}
