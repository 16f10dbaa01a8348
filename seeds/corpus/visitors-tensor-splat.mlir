// RUN: mlir-opt %s --pass-pipeline='builtin.module(test-ir-visitors)'
module {
  func.func @f0(%arg0: tensor<1xi32>) -> tensor<12x4xindex> {
    %0 = tensor.empty() : tensor<4xf64>
    %1 = linalg.mul ins(%0, %0 : tensor<4xf64>, tensor<4xf64>) outs(%0 : tensor<4xf64>) -> tensor<4xf64>
    %cst = arith.constant 3.000000e+00 : f64
    %2 = linalg.fill ins(%cst : f64) outs(%1 : tensor<4xf64>) -> tensor<4xf64>
    %3 = builtin.unrealized_conversion_cast %2 : tensor<4xf64> to tensor<4xf64>
    %4 = tensor.empty() : tensor<i32>
    %5 = linalg.dot ins(%arg0, %arg0 : tensor<1xi32>, tensor<1xi32>) outs(%4 : tensor<i32>) -> tensor<i32>
    %c-9 = arith.constant -9 : index
    %splat = tensor.splat %c-9 : tensor<4x4xindex>
    %concat = tensor.concat dim(0) %splat, %splat, %splat : (tensor<4x4xindex>, tensor<4x4xindex>, tensor<4x4xindex>) -> tensor<12x4xindex>
    return %concat : tensor<12x4xindex>
  }
}
