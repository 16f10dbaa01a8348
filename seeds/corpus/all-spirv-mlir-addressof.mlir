// RUN: mlir-opt %s --pass-pipeline='builtin.module(canonicalize)'
module {
  spirv.module Physical64 OpenCL {
    spirv.func @f0(%arg0: i64, %arg1: i1, %arg2: vector<3xf32>) -> i1 "Inline" attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [8, 1, 1]>} {
      %false = spirv.Constant false
      %0 = spirv.LogicalAnd %arg1, %false : i1
      %g1_addr = spirv.mlir.addressof @g1 : !spirv.ptr<vector<3xf32>, StorageBuffer>
      spirv.Store "StorageBuffer" %g1_addr, %arg2 : vector<3xf32>
      %1 = spirv.LogicalAnd %0, %false : i1
      spirv.ReturnValue %1 : i1
    }
    spirv.GlobalVariable @g1 bind(1, 1) {aliased} : !spirv.ptr<vector<3xf32>, StorageBuffer>
  }
  func.func @f1(%arg0: vector<2x2x2xf32>, %arg1: !llvm.ptr, %arg2: !llvm.array<0 x i32>) -> vector<4xi1> {
    %0 = vector.constant_mask [1] : vector<4xi1>
    llvm.store %arg2, %arg1 : !llvm.array<0 x i32>, !llvm.ptr
    return %0 : vector<4xi1>
  }
}
