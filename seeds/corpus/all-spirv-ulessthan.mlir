// RUN: mlir-opt %s --pass-pipeline='builtin.module(canonicalize)'
#map = affine_map<(d0, d1, d2, d3) -> (d3, d2, d1)>
module {
  func.func @f0(%arg0: i4, %arg1: tensor<32x?x32x32xi4>, %arg2: index, %arg3: vector<[8]x4x32xi4>) -> !spirv.struct<(f32, !spirv.array<2 x i32>)> {
    %c-6_i64 = arith.constant -6 : i64
    %c2251799813685247_i64 = arith.constant 2251799813685247 : i64
    %0 = spirv.ULessThan %c-6_i64, %c2251799813685247_i64 : i64
    %cst = arith.constant 2.000000e+00 : f64
    %1 = spirv.GL.FAbs %cst : f64
    %c1 = arith.constant 1 : index
    %2 = index.maxu %c1, %c1
    %c6 = arith.constant 6 : index
    %3 = vector.transfer_write %arg3, %arg1[%c6, %c6, %2, %arg2] {in_bounds = [false, false, true], permutation_map = #map} : vector<[8]x4x32xi4>, tensor<32x?x32x32xi4>
    %cst_0 = arith.constant 1.000000e-01 : f32
    %4 = builtin.unrealized_conversion_cast to !spirv.array<2 x i32>
    %5 = spirv.CompositeConstruct %cst_0, %4 : (f32, !spirv.array<2 x i32>) -> !spirv.struct<(f32, !spirv.array<2 x i32>)>
    return %5 : !spirv.struct<(f32, !spirv.array<2 x i32>)>
  }
}
