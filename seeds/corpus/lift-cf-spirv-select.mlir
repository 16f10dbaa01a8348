// RUN: mlir-opt %s --pass-pipeline='builtin.module(lift-cf-to-scf)'
module {
  func.func @f0(%arg0: f64, %arg1: i1, %arg2: i1) -> f64 {
    %0 = math.absf %arg0 fastmath<contract> : f64
    %1 = spirv.FDiv %0, %0 : f64
    %2 = arith.truncf %1 : f64 to f32
    %3 = arith.addf %1, %0 : f64
    %cst = arith.constant 3.000000e+00 : f64
    %4 = arith.maxnumf %3, %cst : f64
    %5 = arith.mulf %4, %4 : f64
    %6 = arith.addf %5, %5 : f64
    cf.cond_br %arg1, ^bb2, ^bb2
  ^bb1:  // pred: ^bb2
    %7 = spirv.FOrdLessThan %6, %6 : f64
    %8 = scf.while (%arg3 = %7) : (i1) -> f64 {
      scf.condition(%arg3) %3 : f64
    } do {
    ^bb0(%arg3: f64):
      scf.yield %arg1 : i1
    }
    return %8 : f64
  ^bb2:  // 3 preds: ^bb0, ^bb0, ^bb2
    %9 = spirv.Select %arg1, %arg1, %arg2 : i1, i1
    cf.cond_br %9, ^bb1, ^bb2
  }
}
