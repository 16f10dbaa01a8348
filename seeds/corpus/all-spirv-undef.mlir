// RUN: mlir-opt %s --pass-pipeline='builtin.module(canonicalize)'
module {
  spirv.func @f0(%arg0: vector<2xi32>) -> vector<2xi32> "None" {
    %0 = spirv.Undef : !spirv.struct<(i32, f32)>
    %1 = spirv.CompositeExtract %0[0 : i32] : !spirv.struct<(i32, f32)>
    %cst_f32 = spirv.Constant 1.000000e+00 : f32
    %2 = spirv.CompositeConstruct %1, %cst_f32 : (i32, f32) -> !spirv.struct<(i32, f32)>
    %cst_f64 = spirv.Constant 0x7FF8000000000000 : f64
    %3 = spirv.GL.Floor %cst_f64 : f64
    %4 = spirv.SGreaterThan %arg0, %arg0 : vector<2xi32>
    %5 = spirv.LogicalNot %4 : vector<2xi1>
    %cst_vec_4xi32 = spirv.Constant dense<4> : vector<4xi32>
    %6 = spirv.SRem %cst_vec_4xi32, %cst_vec_4xi32 : vector<4xi32>
    %7 = spirv.BitwiseXor %arg0, %arg0 : vector<2xi32>
    spirv.ReturnValue %7 : vector<2xi32>
  }
}
