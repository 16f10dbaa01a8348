// RUN: mlir-opt %s --pass-pipeline='builtin.module(lift-cf-to-scf)'
module {
  func.func @f0(%arg0: i1) {
    %c-5_i8 = arith.constant -5 : i8
    %0 = arith.cmpi uge, %c-5_i8, %c-5_i8 : i8
    cf.cond_br %0, ^bb1, ^bb1
  ^bb1:  // 2 preds: ^bb0, ^bb0
    %1 = index.sizeof
    %2 = index.mul %1, %1
    %3 = index.castu %c-5_i8 : i8 to index
    %true = index.bool.constant true
    %4 = index.shru %1, %3
    %c4096 = arith.constant 4096 : index
    %5 = index.floordivs %c4096, %2
    %6 = index.add %5, %4
    %false = arith.constant false
    %7 = index.casts %false : i1 to index
    %idx5 = index.constant 5
    return
  }
}
