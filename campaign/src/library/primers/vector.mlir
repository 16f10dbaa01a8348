!tile = vector<[4]x[4]xf32>
#a = affine_map<(i, j, k) -> (i, k)>
#b = affine_map<(i, j, k) -> (j, k)>
#c = affine_map<(i, j, k) -> (i, j)>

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
