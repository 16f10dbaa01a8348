!shared = memref<32x32xf16, #gpu.address_space<workgroup>>
!tile = !xegpu.tensor_desc<8x16xf16>
!barriers = !nvgpu.mbarrier.group<memorySpace = #gpu.address_space<workgroup>>
!map = !nvgpu.tensormap.descriptor<tensor = memref<32x32xf32, 3>, swizzle = none, l2promo = none, oob = zero, interleave = none>
#lanes = #xegpu.layout<lane_layout = [1, 16], lane_data = [1, 1]>
#columns = #xegpu.layout<lane_layout = [16, 1], lane_data = [1, 2]>
#rows = #xegpu.layout<sg_layout = [4, 1], sg_data = [8, 32]>
#groups = #xegpu.layout<sg_layout = [2, 2], sg_data = [16, 16], inst_data = [8, 16]>

module attributes {gpu.container_module} {
  gpu.module @device [#nvvm.target] {
    gpu.func @scale(%m: memref<?xf32>, %x: f32) workgroup(%w: memref<32xf32, #gpu.address_space<workgroup>>) private(%p: memref<1xf32, #gpu.address_space<private>>) kernel attributes {known_block_size = array<i32: 32, 1, 1>, spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [32, 1, 1]>} {
      %i = gpu.thread_id x
      %j = gpu.block_dim y
      memref.store %x, %w[%i] : memref<32xf32, #gpu.address_space<workgroup>>
      gpu.barrier
      %0 = gpu.all_reduce add %x uniform {} : (f32) -> f32
      %1 = gpu.subgroup_reduce mul %0 cluster(size = 4) : (f32) -> f32
      %c = arith.constant 32 : i32
      %2:2 = gpu.shuffle xor %1, %c, %c : f32
      %3 = math.exp %2#0 : f32
      gpu.printf "%f", %3 : f32
      memref.store %3, %m[%j] : memref<?xf32>
      gpu.return
    }
  }
  func.func @host(%n: index, %x: f32, %h: memref<?xf32>) {
    %0 = gpu.wait async
    %m, %1 = gpu.alloc async [%0] (%n) : memref<?xf32>
    %2 = gpu.memcpy async [%1] %m, %h : memref<?xf32>, memref<?xf32>
    %3 = gpu.launch_func async [%2] @device::@scale blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%m : memref<?xf32>, %x : f32)
    gpu.wait [%3]
    gpu.launch_func @device::@scale blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%h : memref<?xf32>, %x : f32)
    return
  }
}

// FOR: gpu-kernel-outlining; gpu-decompose-memrefs
func.func @launch(%n: index, %m: memref<?x?xf32>, %x: f32, %v: vector<32xf32>) {
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n) threads(%tx, %ty, %tz) in (%sx = %n, %sy = %n, %sz = %n) {
    %0 = memref.load %m[%bx, %tx] : memref<?x?xf32>
    %1 = gpu.all_reduce %0 {
    ^bb0(%a: f32, %b: f32):
      %sum = arith.addf %a, %b : f32
      gpu.yield %sum : f32
    } : (f32) -> f32
    %2 = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
    memref.store %1, %m[%by, %ty] : memref<?x?xf32>
    gpu.terminator
  }
  %c1 = arith.constant 1 : index
  scf.parallel (%i, %j) = (%c1, %c1) to (%n, %n) step (%c1, %c1) {
    memref.store %x, %m[%i, %j] : memref<?x?xf32>
  } {mapping = [#gpu.loop_dim_map<processor = block_x, map = (d0) -> (d0), bound = (d0) -> (d0)>, #gpu.loop_dim_map<processor = thread_x, map = (d0) -> (d0), bound = (d0) -> (d0)>]}
  return
}

// FOR: convert-gpu-to-nvvm
gpu.module @matrices {
  gpu.func @multiply(%m: !shared, %i: index, %x: f16, %v: vector<32xf32>) {
    %a = gpu.subgroup_mma_load_matrix %m[%i, %i] {leadDimension = 32 : index} : !shared -> !gpu.mma_matrix<16x16xf16, "AOp">
    %b = gpu.subgroup_mma_load_matrix %m[%i, %i] {leadDimension = 32 : index, transpose} : !shared -> !gpu.mma_matrix<16x16xf16, "BOp">
    %c = gpu.subgroup_mma_constant_matrix %x : !gpu.mma_matrix<16x16xf16, "COp">
    %d = gpu.subgroup_mma_compute %a, %b, %c : !gpu.mma_matrix<16x16xf16, "AOp">, !gpu.mma_matrix<16x16xf16, "BOp"> -> !gpu.mma_matrix<16x16xf16, "COp">
    gpu.subgroup_mma_store_matrix %d, %m[%i, %i] {leadDimension = 32 : index} : !gpu.mma_matrix<16x16xf16, "COp">, !shared
    %0 = gpu.warp_execute_on_lane_0(%i)[32] -> (vector<1xf32>) {
      %1 = arith.negf %v : vector<32xf32>
      gpu.yield %1 : vector<32xf32>
    }
    gpu.return
  }
}

// FOR: convert-nvgpu-to-nvvm
func.func @nvidia(%s: !shared, %g: memref<32x32xf16>, %i: index, %c: vector<2x2xf16>, %f: vector<4x1xf32>, %h: vector<2x1xf32>, %acc: vector<2x2xf32>, %t: memref<32x32xf32, 3>, %u: memref<*xf32>, %p: i1) {
  %shared = memref.alloc() : !shared
  %0 = nvgpu.device_async_copy %g[%i, %i], %shared[%i, %i], 8 : memref<32x32xf16> to !shared
  %1 = nvgpu.device_async_create_group %0
  nvgpu.device_async_wait %1 {numGroups = 1 : i32}
  %a = nvgpu.ldmatrix %shared[%i, %i] {transpose = false, numTiles = 4 : i32} : !shared -> vector<4x2xf16>
  %2 = nvgpu.mma.sync (%a, %c, %c) {mmaShape = [16, 8, 16]} : (vector<4x2xf16>, vector<2x2xf16>, vector<2x2xf16>) -> vector<2x2xf16>
  %3 = nvgpu.mma.sync (%f, %h, %acc) {mmaShape = [16, 8, 8], tf32Enabled} : (vector<4x1xf32>, vector<2x1xf32>, vector<2x2xf32>) -> vector<2x2xf32>
  %b = nvgpu.mbarrier.create -> !barriers
  nvgpu.mbarrier.init %b[%i], %i : !barriers
  %map = nvgpu.tma.create.descriptor %u box[%i, %i] : memref<*xf32> -> !map
  nvgpu.tma.async.load %map[%i, %i], %b[%i] to %t : !map, !barriers -> memref<32x32xf32, 3>
  nvgpu.tma.async.store %t to %map[%i, %i], predicate = %p : memref<32x32xf32, 3> -> !map
  return
}

// FOR: convert-amdgpu-to-rocdl=chipset=gfx942; amdgpu-maskedload-to-load; amdgpu-emulate-atomics=chipset=gfx90a
gpu.module @amd {
  func.func @buffers(%m: memref<64xf32>, %i: i32, %x: f32, %h: vector<4xf16>, %acc: vector<16xf32>, %w: vector<16xf16>, %o: vector<8xf32>, %n: index, %mask: vector<4xi1>, %v: vector<4xf32>) {
    %0 = amdgpu.raw_buffer_load {boundsCheck = true} %m[%i] : memref<64xf32>, i32 -> vector<4xf32>
    amdgpu.raw_buffer_store {boundsCheck = true, indexOffset = 1 : i32} %x -> %m[%i] sgprOffset %i : f32 -> memref<64xf32>, i32
    amdgpu.raw_buffer_atomic_fmax {boundsCheck = true} %x -> %m[%i] : f32 -> memref<64xf32>, i32
    %1 = amdgpu.fat_raw_buffer_cast %m : memref<64xf32> to memref<64xf32, #amdgpu.address_space<fat_raw_buffer>>
    %2 = vector.maskedload %1[%n], %mask, %v : memref<64xf32, #amdgpu.address_space<fat_raw_buffer>>, vector<4xi1>, vector<4xf32> into vector<4xf32>
    %3 = amdgpu.mfma 32x32x8 %h * %h + %acc blgp = none : vector<4xf16>, vector<4xf16>, vector<16xf32>
    %4 = amdgpu.wmma 16x16x16 %w * %w + %o : vector<16xf16>, vector<16xf16>, vector<8xf32>
    %lds = memref.alloc() : memref<64xf32, #gpu.address_space<workgroup>>
    amdgpu.gather_to_lds %m[%n], %lds[%n] : f32, memref<64xf32>, memref<64xf32, #gpu.address_space<workgroup>>
    return
  }
}

// FOR: xegpu-propagate-layout
gpu.module @intel [#xevm.target<chip = "pvc">] {
  gpu.func @tiles(%m: memref<32x32xf16>, %o: memref<32x32xf32>, %i: index, %flat: memref<256xf32>, %offsets: vector<16xindex>, %mask: vector<16xi1>) {
    %a = xegpu.create_nd_tdesc %m : memref<32x32xf16> -> !tile
    %b = xegpu.create_nd_tdesc %m : memref<32x32xf16> -> !xegpu.tensor_desc<16x16xf16>
    %c = xegpu.create_nd_tdesc %o : memref<32x32xf32> -> !xegpu.tensor_desc<8x16xf32, #lanes>
    xegpu.prefetch_nd %a[%i, 0] : !tile
    %0 = xegpu.load_nd %a[0, 0] : !tile -> vector<8x16xf16>
    %1 = xegpu.load_nd %b[%i, %i] : !xegpu.tensor_desc<16x16xf16> -> vector<16x16xf16>
    %2 = xegpu.dpas %0, %1 : vector<8x16xf16>, vector<16x16xf16> -> vector<8x16xf32>
    xegpu.store_nd %2, %c[0, 0] : vector<8x16xf32>, !xegpu.tensor_desc<8x16xf32, #lanes>
    %3 = xegpu.load %flat[%offsets], %mask : memref<256xf32>, vector<16xindex>, vector<16xi1> -> vector<16xf32>
    xegpu.store %3, %flat[%offsets], %mask : vector<16xf32>, memref<256xf32>, vector<16xindex>, vector<16xi1>
    %4 = xegpu.create_tdesc %flat, %offsets : memref<256xf32>, vector<16xindex> -> !xegpu.tensor_desc<16xf32, #xegpu.scatter_tdesc_attr<>>
    %5 = xegpu.update_offset %4, %offsets : !xegpu.tensor_desc<16xf32, #xegpu.scatter_tdesc_attr<>>, vector<16xindex>
    %6 = xegpu.load %5, %mask : !xegpu.tensor_desc<16xf32, #xegpu.scatter_tdesc_attr<>>, vector<16xi1> -> vector<16xf32>
    gpu.return
  }
}

// FOR: xegpu-wg-to-sg-distribute; xegpu-wg-to-sg-distribute xegpu-blocking
gpu.module @intel [#xevm.target<chip = "pvc">] {
  gpu.func @layouts(%m: memref<32x32xf32>, %local: memref<4096xi8, 3>, %v: vector<32xf32>) {
    %a = xegpu.create_nd_tdesc %m : memref<32x32xf32> -> !xegpu.tensor_desc<32x32xf32, #groups>
    %0 = xegpu.load_nd %a[0, 0] {layout = #groups} : !xegpu.tensor_desc<32x32xf32, #groups> -> vector<32x32xf32>
    %1 = math.exp %0 {layout_result_0 = #rows} : vector<32x32xf32>
    %2 = vector.multi_reduction <add>, %1, %v {layout_result_0 = #xegpu.slice<#rows, dims = [1]>} [1] : vector<32x32xf32> to vector<32xf32>
    %3 = vector.broadcast %2 {layout_result_0 = #groups} : vector<32xf32> to vector<32x32xf32>
    %4 = xegpu.convert_layout %0 <{input_layout = #groups, target_layout = #xegpu.layout<sg_layout = [4, 1], sg_data = [8, 32], inst_data = [8, 16]>}> : vector<32x32xf32>
    xegpu.store_nd %4, %a[0, 0] {layout = #groups} : vector<32x32xf32>, !xegpu.tensor_desc<32x32xf32, #groups>
    %5 = xegpu.create_mem_desc %local : memref<4096xi8, 3> -> !xegpu.mem_desc<32x32xf32>
    %6 = xegpu.load_matrix %5[0, 0] {layout = #groups} : !xegpu.mem_desc<32x32xf32> -> vector<32x32xf32>
    xegpu.store_matrix %6, %5[0, 0] {layout = #groups} : vector<32x32xf32>, !xegpu.mem_desc<32x32xf32>
    %7 = arith.constant {layout_result_0 = #groups} dense<1.0> : vector<32x32xf32>
    %8 = vector.transpose %7, [1, 0] {layout_result_0 = #groups} : vector<32x32xf32> to vector<32x32xf32>
    gpu.return
  }
}

module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader, Int8, Int16, Int64, Float16, Float64, GroupNonUniformArithmetic, GroupNonUniformShuffle], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<subgroup_size = 32>>} {
  spirv.module Logical GLSL450 {
    spirv.GlobalVariable @data bind(0, 1) : !spirv.ptr<!spirv.struct<(!spirv.array<4 x f32>, i32)>, StorageBuffer>
    spirv.SpecConstant @size spec_id(1) = 4 : i32
    spirv.func @main(%x: f32 {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 0), StorageBuffer>}) "None" attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [4, 1, 1]>} {
      %0 = spirv.mlir.addressof @data : !spirv.ptr<!spirv.struct<(!spirv.array<4 x f32>, i32)>, StorageBuffer>
      %z = spirv.Constant 0 : i32
      %n = spirv.mlir.referenceof @size : i32
      %1 = spirv.AccessChain %0[%z, %n] : !spirv.ptr<!spirv.struct<(!spirv.array<4 x f32>, i32)>, StorageBuffer>, i32, i32 -> !spirv.ptr<f32, StorageBuffer>
      spirv.Store "StorageBuffer" %1, %x : f32
      spirv.Return
    }
  }
}

// FOR: convert-memref-to-spirv
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Kernel, Addresses, Int64, Vector16], []>, #spirv.resource_limits<>>} {
  func.func @kernel(%m: memref<4xi32, #spirv.storage_class<CrossWorkgroup>>, %i: index) {
    %0 = memref.load %m[%i] : memref<4xi32, #spirv.storage_class<CrossWorkgroup>>
    %1 = memref.atomic_rmw addi %0, %m[%i] : (i32, memref<4xi32, #spirv.storage_class<CrossWorkgroup>>) -> i32
    return
  }
}

// FOR: gpu-launch-sink-index-computations gpu-kernel-outlining; gpu-decompose-memrefs; gpu-eliminate-barriers; gpu-kernel-outlining gpu-async-region; gpu-kernel-outlining convert-gpu-to-nvvm gpu-to-llvm; canonicalize
memref.global @weights : memref<4xf32> = dense<1.0>
func.func @outlined(%m: memref<?x?xf32>, %n: index) {
  %c1 = arith.constant 1 : index
  %size = memref.dim %m, %c1 : memref<?x?xf32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %size, %sy = %c1, %sz = %c1) workgroup(%w: !shared) {
    %table = memref.get_global @weights : memref<4xf32>
    %0 = memref.load %table[%ty] : memref<4xf32>
    gpu.barrier
    %row = memref.subview %m[%bx, 0] [1, %size] [1, 1] : memref<?x?xf32> to memref<?xf32, strided<[1], offset: ?>>
    gpu.barrier
    memref.store %0, %row[%c1] : memref<?xf32, strided<[1], offset: ?>>
    gpu.terminator
  }
  return
}

// FOR: gpu-to-llvm
func.func @sparse_handles(%n: index, %at: memref<?xindex>, %values: memref<?xf32>, %buffer: memref<?xi8>) {
  %0 = gpu.wait async
  %a, %1 = gpu.create_csr async [%0] %n, %n, %n, %at, %at, %values : memref<?xindex>, memref<?xindex>, memref<?xf32>
  %b, %2 = gpu.create_coo async [%1] %n, %n, %n, %at, %at, %values : memref<?xindex>, memref<?xindex>, memref<?xf32>
  %x, %3 = gpu.create_dn_tensor async [%2] %values, %n : index into memref<?xf32>
  %size, %4 = gpu.spmv_buffer_size async [%3] %a, %x, %x into f32
  %5 = gpu.spmv async [%4] %a, %x, %x, %buffer : memref<?xi8> into f32
  %6 = gpu.spmm async [%5] %b, %x, %x, %buffer : memref<?xi8> into f32
  %7 = gpu.sddmm async [%6] %x, %x, %a, %buffer : memref<?xi8> into f32
  %8 = gpu.destroy_sp_mat async [%7] %a
  %9 = gpu.destroy_dn_tensor async [%8] %x
  gpu.wait [%9]
  return
}

// FOR: nvgpu-optimize-shared-memory; convert-nvgpu-to-nvvm
func.func @swizzled(%g: memref<64x64xf16>, %i: index) {
  %s = memref.alloc() : memref<64x64xf16, 3>
  %0 = nvgpu.device_async_copy %g[%i, %i], %s[%i, %i], 8 : memref<64x64xf16> to memref<64x64xf16, 3>
  %1 = nvgpu.ldmatrix %s[%i, %i] {transpose = false, numTiles = 4 : i32} : memref<64x64xf16, 3> -> vector<4x2xf16>
  return
}

// FOR: convert-nvgpu-to-nvvm; convert-nvgpu-to-nvvm convert-nvvm-to-llvm
func.func @warpgroups(%d: !nvgpu.warpgroup.descriptor<tensor = memref<64x64xf16, 3>>, %o: memref<64x64xf32, 3>, %a: vector<4x2xf16>, %c: vector<2x2xf16>, %kept: vector<2xi16>) {
  %0 = nvgpu.warpgroup.mma.init.accumulator -> !nvgpu.warpgroup.accumulator<fragmented = vector<64x64xf32>>
  %1 = nvgpu.warpgroup.mma %d, %d, %0 {transposeB} : !nvgpu.warpgroup.descriptor<tensor = memref<64x64xf16, 3>>, !nvgpu.warpgroup.descriptor<tensor = memref<64x64xf16, 3>>, !nvgpu.warpgroup.accumulator<fragmented = vector<64x64xf32>> -> !nvgpu.warpgroup.accumulator<fragmented = vector<64x64xf32>>
  nvgpu.warpgroup.mma.store %1, %o : !nvgpu.warpgroup.accumulator<fragmented = vector<64x64xf32>> to memref<64x64xf32, 3>
  %2 = nvgpu.mma.sp.sync(%a, %a, %c) metadata(%kept) {mmaShape = [16, 8, 32]} : (vector<4x2xf16>, vector<4x2xf16>, vector<2x2xf16>) -> vector<2x2xf16>
  return
}

// FOR: amdgpu-fold-memrefs-ops; amdgpu-resolve-strided-metadata; amdgpu-emulate-atomics=chipset=gfx803; convert-amdgpu-to-rocdl=chipset=gfx950
func.func @radeon(%m: memref<64xf32>, %lds: memref<32x32xf16, 3>, %words: memref<64xf32, 3>, %n: index, %i: i32, %x: f32, %h: vector<2xf16>, %halves: memref<?xf16>) {
  %part = memref.subview %m[8] [16] [1] : memref<64xf32> to memref<16xf32, strided<[1], offset: 8>>
  amdgpu.gather_to_lds %part[%n], %words[%n] : f32, memref<16xf32, strided<[1], offset: 8>>, memref<64xf32, 3>
  %fat = amdgpu.fat_raw_buffer_cast %part resetOffset : memref<16xf32, strided<[1], offset: 8>> to memref<16xf32, #amdgpu.address_space<fat_raw_buffer>>
  %0:4 = memref.extract_strided_metadata %fat : memref<16xf32, #amdgpu.address_space<fat_raw_buffer>> -> memref<f32, #amdgpu.address_space<fat_raw_buffer>>, index, index, index
  %1 = amdgpu.transpose_load %lds[%n, %n] : memref<32x32xf16, 3> -> vector<4xf16>
  %2 = amdgpu.dpp %x %x row_shl(1 : i32) : f32
  amdgpu.raw_buffer_atomic_fadd %h -> %halves[%i] : vector<2xf16> -> memref<?xf16>, i32
  return
}

// FOR: xegpu-propagate-layout; xegpu-propagate-layout=layout-kind=inst xegpu-blocking; xegpu-propagate-layout xegpu-subgroup-distribute; xegpu-propagate-layout xegpu-subgroup-distribute xegpu-vector-linearize convert-xegpu-to-xevm convert-xevm-to-llvm
gpu.module @intel [#xevm.target<chip = "pvc">] {
  gpu.func @tile_product(%m: memref<32x32xf16>, %o: memref<32x32xf32>, %i: index) {
    %a = xegpu.create_nd_tdesc %m : memref<32x32xf16> -> !tile
    %b = xegpu.create_nd_tdesc %m : memref<32x32xf16> -> !xegpu.tensor_desc<16x16xf16>
    %c = xegpu.create_nd_tdesc %o : memref<32x32xf32> -> !xegpu.tensor_desc<8x16xf32>
    %zero = arith.constant dense<0.0> : vector<8x16xf32>
    %sum = scf.for %k = %i to %i step %i iter_args(%acc = %zero) -> vector<8x16xf32> {
      %0 = xegpu.load_nd %a[%i, %k] : !tile -> vector<8x16xf16>
      %1 = xegpu.load_nd %b[%k, %i] : !xegpu.tensor_desc<16x16xf16> -> vector<16x16xf16>
      %2 = xegpu.dpas %0, %1, %acc : vector<8x16xf16>, vector<16x16xf16>, vector<8x16xf32> -> vector<8x16xf32>
      scf.yield %2 : vector<8x16xf32>
    }
    xegpu.store_nd %sum, %c[%i, %i] : vector<8x16xf32>, !xegpu.tensor_desc<8x16xf32>
    gpu.return
  }
}

// FOR: xegpu-optimize-block-loads
gpu.module @intel [#xevm.target<chip = "pvc">] {
  gpu.func @columns(%m: memref<64x64xf16>, %i: index) -> vector<16x16xf16> {
    %b = xegpu.create_nd_tdesc %m : memref<64x64xf16> -> !xegpu.tensor_desc<16x16xf16, #columns>
    %0 = xegpu.load_nd %b[%i, %i] {layout = #columns} : !xegpu.tensor_desc<16x16xf16, #columns> -> vector<16x16xf16>
    gpu.return %0 : vector<16x16xf16>
  }
}
