// RUN: mlir-opt %s --pass-pipeline='builtin.module(canonicalize)'
#sparse = #sparse_tensor.encoding<{ map = (d0, d1) -> (d0 : compressed, d1 : dense) }>
module {
  func.func private @f0(%arg0: tensor<5x5xi16, #sparse>, %arg1: !async.token) -> (vector<[1]x[1]xf32>, vector<[8]xindex>) {
    %c32767_i16 = arith.constant 32767 : i16
    %0 = vector.broadcast %c32767_i16 : i16 to vector<4x[8]xi16>
    %c0 = arith.constant 0 : index
    %1 = vector.insert %c32767_i16, %0 [0, %c0] : i16 into vector<4x[8]xi16>
    %alloca = memref.alloca() : memref<0xi1>
    %2 = vector.create_mask %c0 : vector<5xi1>
    vector.maskedstore %alloca[%c0], %2, %2 : memref<0xi1>, vector<5xi1>, vector<5xi1>
    %true = arith.constant true
    memref.store %true, %alloca[%c0] : memref<0xi1>
    %3 = vector.step : vector<[8]xindex>
    %cst = arith.constant dense<false> : vector<i1>
    vector.store %cst, %alloca[%c0] : memref<0xi1>, vector<i1>
    %cst_0 = arith.constant dense<-1.000000e+00> : vector<[1]x[2]xf16>
    %4 = vector.bitcast %cst_0 : vector<[1]x[2]xf16> to vector<[1]x[1]xf32>
    return %4, %3 : vector<[1]x[1]xf32>, vector<[8]xindex>
  }
}
