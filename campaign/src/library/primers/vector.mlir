!tile = vector<[4]x[4]xf32>
#a = affine_map<(i, j, k) -> (i, k)>
#b = affine_map<(i, j, k) -> (j, k)>
#c = affine_map<(i, j, k) -> (i, j)>

// FOR: arm-sme-vector-legalization; convert-vector-to-arm-sme; arm-sme-outer-product-fusion; convert-arm-sme-to-scf; arm-sve-legalize-vector-storage; convert-vector-to-llvm=enable-arm-sve
func.func @scalable(%m: memref<?x?xf32>, %i: index, %x: f32, %v: vector<[4]xf32>, %h: vector<[4]xf16>, %w: vector<[8]xf32>, %p: vector<[4]xi1>) attributes {arm_locally_streaming} {
  %mask = vector.create_mask %i, %i : vector<[4]x[4]xi1>
  %0 = vector.transfer_read %m[%i, %i], %x, %mask {in_bounds = [true, true]} : memref<?x?xf32>, !tile
  %1 = vector.outerproduct %v, %v, %0 : vector<[4]xf32>, vector<[4]xf32>
  %2 = vector.transpose %1, [1, 0] : !tile to !tile
  vector.transfer_write %2, %m[%i, %i] {in_bounds = [true, true]} : !tile, memref<?x?xf32>
  %3 = vector.outerproduct %w, %w : vector<[8]xf32>, vector<[8]xf32>
  vector.transfer_write %3, %m[%i, %i] {in_bounds = [true, true]} : vector<[8]x[8]xf32>, memref<?x?xf32>
  %4 = vector.mask %mask { vector.outerproduct %v, %v : vector<[4]xf32>, vector<[4]xf32> } : vector<[4]x[4]xi1> -> !tile
  %5 = vector.extract %4[%i] : vector<[4]xf32> from !tile
  %6 = vector.scalable.insert %v, %w[4] : vector<[4]xf32> into vector<[8]xf32>
  %7 = arm_sme.tile_load %m[%i, %i], %x, %mask layout<vertical> : memref<?x?xf32>, !tile
  %wide = arith.extf %h : vector<[4]xf16> to vector<[4]xf32>
  %8 = arm_sme.outerproduct %wide, %wide acc(%7) : vector<[4]xf32>, vector<[4]xf32>
  %9 = arm_sme.outerproduct %wide, %wide acc(%8) masks(%p, %p) : vector<[4]xf32>, vector<[4]xf32>
  arm_sme.tile_store %9, %m[%i, %i] : memref<?x?xf32>, !tile
  %10 = arm_sme.load_tile_slice %m[%i, %i], %p, %9, %i : memref<?x?xf32>, vector<[4]xi1>, !tile
  arm_sme.store_tile_slice %10, %i, %p, %m[%i, %i] : memref<?x?xf32>, vector<[4]xi1>, !tile
  %masks = memref.alloca() : memref<vector<[4]xi1>>
  memref.store %p, %masks[] : memref<vector<[4]xi1>>
  return
}

func.func @contractions(%m: memref<16x16xf16>, %i: index, %x: f16, %l: vector<2x8xi8>, %acc: vector<2x2xi32>, %mask: vector<2x2x8xi1>) {
  %a = vector.transfer_read %m[%i, %i], %x {in_bounds = [true, true]} : memref<16x16xf16>, vector<16x16xf16>
  %b = vector.transfer_read %m[%i, %i], %x {in_bounds = [true, true], permutation_map = affine_map<(i, j) -> (j, i)>} : memref<16x16xf16>, vector<16x16xf16>
  %0 = vector.contract {indexing_maps = [#a, #b, #c], iterator_types = ["parallel", "parallel", "reduction"]} %a, %b, %a : vector<16x16xf16>, vector<16x16xf16> into vector<16x16xf16>
  vector.transfer_write %0, %m[%i, %i] {in_bounds = [true, true]} : vector<16x16xf16>, memref<16x16xf16>
  %wide = arith.extsi %l : vector<2x8xi8> to vector<2x8xi32>
  %1 = vector.contract {indexing_maps = [#a, #b, #c], iterator_types = ["parallel", "parallel", "reduction"]} %wide, %wide, %acc : vector<2x8xi32>, vector<2x8xi32> into vector<2x2xi32>
  %2 = vector.mask %mask { vector.contract {indexing_maps = [#a, #b, #c], iterator_types = ["parallel", "parallel", "reduction"]} %l, %l, %acc : vector<2x8xi8>, vector<2x8xi8> into vector<2x2xi32> } : vector<2x2x8xi1> -> vector<2x2xi32>
  return
}

func.func @tiles(%m: memref<?x?xbf16>, %o: memref<16x16xf32>, %i: index) {
  %a = amx.tile_load %m[%i, %i] : memref<?x?xbf16> into !amx.tile<16x32xbf16>
  %z = amx.tile_zero : !amx.tile<16x16xf32>
  %0 = amx.tile_mulf %a, %a, %z : !amx.tile<16x32xbf16>, !amx.tile<16x32xbf16>, !amx.tile<16x16xf32>
  amx.tile_store %o[%i, %i], %0 : memref<16x16xf32>, !amx.tile<16x16xf32>
  return
}

// FOR: convert-vector-to-scf; convert-vector-to-scf=full-unroll; convert-vector-to-scf=target-rank=0; convert-vector-to-llvm; lower-vector-mask; lower-vector-mask one-shot-bufferize
func.func @transfers(%m: memref<?x?x?xf32>, %t: tensor<?x?xf32>, %i: index, %x: f32) {
  %mask = vector.create_mask %i, %i : vector<2x4xi1>
  %0 = vector.transfer_read %m[%i, %i, %i], %x {in_bounds = [false, true, false], permutation_map = affine_map<(i, j, k) -> (k, 0, i)>} : memref<?x?x?xf32>, vector<2x3x4xf32>
  %1 = vector.transfer_read %m[%i, %i, %i], %x, %mask : memref<?x?x?xf32>, vector<2x4xf32>
  %2 = vector.mask %mask { vector.transfer_write %1, %t[%i, %i] : vector<2x4xf32>, tensor<?x?xf32> } : vector<2x4xi1> -> tensor<?x?xf32>
  %3 = vector.transfer_read %2[%i, %i], %x : tensor<?x?xf32>, vector<2x4xf32>
  vector.transfer_write %3, %m[%i, %i, %i] : vector<2x4xf32>, memref<?x?x?xf32>
  return
}

// FOR: canonicalize; convert-vector-to-llvm; convert-vector-to-spirv; lower-vector-to-from-elements-to-shuffle-tree; lower-vector-multi-reduction; lower-vector-multi-reduction=lowering-strategy=inner-reduction
func.func @lanes(%v: vector<4xf32>, %x: f32, %i: index) {
  %0:4 = vector.to_elements %v : vector<4xf32>
  %1 = vector.from_elements %0#3, %0#0, %0#1, %0#0 : vector<4xf32>
  %2 = vector.broadcast %1 : vector<4xf32> to vector<2x1x4xf32>
  %3 = vector.transpose %2, [1, 2, 0] : vector<2x1x4xf32> to vector<1x4x2xf32>
  %4 = vector.shape_cast %3 : vector<1x4x2xf32> to vector<2x4xf32>
  %5 = vector.insert %v, %4[1] : vector<4xf32> into vector<2x4xf32>
  %6 = vector.extract_strided_slice %5 {offsets = [0, 1], sizes = [2, 2], strides = [1, 1]} : vector<2x4xf32> to vector<2x2xf32>
  %7 = vector.extract %6[1, %i] : f32 from vector<2x2xf32>
  %8 = vector.multi_reduction <maximumf>, %5, %v [0] : vector<2x4xf32> to vector<4xf32>
  return
}

// FOR: canonicalize; int-range-optimizations; convert-vector-to-llvm; sccp
func.func @folds(%m: memref<8xi32>, %i: index) {
  %k = arith.constant dense<[[1, 2], [3, 4]]> : vector<2x2xi32>
  %c1 = arith.constant 1 : index
  %0 = vector.extract %k[%c1] : vector<2xi32> from vector<2x2xi32>
  %1 = vector.insert_strided_slice %0, %k {offsets = [0, 0], strides = [1]} : vector<2xi32> into vector<2x2xi32>
  %2 = vector.shuffle %1, %k [3, 0] : vector<2x2xi32>, vector<2x2xi32>
  %3 = vector.bitcast %2 : vector<2x2xi32> to vector<2x4xi16>
  %steps = vector.step : vector<2xindex>
  %limit = arith.constant dense<1> : vector<2xindex>
  %4 = arith.cmpi ult, %steps, %limit : vector<2xindex>
  %masks = vector.create_mask %c1, %i : vector<2x2xi1>
  %5 = vector.extract %masks[0] : vector<2xi1> from vector<2x2xi1>
  %6 = vector.gather %m[%i] [%steps], %5, %0 : memref<8xi32>, vector<2xindex>, vector<2xi1>, vector<2xi32> into vector<2xi32>
  return
}

// FOR: convert-vector-to-amx; convert-vector-to-amx convert-to-llvm
func.func @packed(%a: vector<4x8x2xbf16>, %b: vector<8x16x2xbf16>, %c: vector<4x16xf32>) {
  %0 = vector.contract {indexing_maps = [affine_map<(i, j, k, v) -> (i, k, v)>, affine_map<(i, j, k, v) -> (k, j, v)>, affine_map<(i, j, k, v) -> (i, j)>], iterator_types = ["parallel", "parallel", "reduction", "reduction"]} %a, %b, %c : vector<4x8x2xbf16>, vector<8x16x2xbf16> into vector<4x16xf32>
  return
}

// FOR: convert-vector-to-gpu; convert-vector-to-gpu=use-nvgpu; convert-vector-to-xegpu
func.func @accumulates(%m: memref<16x16xf16, #gpu.address_space<workgroup>>, %o: memref<16x8xf16>, %i: index, %x: f16) {
  %zero = arith.constant dense<0.0> : vector<16x8xf16>
  %0 = scf.for %k = %i to %i step %i iter_args(%sum = %zero) -> vector<16x8xf16> {
    %a = vector.transfer_read %m[%i, %k], %x {in_bounds = [true, true]} : memref<16x16xf16, #gpu.address_space<workgroup>>, vector<16x16xf16>
    %b = vector.transfer_read %m[%k, %i], %x {in_bounds = [true, true]} : memref<16x16xf16, #gpu.address_space<workgroup>>, vector<8x16xf16>
    %1 = vector.contract {indexing_maps = [#a, #b, #c], iterator_types = ["parallel", "parallel", "reduction"]} %a, %b, %sum : vector<16x16xf16>, vector<8x16xf16> into vector<16x8xf16>
    scf.yield %1 : vector<16x8xf16>
  }
  vector.transfer_write %0, %o[%i, %i] {in_bounds = [true, true]} : vector<16x8xf16>, memref<16x8xf16>
  return
}

// FOR: convert-arith-to-arm-sme convert-vector-to-arm-sme; convert-arith-to-arm-sme convert-vector-to-arm-sme convert-arm-sme-to-scf convert-scf-to-cf convert-arm-sme-to-llvm; arm-sme-vector-legalization; enable-arm-streaming
func.func @tile_loop(%m: memref<?x?xf32>, %i: index, %v: vector<[4]xf32>) {
  %zero = arith.constant dense<0.0> : !tile
  %0 = scf.for %k = %i to %i step %i iter_args(%sum = %zero) -> !tile {
    %1 = vector.outerproduct %v, %v, %sum : vector<[4]xf32>, vector<[4]xf32>
    scf.yield %1 : !tile
  }
  vector.store %0, %m[%i, %i] : memref<?x?xf32>, !tile
  return
}

// FOR: "convert-vector-to-llvm=enable-arm-neon enable-arm-i8mm"; convert-vector-to-llvm=vector-contract-lowering=outerproduct; convert-vector-to-llvm=vector-contract-lowering=parallelarith
func.func @bytes(%l: vector<4x8xi8>, %r: vector<2x8xi8>, %acc: vector<4x2xi32>) {
  %a = arith.extsi %l : vector<4x8xi8> to vector<4x8xi32>
  %b = arith.extui %r : vector<2x8xi8> to vector<2x8xi32>
  %0 = vector.contract {indexing_maps = [#a, #b, #c], iterator_types = ["parallel", "parallel", "reduction"]} %a, %b, %acc : vector<4x8xi32>, vector<2x8xi32> into vector<4x2xi32>
  return
}

// FOR: arm-sme-outer-product-fusion; arm-sme-outer-product-fusion convert-arm-sme-to-llvm
func.func @widening(%h: vector<[4]xf16>, %g: vector<[4]xf16>) {
  %a = arith.extf %h : vector<[4]xf16> to vector<[4]xf32>
  %b = arith.extf %g : vector<[4]xf16> to vector<[4]xf32>
  %0 = arm_sme.outerproduct %a, %b : vector<[4]xf32>, vector<[4]xf32>
  %1 = arm_sme.outerproduct %b, %a acc(%0) : vector<[4]xf32>, vector<[4]xf32>
  return
}
