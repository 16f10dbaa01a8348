// RUN: mlir-opt %s --pass-pipeline='builtin.module(lift-cf-to-scf)'
// As with an LLVM branch, but here the freed blocks end in SPIR-V's own returns.
// fails-on: 19 22
// failure: dangling-use
func.func @smaller(%a: i32, %b: i32) -> i32 {
  %less = spirv.SLessThan %a, %b : i32
  spirv.BranchConditional %less, ^take_a, ^take_b
^take_a:
  spirv.ReturnValue %a : i32
^take_b:
  spirv.ReturnValue %b : i32
}
