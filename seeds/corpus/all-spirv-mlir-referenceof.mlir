// RUN: mlir-opt %s --pass-pipeline='builtin.module(canonicalize)'
module {
  spirv.module Logical Vulkan requires #spirv.vce<v1.3, [Shader, Kernel, Int8, Int16, Int64, Float16, Float64], []> attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader, Kernel, Int8, Int16, Int64, Float16, Float64], []>, #spirv.resource_limits<>>} {
    spirv.func @f0(%arg0: i1, %arg1: i64) -> i32 "None" {
      %0 = spirv.ShiftRightLogical %arg1, %arg1 : i64, i64
      %1 = spirv.Not %0 : i64
      %2 = spirv.mlir.referenceof @c1 : i32
      spirv.ReturnValue %2 : i32
    }
    spirv.SpecConstant @c1 = 2 : i32
  }
}
