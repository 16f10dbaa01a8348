// RUN: mlir-opt %s --pass-pipeline='builtin.module(canonicalize)'
module {
  func.func private @f0(i2, f128)
  func.func @f1() {
    %0 = tensor.empty() : tensor<4xvector<3x4xf128>>
    %1 = tensor.empty() : tensor<16x1xindex>
    %gather = tensor.gather %0[%1] gather_dims([0]) : (tensor<4xvector<3x4xf128>>, tensor<16x1xindex>) -> tensor<16x1xvector<3x4xf128>>
    %2 = tensor.empty() : tensor<3x0xsi8>
    %c-9223372036854775807 = arith.constant -9223372036854775807 : index
    %extracted_slice = tensor.extract_slice %2[0, %c-9223372036854775807] [3, 0] [1, 1] : tensor<3x0xsi8> to tensor<3x0xsi8>
    %token, %bodyResults = async.execute -> !async.value<tensor<16x1xvector<3x4xf128>>> {
      %c0 = arith.constant 0 : index
      %extracted_slice_0 = tensor.extract_slice %extracted_slice[%c-9223372036854775807, %c0] [3, 0] [1, 1] : tensor<3x0xsi8> to tensor<3x0xsi8>
      gpu.launch blocks(%arg0, %arg1, %arg2) in (%arg6 = %c0, %arg7 = %c-9223372036854775807, %arg8 = %c0) threads(%arg3, %arg4, %arg5) in (%arg9 = %c-9223372036854775807, %arg10 = %c-9223372036854775807, %arg11 = %c-9223372036854775807) {
        omp.parallel {
          omp.terminator
        }
        gpu.terminator
      }
      %inserted_slice = tensor.insert_slice %2 into %extracted_slice[%c-9223372036854775807, %c0] [3, 0] [1, 1] : tensor<3x0xsi8> into tensor<3x0xsi8>
      async.yield %gather : tensor<16x1xvector<3x4xf128>>
    }
    return
  }
}
