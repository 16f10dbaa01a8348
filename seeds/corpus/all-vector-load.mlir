// RUN: mlir-opt %s --pass-pipeline='builtin.module(canonicalize)'
module {
  func.func @f0(%arg0: index, %arg1: vector<1xi32>, %arg2: f32) -> f32 {
    %0 = index.cmp ule(%arg0, %arg0)
    %c-1_i32 = arith.constant -1 : i32
    %1 = vector.from_elements %c-1_i32 : vector<1xi32>
    %alloca = memref.alloca() : memref<7xf32>
    %c4 = arith.constant 4 : index
    %2 = vector.load %alloca[%c4] : memref<7xf32>, vector<1xf32>
    %cst = arith.constant 3.40282347E+38 : f32
    %3 = math.powf %arg2, %cst : f32
    return %3 : f32
  }
}
