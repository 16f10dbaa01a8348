// RUN: mlir-opt %s --pass-pipeline='builtin.module(test-scf-parallel-loop-collapsing{collapsed-indices-0=0})'
module {
  spirv.module Logical Vulkan requires #spirv.vce<v1.3, [Shader, Kernel, Int8, Int16, Int64, Float16, Float64], []> attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader, Kernel, Int8, Int16, Int64, Float16, Float64], []>, #spirv.resource_limits<>>} {
    spirv.func @f0(%arg0: i64, %arg1: vector<2xi1>) "Inline" {
      %0 = spirv.LogicalNot %arg1 : vector<2xi1>
      %1 = spirv.LogicalAnd %0, %0 : vector<2xi1>
      %cst16_i16 = spirv.Constant 16 : i16
      %2 = spirv.GL.SAbs %cst16_i16 : i16
      spirv.Return
    }
  }
  func.func private @f1(%arg0: f16) -> f16 {
    return %arg0 : f16
  }
  func.func @f2(%arg0: f16) {
    %c0 = arith.constant 0 : index
    %c7 = arith.constant 7 : index
    %c1 = arith.constant 1 : index
    scf.parallel (%arg1) = (%c0) to (%c7) step (%c1) {
      %0 = func.call @f1(%arg0) : (f16) -> f16
      scf.reduce 
    }
    llvm.return
  }
}
