// RUN: mlir-opt %s --pass-pipeline='builtin.module(canonicalize)'
module {
  %alloc = memref.alloc() {alignment = 64 : i64} : memref<0x1x0xsi32>
  %c170141183460469231731687303715884105727_i128 = arith.constant 170141183460469231731687303715884105727 : i128
  %0 = arith.sitofp %c170141183460469231731687303715884105727_i128 : i128 to f128
  %alloc_0 = memref.alloc() : memref<8xf128, 3>
  %1 = arith.bitcast %c170141183460469231731687303715884105727_i128 : i128 to f128
  %2 = ub.poison : memref<1xi32, strided<[-1], offset: 64>>
  %intptr = memref.extract_aligned_pointer_as_index %2 : memref<1xi32, strided<[-1], offset: 64>> -> index
  %transpose = memref.transpose %2 (d0) -> (d0) : memref<1xi32, strided<[-1], offset: 64>> to memref<1xi32, strided<[-1], offset: 64>>
  %memspacecast = memref.memory_space_cast %alloc : memref<0x1x0xsi32> to memref<0x1x0xsi32, #gpu.address_space<global>>
  func.func @f9(%arg0: memref<i32>) -> ((i32) -> i32) {
    %3 = memref.alloca_scope  -> ((i32) -> i32) {
      %alloc_1 = memref.alloc() : memref<i32, 3>
      %4 = memref.load %alloc_1[] : memref<i32, 3>
      memref.store %4, %alloc_1[] : memref<i32, 3>
      memref.copy %alloc_1, %arg0 : memref<i32, 3> to memref<i32>
      %5 = ub.poison : (i32) -> i32
      memref.alloca_scope.return %5 : (i32) -> i32
    }
    return %3 : (i32) -> i32
  }
}
