// RUN: mlir-opt %s --pass-pipeline='builtin.module(test-scf-parallel-loop-collapsing{collapsed-indices-0=0})'
module {
  func.func @f0(%arg0: f16) {
    %c2 = arith.constant 2 : index
    %c7 = arith.constant 7 : index
    scf.parallel (%arg1) = (%c2) to (%c7) step (%c2) {
      %3 = tensor.empty(%arg1, %arg1) : tensor<?x?xf16>
      %4 = scf.forall (%arg2) in (%c2) shared_outs(%arg3 = %3) -> (tensor<?x?xf16>) {
        %extracted_slice = tensor.extract_slice %arg3[%arg2, 0] [1, %c2] [1, 1] : tensor<?x?xf16> to tensor<?xf16>
        scf.forall (%arg4) = (5) to (8) step (1) {
        }
        scf.forall.in_parallel {
          tensor.parallel_insert_slice %extracted_slice into %arg3[%arg2, 0] [1, %c2] [1, 1] : tensor<?xf16> into tensor<?x?xf16>
        }
      }
      scf.reduce 
    }
    %false = arith.constant false
    cf.cond_br %false, ^bb1(%arg0, %c7 : f16, index), ^bb1(%arg0, %c2 : f16, index)
  ^bb1(%0: f16, %1: index):  // 3 preds: ^bb0, ^bb0, ^bb2
    %c3 = arith.constant 3 : index
    %c2_i32 = arith.constant 2 : i32
    cf.switch %c2_i32 : i32, [
      default: ^bb2(%c3 : index),
      1: ^bb2(%1 : index)
    ]
  ^bb2(%2: index):  // 2 preds: ^bb1, ^bb1
    cf.br ^bb1(%0, %2 : f16, index)
  }
}
