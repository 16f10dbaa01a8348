// RUN: mlir-opt %s --pass-pipeline='builtin.module(remove-dead-values)'
module {
  %true = arith.constant true
  %c-25942_i16 = arith.constant -25942 : i16
  %0 = arith.select %true, %c-25942_i16, %c-25942_i16 : i16
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c1 = arith.constant 1 : index
  scf.for %arg0 = %c0 to %c4 step %c1 {
    %1 = arith.minsi %arg0, %arg0 : index
    %2 = arith.muli %1, %1 : index
  }
  func.func private @f7() {
    return
  }
  func.func @f8(%arg0: f32) -> i16 {
    call @f7() : () -> ()
    %c1_i16 = arith.constant 1 : i16
    %c-3_i16 = arith.constant -3 : i16
    %1 = arith.ceildivsi %c1_i16, %c-3_i16 : i16
    return %1 : i16
  }
}
