// RUN: mlir-opt %s --pass-pipeline='builtin.module(canonicalize)'
#map = affine_map<(d0, d1) -> (d0, d1)>
#map1 = affine_map<(d0, d1) -> ()>
module {
  func.func @f0(%arg0: i8, %arg1: vector<32xf64>, %arg2: memref<32xf64>, %arg3: vector<32xf64>) -> (i1, vector<f64>) {
    %0 = arith.cmpi eq, %arg0, %arg0 : i8
    scf.if %0 {
      %vscale = vector.vscale
      %4 = vector.extract %arg1[29] : f64 from vector<32xf64>
    }
    %cst = arith.constant dense<0.000000e+00> : vector<f64>
    %cst_0 = arith.constant dense<0.000000e+00> : vector<4x4xf64>
    %cst_1 = arith.constant 5.000000e-01 : f64
    %c1 = arith.constant 1 : index
    %1 = vector.create_mask %c1, %c1 : vector<4x4xi1>
    %2 = vector.mask %1 { vector.contract {indexing_maps = [#map, #map, #map1], iterator_types = ["reduction", "reduction"], kind = #vector.kind<mul>} %cst_0, %cst_0, %cst_1 : vector<4x4xf64>, vector<4x4xf64> into f64 } : vector<4x4xi1> -> f64
    %cst_2 = arith.constant 5.000000e-01 : f64
    %3 = arith.cmpf oeq, %2, %cst_2 : f64
    vector.store %arg3, %arg2[%c1] : memref<32xf64>, vector<32xf64>
    return %3, %cst : i1, vector<f64>
  }
}
