// RUN: mlir-opt %s --pass-pipeline='builtin.module(canonicalize)'
module {
  spirv.func @f0(%arg0: f64, %arg1: i32, %arg2: vector<2xi32>) "None" {
    %0 = spirv.FMod %arg0, %arg0 : f64
    %cst0_i32 = spirv.Constant 0 : i32
    %1 = spirv.ISub %cst0_i32, %cst0_i32 : i32
    %2 = spirv.SRem %cst0_i32, %arg1 : i32
    %3 = spirv.Variable : !spirv.ptr<f64, Function>
    %4 = spirv.Load "Function" %3 : f64
    spirv.Store "Function" %3, %4 : f64
    %cst_vec_2xi1 = spirv.Constant dense<false> : vector<2xi1>
    %5 = spirv.LogicalAnd %cst_vec_2xi1, %cst_vec_2xi1 : vector<2xi1>
    %false = spirv.Constant false
    %6 = spirv.Select %false, %5, %5 : i1, vector<2xi1>
    %7 = spirv.SMulExtended %arg2, %arg2 : !spirv.struct<(vector<2xi32>, vector<2xi32>)>
    %8 = spirv.LogicalOr %6, %cst_vec_2xi1 : vector<2xi1>
    %9 = spirv.LogicalNot %8 : vector<2xi1>
    spirv.Return
  }
}
