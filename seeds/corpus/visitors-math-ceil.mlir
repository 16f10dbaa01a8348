// RUN: mlir-opt %s --pass-pipeline='builtin.module(test-ir-visitors)'
#map = affine_map<(d0, d1, d2) -> (d2, d0, d1)>
#map1 = affine_map<(d0, d1, d2) -> (d0, d2)>
module {
  func.func private @f0(%arg0: i16, %arg1: i16, %arg2: f32, %arg3: tensor<2x2x4xi16>) -> (tensor<2x2xi16>, f32, i16) {
    %0 = arith.maxsi %arg1, %arg0 : i16
    %1 = arith.divsi %arg1, %0 : i16
    %2 = arith.ori %arg1, %1 : i16
    %3 = math.ceil %arg2 fastmath<fast> : f32
    %4 = tensor.empty() : tensor<2x2xi16>
    %5 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "reduction", "parallel"]} ins(%arg3 : tensor<2x2x4xi16>) outs(%4 : tensor<2x2xi16>) {
    ^bb0(%in: i16, %out: i16):
      %6 = linalg.index 1 : index
      %c1 = arith.constant 1 : index
      %7 = arith.cmpi ugt, %6, %c1 : index
      linalg.yield %out : i16
    } -> tensor<2x2xi16>
    return %5, %3, %2 : tensor<2x2xi16>, f32, i16
  }
}
