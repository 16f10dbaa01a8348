// RUN: mlir-opt %s --pass-pipeline='builtin.module(remove-dead-values)'
spirv.func @twice(%n: i32) -> i32 "None" {
  %sum = spirv.IAdd %n, %n : i32
  spirv.ReturnValue %sum : i32
}
