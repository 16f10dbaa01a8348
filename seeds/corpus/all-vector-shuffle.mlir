// RUN: mlir-opt %s --pass-pipeline='builtin.module(canonicalize)'
module {
  func.func @f0(%arg0: i1, %arg1: vector<4xf64>, %arg2: vector<f64>, %arg3: memref<16x16xcomplex<f64>, strided<[64, 1]>>) {
    %0 = vector.shape_cast %arg1 : vector<4xf64> to vector<2x2xf64>
    %1 = vector.shuffle %0, %0 [3, 2, 1, 0] : vector<2x2xf64>, vector<2x2xf64>
    %2 = vector.multi_reduction <maximumf>, %1, %arg1 [1] : vector<4x2xf64> to vector<4xf64>
    %3 = vector.fma %arg2, %arg2, %arg2 : vector<f64>
    %cst = arith.constant 5.000000e-01 : f32
    %4 = spirv.ConvertFToU %cst : f32 to i64
    %5 = spirv.Variable : !spirv.ptr<f32, Function>
    spirv.Store "Function" %5, %cst : f32
    return
  }
}
