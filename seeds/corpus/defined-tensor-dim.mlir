// RUN: mlir-opt %s --pass-pipeline='builtin.module(canonicalize)'
module {
  func.func private @f0(%arg0: tensor<4xi16>, %arg1: index) -> (index, tensor<4xi16>) {
    %cst = arith.constant dense<10> : tensor<4xi16>
    %c1 = arith.constant 1 : index
    %0 = arith.remui %arg1, %c1 : index
    %dim = tensor.dim %cst, %0 : tensor<4xi16>
    return %dim, %arg0 : index, tensor<4xi16>
  }
  func.func private @f1(%arg0: tensor<4xi16>, %arg1: index) -> (tensor<4xi16>, index) {
    %f = constant @f0 : (tensor<4xi16>, index) -> (index, tensor<4xi16>)
    %0:2 = call_indirect %f(%arg0, %arg1) : (tensor<4xi16>, index) -> (index, tensor<4xi16>)
    return %0#1, %0#0 : tensor<4xi16>, index
  }
  func.func private @f2(%arg0: i16) -> i16 {
    return %arg0 : i16
  }
  func.func @f3(%arg0: i16, %arg1: i16, %arg2: i1, %arg3: i16) -> (i16, i16) {
    %0 = arith.select %arg2, %arg3, %arg1 : i16
    %c7_i16 = arith.constant 7 : i16
    %1 = arith.andi %c7_i16, %c7_i16 : i16
    %2 = arith.shrui %0, %1 : i16
    return %2, %arg0 : i16, i16
  }
}
