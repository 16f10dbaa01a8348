// RUN: mlir-opt %s --pass-pipeline='builtin.module(canonicalize)'
module {
  func.func @f0(%arg0: memref<?x?x?xf32>, %arg1: vector<[2]xf32>, %arg2: memref<?x16x5xvector<16xi7>, 1>, %arg3: vector<5xf32>, %arg4: index, %arg5: index) -> (f32, vector<4x8xf32>) {
    %c-1 = arith.constant -1 : index
    %cst = arith.constant dense<0> : vector<[2]xindex>
    %cst_0 = arith.constant dense<false> : vector<[2]xi1>
    %0 = vector.gather %arg0[%c-1, %c-1, %c-1] [%cst], %cst_0, %arg1 : memref<?x?x?xf32>, vector<[2]xindex>, vector<[2]xi1>, vector<[2]xf32> into vector<[2]xf32>
    %cst_1 = arith.constant 3.000000e+00 : f32
    %1 = vector.outerproduct %arg3, %cst_1 : vector<5xf32>, f32
    %c1 = arith.constant 1 : index
    %2 = vector.maskedload %arg0[%arg4, %c-1, %c1], %cst_0, %0 : memref<?x?x?xf32>, vector<[2]xi1>, vector<[2]xf32> into vector<[2]xf32>
    %cst_2 = arith.constant dense<0.000000e+00> : vector<4x8xf32>
    %cst_3 = arith.constant dense<false> : vector<4x8xi1>
    vector.mask %cst_3 { vector.transfer_write %cst_2, %arg0[%c-1, %arg5, %c-1] {in_bounds = [true, false]} : vector<4x8xf32>, memref<?x?x?xf32> } : vector<4x8xi1>
    %3 = vector.transfer_read %arg0[%c-1, %arg5, %c-1], %cst_1 : memref<?x?x?xf32>, vector<4x8xf32>
    %cst_4 = arith.constant 1.000000e-01 : f32
    %4 = spirv.FRem %cst_1, %cst_4 : f32
    return %4, %3 : f32, vector<4x8xf32>
  }
}
