// RUN: mlir-opt %s --pass-pipeline='builtin.module(canonicalize)'
module {
  func.func private @f0(i8) -> i8
  func.func @f1(%arg0: f32, %arg1: f32, %arg2: vector<1x4xf32>, %arg3: vector<4xf32>, %arg4: vector<4x2x1xi1>, %arg5: vector<[8]x[8]xi8>) -> index {
    %0 = vector.broadcast %arg2 : vector<1x4xf32> to vector<1x4xf32>
    %cst = arith.constant dense<[3.000000e+00, 3.000000e+00, -1.000000e+00, 0.000000e+00]> : vector<4xf32>
    %1 = vector.outerproduct %arg3, %arg1, %cst {kind = #vector.kind<add>} : vector<4xf32>, f32
    %2 = vector.transpose %1, [0] : vector<4xf32> to vector<4xf32>
    %cst_0 = arith.constant dense<false> : vector<4x4x1xi1>
    %3 = vector.broadcast %cst_0 : vector<4x4x1xi1> to vector<4x4x1xi1>
    %4 = vector.insert_strided_slice %arg4, %3 {offsets = [0, 2, 0], strides = [1, 1, 1]} : vector<4x2x1xi1> into vector<4x4x1xi1>
    %cst_1 = arith.constant dense<-1> : vector<[8]xi8>
    %5 = vector.multi_reduction <add>, %arg5, %cst_1 [0] : vector<[8]x[8]xi8> to vector<[8]xi8>
    %c9 = arith.constant 9 : index
    %6 = affine.delinearize_index %c9 into (%c9) : index
    return %6 : index
  }
}
