// RUN: mlir-opt %s --pass-pipeline='builtin.module(canonicalize)'
module {
  func.func @f0(%arg0: i16, %arg1: i16) -> (i16, index) {
    %0:2 = scf.execute_region -> (index, i16) {
      %c23296_i16 = arith.constant 23296 : i16
      %4 = arith.minui %c23296_i16, %arg0 : i16
      %5 = arith.muli %arg0, %4 : i16
      %c1 = arith.constant 1 : index
      scf.yield %c1, %5 : index, i16
    }
    %c0_i16 = arith.constant 0 : i16
    %1 = arith.muli %0#1, %c0_i16 : i16
    %2 = arith.maxui %arg1, %1 : i16
    %c7986_i16 = arith.constant 7986 : i16
    %3 = arith.ceildivui %2, %c7986_i16 : i16
    return %3, %0#0 : i16, index
  }
}
