// RUN: mlir-opt %s --pass-pipeline='builtin.module(canonicalize)'
module {
  func.func @f0(%arg0: i64, %arg1: i8, %arg2: tensor<i8>, %arg3: tensor<4xi64>) -> (tensor<4xi64>, tensor<5x5xi64>, tensor<i64>, tensor<4xi64>) {
    %inserted_slice = tensor.insert_slice %arg2 into %arg2[] [] [] : tensor<i8> into tensor<i8>
    %0:2 = affine.for %arg4 = 2 to 7 iter_args(%arg5 = %arg0, %arg6 = %arg3) -> (i64, tensor<4xi64>) {
      %c127_i8 = arith.constant 127 : i8
      %c1_i8 = arith.constant 1 : i8
      %1 = arith.maxsi %c127_i8, %c1_i8 : i8
      %2 = arith.remui %arg1, %1 : i8
      %3 = arith.xori %arg5, %arg0 : i64
      affine.yield %3, %arg6 : i64, tensor<4xi64>
    }
    %extracted_slice = tensor.extract_slice %arg3[0] [1] [1] : tensor<4xi64> to tensor<i64>
    %cst = arith.constant dense<1> : tensor<25xi64>
    %expanded = tensor.expand_shape %cst [[0, 1]] output_shape [5, 5] : tensor<25xi64> into tensor<5x5xi64>
    %cst_0 = arith.constant dense<2047> : tensor<i64>
    %inserted_slice_1 = tensor.insert_slice %cst_0 into %arg3[0] [1] [1] : tensor<i64> into tensor<4xi64>
    affine.for %arg4 = 1 to 8 step 4 {
    }
    return %inserted_slice_1, %expanded, %extracted_slice, %0#1 : tensor<4xi64>, tensor<5x5xi64>, tensor<i64>, tensor<4xi64>
  }
}
