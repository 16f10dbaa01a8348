!scalars = !spirv.ptr<!spirv.struct<(!spirv.rtarray<f32, stride=4> [0])>, StorageBuffer>
!vectors = !spirv.ptr<!spirv.struct<(!spirv.rtarray<vector<4xf32>, stride=16> [0])>, StorageBuffer>
!plain = !spirv.ptr<!spirv.struct<(f32, !spirv.array<4 x vector<3xf32>>)>, Uniform>
!counter = !spirv.ptr<i32, Workgroup>
!matrix = !spirv.matrix<2 x vector<2xf32>>
!sums = !spirv.coopmatrix<8x8xf32, Subgroup, MatrixAcc>
!storage = !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NoSampler, Rgba32f>
#shader = #spirv.target_env<#spirv.vce<v1.3, [Shader, Int64, Int16, Int8, Float16, GroupNonUniformArithmetic, GroupNonUniformShuffle], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>

// FOR: spirv-unify-aliased-resource; spirv-update-vce; convert-spirv-to-llvm
spirv.module Logical GLSL450 attributes {spirv.target_env = #shader} {
  spirv.GlobalVariable @narrow bind(0, 1) {aliased} : !scalars
  spirv.GlobalVariable @wide bind(0, 1) {aliased} : !vectors
  spirv.func @aliased(%i: i32) -> vector<4xf32> "None" {
    %zero = spirv.Constant 0 : i32
    %0 = spirv.mlir.addressof @narrow : !scalars
    %1 = spirv.AccessChain %0[%zero, %i] : !scalars, i32, i32 -> !spirv.ptr<f32, StorageBuffer>
    %2 = spirv.Load "StorageBuffer" %1 : f32
    spirv.Store "StorageBuffer" %1, %2 : f32
    %3 = spirv.mlir.addressof @wide : !vectors
    %4 = spirv.AccessChain %3[%zero, %i] : !vectors, i32, i32 -> !spirv.ptr<vector<4xf32>, StorageBuffer>
    %5 = spirv.Load "StorageBuffer" %4 : vector<4xf32>
    spirv.ReturnValue %5 : vector<4xf32>
  }
}

// FOR: decorate-spirv-composite-type-layout; spirv-rewrite-inserts; spirv-promote-to-replicated-constants; spirv-canonicalize-gl; spirv-webgpu-prepare; inline; spirv-update-vce; canonicalize
spirv.module Logical GLSL450 attributes {spirv.target_env = #shader} {
  spirv.GlobalVariable @uniforms bind(0, 0) : !plain
  spirv.SpecConstant @one = 1 : i32
  spirv.SpecConstantComposite @ones (@one, @one) : vector<2xi32>
  spirv.func @clamped(%x: f32, %low: f32, %high: f32) -> f32 "Inline" {
    %0 = spirv.FOrdLessThan %low, %x : f32
    %1 = spirv.Select %0, %x, %low : i1, f32
    %2 = spirv.FOrdLessThan %1, %high : f32
    %3 = spirv.Select %2, %1, %high : i1, f32
    spirv.ReturnValue %3 : f32
  }
  spirv.func @composites(%k: i32) -> vector<2xf32> "None" {
    %zero = spirv.Constant 0 : i32
    %0 = spirv.mlir.addressof @uniforms : !plain
    %1 = spirv.AccessChain %0[%zero] : !plain, i32 -> !spirv.ptr<f32, Uniform>
    %2 = spirv.Load "Uniform" %1 : f32
    %3 = spirv.FunctionCall @clamped(%2, %2, %2) : (f32, f32, f32) -> f32
    %4 = spirv.Constant dense<1.0> : vector<2xf32>
    %5 = spirv.CompositeInsert %3, %4[0 : i32] : f32 into vector<2xf32>
    %6 = spirv.CompositeInsert %2, %5[1 : i32] : f32 into vector<2xf32>
    %7 = spirv.UMulExtended %k, %k : !spirv.struct<(i32, i32)>
    %8 = spirv.Constant [dense<2> : vector<2xi32>, dense<2> : vector<2xi32>] : !spirv.array<2 x vector<2xi32>>
    spirv.ReturnValue %6 : vector<2xf32>
  }
}

// FOR: spirv-lower-abi-attrs; spirv-lower-abi-attrs spirv-update-vce; spirv-lower-abi-attrs convert-spirv-to-llvm
spirv.module Logical GLSL450 attributes {spirv.target_env = #shader} {
  spirv.func @interface(%x: f32 {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 0), StorageBuffer>}, %m: !scalars {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 1)>}) "None" attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [8, 1, 1]>} {
    %zero = spirv.Constant 0 : i32
    %0 = spirv.AccessChain %m[%zero, %zero] : !scalars, i32, i32 -> !spirv.ptr<f32, StorageBuffer>
    spirv.Store "StorageBuffer" %0, %x : f32
    spirv.Return
  }
}

// FOR: map-memref-spirv-storage-class convert-gpu-to-spirv; map-memref-spirv-storage-class convert-gpu-to-spirv spirv-lower-abi-attrs; convert-gpu-to-llvm-spv; convert-gpu-to-nvvm; convert-gpu-to-rocdl=chipset=gfx942; gpu-eliminate-barriers
module attributes {gpu.container_module, spirv.target_env = #shader} {
  gpu.module @shaders {
    gpu.func @sums(%m: memref<8xi8>, %v: memref<4xvector<4xf32>>) kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [8, 1, 1]>} {
      %i = gpu.thread_id x
      %0 = memref.load %m[%i] : memref<8xi8>
      gpu.barrier
      %1 = memref.load %v[%i] : memref<4xvector<4xf32>>
      %2 = vector.reduction <add>, %1 : vector<4xf32> into f32
      %3 = arith.negf %2 : f32
      scf.for %j = %i to %i step %i {
        memref.store %0, %m[%j] : memref<8xi8>
      }
      gpu.return
    }
  }
}

spirv.module Physical64 OpenCL {
  spirv.func @tight(%p: !counter, %k: i32, %n: i64, %m: !matrix, %f: !spirv.ptr<f32, StorageBuffer>, %image: !storage, %at: vector<2xsi32>, %x: f32) "None" {
    %0 = spirv.AtomicIAdd <Workgroup> <None> %p, %k : !counter
    %1 = spirv.AtomicSMax <Device> <Acquire> %p, %k : !counter
    %2 = spirv.AtomicExchange <Workgroup> <None> %p, %k : !counter
    %3 = spirv.AtomicCompareExchange <Workgroup> <Release> <Acquire> %p, %k, %k : !counter
    %4 = spirv.AtomicIIncrement <Workgroup> <None> %p : !counter
    %5 = spirv.Variable : !spirv.ptr<i32, Function>
    spirv.CopyMemory "Function" %5, "Workgroup" %p : i32
    %6 = spirv.ConvertPtrToU %p : !counter to i64
    %7 = spirv.ConvertUToPtr %n : i64 to !counter
    %8 = spirv.PtrCastToGeneric %p : !counter to !spirv.ptr<i32, Generic>
    %9 = spirv.GenericCastToPtr %8 : !spirv.ptr<i32, Generic> to !counter
    %10 = spirv.PtrAccessChain %p[%n] : !counter, i64 -> !counter
    %11 = spirv.IAddCarry %k, %k : !spirv.struct<(i32, i32)>
    %12 = spirv.ISubBorrow %k, %k : !spirv.struct<(i32, i32)>
    %13 = spirv.SMulExtended %k, %k : !spirv.struct<(i32, i32)>
    %14 = spirv.Transpose %m : !matrix -> !matrix
    %15 = spirv.MatrixTimesMatrix %m, %14 : !matrix, !matrix -> !matrix
    %16 = spirv.KHR.CooperativeMatrixLoad %f, %k, <RowMajor> : !spirv.ptr<f32, StorageBuffer>, i32 -> !sums
    spirv.KHR.CooperativeMatrixStore %f, %16, %k, <RowMajor> : !spirv.ptr<f32, StorageBuffer>, !sums, i32
    %17 = spirv.ImageRead %image, %at : !storage, vector<2xsi32> -> vector<4xf32>
    spirv.ImageWrite %image, %at, %17 : !storage, vector<2xsi32>, vector<4xf32>
    %18 = spirv.GL.FrexpStruct %x : f32 -> !spirv.struct<(f32, i32)>
    spirv.Return
  }
}
