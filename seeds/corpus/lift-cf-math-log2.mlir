// RUN: mlir-opt %s --pass-pipeline='builtin.module(lift-cf-to-scf)'
module {
  func.func @f0(%arg0: f64, %arg1: f64, %arg2: f64, %arg3: i32) -> f64 {
    %0 = math.cos %arg0 : f64
    cf.switch %arg3 : i32, [
      default: ^bb2,
      1: ^bb1(%arg1 : f64),
      4: ^bb1(%arg2 : f64)
    ]
  ^bb1(%1: f64):  // 2 preds: ^bb0, ^bb0
    %2 = arith.subf %1, %1 fastmath<nnan,ninf> : f64
    %3 = math.log2 %2 : f64
    %4 = arith.fptosi %arg2 : f64 to i8
    %cst = arith.constant 1.000000e-01 : f64
    %5 = math.copysign %3, %cst : f64
    %false = arith.constant false
    cf.cond_br %false, ^bb2, ^bb2
  ^bb2:  // 3 preds: ^bb0, ^bb1, ^bb1
    %6 = math.log %0 : f64
    %cst_0 = arith.constant -2.500000e+00 : f64
    %7 = arith.maximumf %6, %cst_0 : f64
    return %7 : f64
  }
}
