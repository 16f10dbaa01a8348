// RUN: mlir-opt %s --pass-pipeline='builtin.module(test-ir-visitors)'
module {
  func.func @f0(%arg0: i32, %arg1: tensor<7xi16>, %arg2: i16, %arg3: index) -> tensor<*xi16> {
    %padded = tensor.pad %arg1 nofold low[0] high[1] {
    ^bb0(%arg4: index):
      tensor.yield %arg2 : i16
    } : tensor<7xi16> to tensor<8xi16>
    %cst = arith.constant dense<1> : tensor<1xindex>
    %reshape = tensor.reshape %arg1(%cst) : (tensor<7xi16>, tensor<1xindex>) -> tensor<?xi16>
    %inserted = tensor.insert %arg2 into %padded[%arg3] : tensor<8xi16>
    %cst_0 = arith.constant dense<0> : tensor<3xi16>
    %inserted_slice = tensor.insert_slice %cst_0 into %inserted[2] [3] [1] : tensor<3xi16> into tensor<8xi16>
    %c0 = arith.constant 0 : index
    %extracted = tensor.extract %inserted_slice[%c0] : tensor<8xi16>
    %cast = tensor.cast %inserted : tensor<8xi16> to tensor<*xi16>
    return %cast : tensor<*xi16>
  }
}
