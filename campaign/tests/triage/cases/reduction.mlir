// RUN: mlir-opt %s --pass-pipeline='builtin.module(test-scf-parallel-loop-collapsing{collapsed-indices-0=0,1})'
func.func @count(%from: index, %to: index, %by: index, %one: f32) -> f32 {
  %sum = scf.parallel (%i, %j) = (%from, %from) to (%to, %to) step (%by, %by) init (%one) -> f32 {
    scf.reduce(%one : f32) {
    ^bb0(%a: f32, %b: f32):
      %c = arith.addf %a, %b : f32
      scf.reduce.return %c : f32
    }
  }
  return %sum : f32
}
