// RUN: mlir-opt %s --pass-pipeline='builtin.module(test-ir-visitors)'
// A walk that forbids graph regions reaches the one in `scf.forall.in_parallel`.
// fails-on: 19 22
// failure: assertion
func.func @idle(%threads: index) {
  scf.forall (%thread) in (%threads) {
  }
  return
}
