// RUN: mlir-opt %s --pass-pipeline='builtin.module(lift-cf-to-scf)'
// The pass gives up on a branch that it does not know, after freeing the blocks that it names.
// fails-on: 19 22
// failure: dangling-use
func.func @choose(%first: i1, %a: i32, %b: i32) -> i32 {
  llvm.cond_br %first, ^take_a, ^take_b
^take_a:
  cf.br ^join(%a : i32)
^take_b:
  cf.br ^join(%b : i32)
^join(%chosen: i32):
  return %chosen : i32
}
