// RUN: mlir-opt %s --pass-pipeline='builtin.module(remove-dead-values)'
#map = affine_map<(d0, d1, d2) -> (d1, d0, d2)>
#map1 = affine_map<(d0, d1, d2) -> (d0, d1, d2)>
module {
  func.func private @f0(%arg0: tensor<1xf32>, %arg1: f32, %arg2: i64) -> (f32, i64) {
    %0:2 = scf.execute_region -> (i64, f32) {
      %1 = linalg.fill ins(%arg1 : f32) outs(%arg0 : tensor<1xf32>) -> tensor<1xf32>
      scf.yield %arg2, %arg1 : i64, f32
    }
    return %0#1, %0#0 : f32, i64
  }
  func.func @f1(%arg0: tensor<1x1x1xf32>) -> i1 {
    %false = arith.constant false
    %0 = scf.if %false -> (i1) {
      %1 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%arg0 : tensor<1x1x1xf32>) outs(%arg0 : tensor<1x1x1xf32>) {
      ^bb0(%in: f32, %out: f32):
        %2 = arith.minimumf %out, %out : f32
        linalg.yield %2 : f32
      } -> tensor<1x1x1xf32>
      scf.yield %false : i1
    } else {
      scf.yield %false : i1
    }
    return %0 : i1
  }
}
