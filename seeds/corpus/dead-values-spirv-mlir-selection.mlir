// RUN: mlir-opt %s --pass-pipeline='builtin.module(remove-dead-values)'
module {
  func.func @f0(%arg0: f16, %arg1: f16, %arg2: f16, %arg3: i1, %arg4: vector<3xf32>) -> f16 {
    spirv.mlir.selection {
      spirv.BranchConditional %arg3, ^bb1, ^bb2
    ^bb1:  // pred: ^bb0
      %0 = spirv.FOrdEqual %arg2, %arg2 : f16
      spirv.Branch ^bb3
    ^bb2:  // pred: ^bb0
      %1 = spirv.Variable : !spirv.ptr<vector<3xf32>, Function>
      spirv.Store "Function" %1, %arg4 : vector<3xf32>
      %2 = spirv.FDiv %arg1, %arg2 : f16
      spirv.Branch ^bb3
    ^bb3:  // 2 preds: ^bb1, ^bb2
      spirv.mlir.merge
    }
    return %arg0 : f16
  }
  func.func private @f1() {
    return
  }
  func.func @f2(%arg0: i32, %arg1: f16) -> (f16, i32) {
    call @f1() : () -> ()
    call @f1() : () -> ()
    return %arg1, %arg0 : f16, i32
  }
}
