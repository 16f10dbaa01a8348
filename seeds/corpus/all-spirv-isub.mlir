// RUN: mlir-opt %s --pass-pipeline='builtin.module(canonicalize)'
module {
  spirv.module Physical64 OpenCL requires #spirv.vce<v1.3, [Shader, Kernel, Int8, Int16, Int64, Float16, Float64], []> {
    spirv.func @f0(%arg0: i64, %arg1: i32, %arg2: f16, %arg3: f32) -> f16 "None" {
      %0 = spirv.ISub %arg1, %arg1 : i32
      %1 = spirv.FDiv %arg2, %arg2 : f16
      %2 = spirv.Undef : !spirv.struct<(f32, !spirv.array<2 x i32>)>
      %3 = spirv.CompositeInsert %arg3, %2[0 : i32] : f32 into !spirv.struct<(f32, !spirv.array<2 x i32>)>
      %4 = spirv.FMul %1, %1 : f16
      spirv.ReturnValue %4 : f16
    }
    spirv.EntryPoint "GLCompute" @f0
    spirv.ExecutionMode @f0 "LocalSize", 8, 1, 1
    spirv.func @f3(%arg0: i32, %arg1: i32) -> i32 "Pure" {
      %0 = spirv.BitReverse %arg0 : i32
      %false = spirv.Constant false
      %cst1073741824_i32 = spirv.Constant 1073741824 : i32
      %1 = spirv.Select %false, %0, %cst1073741824_i32 : i1, i32
      spirv.ReturnValue %1 : i32
    }
  }
}
