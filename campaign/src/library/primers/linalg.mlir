!v = tensor<4xf32>
!m = tensor<4x4xf32>
!b = tensor<2x4x4xf32>
!image = tensor<1x6x6x2xf32>
!out = tensor<1x4x4x2xf32>
#id = affine_map<(i, j) -> (i, j)>

func.func @products(%s: tensor<f32>, %v: !v, %m: !m, %b: !b, %r: tensor<2x4xf32>, %t: tensor<2x2x4x4xf32>, %any: memref<?x?xf32>, %q: tensor<4x4xi8>, %acc: tensor<4x4xi32>, %z: i32) {
  %0 = linalg.dot ins(%v, %v : !v, !v) outs(%s : tensor<f32>) -> tensor<f32>
  %1 = linalg.matvec ins(%m, %v : !m, !v) outs(%v : !v) -> !v
  %2 = linalg.vecmat ins(%v, %m : !v, !m) outs(%v : !v) -> !v
  %3 = linalg.matmul ins(%m, %m : !m, !m) outs(%m : !m) -> !m
  %4 = linalg.batch_matmul ins(%b, %b : !b, !b) outs(%b : !b) -> !b
  %5 = linalg.batch_reduce_matmul ins(%b, %b : !b, !b) outs(%m : !m) -> !m
  %6 = linalg.batch_matvec ins(%b, %r : !b, tensor<2x4xf32>) outs(%r : tensor<2x4xf32>) -> tensor<2x4xf32>
  %7 = linalg.mmt4d ins(%t, %t : tensor<2x2x4x4xf32>, tensor<2x2x4x4xf32>) outs(%t : tensor<2x2x4x4xf32>) -> tensor<2x2x4x4xf32>
  %8 = linalg.quantized_matmul ins(%q, %q, %z, %z : tensor<4x4xi8>, tensor<4x4xi8>, i32, i32) outs(%acc : tensor<4x4xi32>) -> tensor<4x4xi32>
  %9 = linalg.matmul ins(%q, %q : tensor<4x4xi8>, tensor<4x4xi8>) outs(%acc : tensor<4x4xi32>) -> tensor<4x4xi32>
  linalg.matmul ins(%any, %any : memref<?x?xf32>, memref<?x?xf32>) outs(%any : memref<?x?xf32>)
  return
}

func.func @windows(%x: !image, %o: !out, %w: tensor<3x3x2x2xf32>, %f: tensor<2x3x3x2xf32>, %d: tensor<3x3x2xf32>, %k: tensor<3x3xf32>, %line: memref<?xf32>, %plane: memref<?x?xf32>, %row: tensor<1x6x2xf32>, %rw: tensor<3x2x2xf32>, %ro: tensor<1x4x2xf32>, %dm: tensor<3x3x2x1xf32>, %om: tensor<1x4x4x2x1xf32>) {
  %0 = linalg.conv_2d_nhwc_hwcf {dilations = dense<1> : tensor<2xi64>, strides = dense<1> : tensor<2xi64>} ins(%x, %w : !image, tensor<3x3x2x2xf32>) outs(%o : !out) -> !out
  %1 = linalg.conv_2d_nhwc_fhwc ins(%x, %f : !image, tensor<2x3x3x2xf32>) outs(%o : !out) -> !out
  %2 = linalg.depthwise_conv_2d_nhwc_hwc ins(%x, %d : !image, tensor<3x3x2xf32>) outs(%o : !out) -> !out
  %3 = linalg.pooling_nhwc_max ins(%x, %k : !image, tensor<3x3xf32>) outs(%o : !out) -> !out
  %4 = linalg.pooling_nhwc_sum ins(%x, %k : !image, tensor<3x3xf32>) outs(%o : !out) -> !out
  %5 = linalg.conv_1d_nwc_wcf ins(%row, %rw : tensor<1x6x2xf32>, tensor<3x2x2xf32>) outs(%ro : tensor<1x4x2xf32>) -> tensor<1x4x2xf32>
  %6 = linalg.depthwise_conv_2d_nhwc_hwcm ins(%x, %dm : !image, tensor<3x3x2x1xf32>) outs(%om : tensor<1x4x4x2x1xf32>) -> tensor<1x4x4x2x1xf32>
  linalg.conv_1d ins(%line, %line : memref<?xf32>, memref<?xf32>) outs(%line : memref<?xf32>)
  linalg.conv_2d ins(%plane, %plane : memref<?x?xf32>, memref<?x?xf32>) outs(%plane : memref<?x?xf32>)
  return
}

func.func @pointwise(%m: !m, %v: !v, %c: tensor<4x4xi1>, %x: f32) {
  %0 = linalg.add ins(%m, %m : !m, !m) outs(%m : !m) -> !m
  %1 = linalg.exp ins(%0 : !m) outs(%m : !m) -> !m
  %2 = linalg.div ins(%m, %1 : !m, !m) outs(%m : !m) -> !m
  %3 = linalg.select ins(%c, %m, %m : tensor<4x4xi1>, !m, !m) outs(%m : !m) -> !m
  %4 = linalg.softmax dimension(1) ins(%m : !m) outs(%m : !m) -> !m
  %5 = linalg.fill ins(%x : f32) outs(%m : !m) -> !m
  %6 = linalg.transpose ins(%5 : !m) outs(%m : !m) permutation = [1, 0]
  %7 = linalg.broadcast ins(%v : !v) outs(%m : !m) dimensions = [0]
  %8 = linalg.reduce { arith.addf } ins(%7 : !m) outs(%v : !v) dimensions = [1]
  %9 = linalg.map { arith.mulf } ins(%m, %6 : !m, !m) outs(%m : !m)
  %10 = linalg.copy ins(%5 : !m) outs(%m : !m) -> !m
  return
}

// FOR: canonicalize; one-shot-bufferize; linalg-fold-into-elementwise
func.func @packing(%m: !m, %odd: tensor<5x?xf32>, %t: tensor<2x2x2x2xf32>, %u: tensor<3x?x2xf32>, %x: f32, %v: !v) {
  %0 = linalg.pack %m outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [2, 2] into %t : !m -> tensor<2x2x2x2xf32>
  %1 = linalg.unpack %0 inner_dims_pos = [0, 1] inner_tiles = [2, 2] into %m : tensor<2x2x2x2xf32> -> !m
  %2 = linalg.pack %odd padding_value(%x : f32) inner_dims_pos = [0] inner_tiles = [2] into %u : tensor<5x?xf32> -> tensor<3x?x2xf32>
  %3 = linalg.transpose ins(%m : !m) outs(%m : !m) permutation = [1, 0]
  %4 = linalg.elementwise kind=#linalg.elementwise_kind<exp> ins(%3 : !m) outs(%m : !m) -> !m
  %5 = linalg.elementwise kind=#linalg.elementwise_kind<add> indexing_maps = [#id, affine_map<(i, j) -> (j)>, #id] ins(%m, %v : !m, !v) outs(%m : !m) -> !m
  %6 = linalg.contract indexing_maps = [affine_map<(i, j, k) -> (k, i)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>] ins(%m, %m : !m, !m) outs(%m : !m) -> !m
  return
}

func.func @buffers(%t: !m, %m: memref<4x4xf32>, %other: memref<?xf32>, %c: i1, %n: index) {
  %0 = bufferization.alloc_tensor(%n) : tensor<?xf32>
  %1 = bufferization.alloc_tensor() copy(%t) : !m
  %2 = bufferization.to_tensor %m restrict writable : memref<4x4xf32> to !m
  %3 = bufferization.to_buffer %t : !m to memref<4x4xf32, strided<[?, ?], offset: ?>>
  %4 = bufferization.materialize_in_destination %1 in %2 : (!m, !m) -> !m
  bufferization.materialize_in_destination %t in restrict writable %m : (!m, memref<4x4xf32>) -> ()
  %5 = bufferization.clone %m : memref<4x4xf32> to memref<4x4xf32>
  %6 = bufferization.dealloc (%5, %other : memref<4x4xf32>, memref<?xf32>) if (%c, %c) retain (%m : memref<4x4xf32>)
  return
}

func.func @shapes(%t: tensor<?x?xf32>, %s: !shape.shape, %e: tensor<?xindex>, %n: index) {
  %0 = shape.shape_of %t : tensor<?x?xf32> -> tensor<2xindex>
  %1 = shape.const_shape [2, 3] : tensor<2xindex>
  %2 = shape.cstr_broadcastable %0, %1 : tensor<2xindex>, tensor<2xindex>
  %3 = shape.assuming %2 -> (tensor<?xindex>) {
    %b = shape.broadcast %0, %e : tensor<2xindex>, tensor<?xindex> -> tensor<?xindex>
    shape.assuming_yield %b : tensor<?xindex>
  }
  %4 = shape.reduce(%e, %n) : tensor<?xindex> -> index {
  ^bb0(%i: index, %extent: index, %product: index):
    %p = arith.muli %product, %extent : index
    shape.yield %p : index
  }
  %5 = shape.with_shape %t, %0 : tensor<?x?xf32>, tensor<2xindex>
  %6 = shape.value_of %5 : tensor<?x?xf32>
  %7 = shape.const_shape [1, 0, 4] : !shape.shape
  %8 = shape.const_size 2
  %9 = shape.get_extent %7, %8 : !shape.shape, !shape.size -> !shape.size
  %10:2 = "shape.split_at"(%7, %8) : (!shape.shape, !shape.size) -> (!shape.shape, !shape.shape)
  return
}

shard.grid @grid(shape = 2x2)
func.func @sharded(%m: !m) -> !m {
  %rows = shard.sharding @grid split_axes = [[0]] : !shard.sharding
  %columns = shard.sharding @grid split_axes = [[], [0, 1]] : !shard.sharding
  %halo = shard.sharding @grid split_axes = [[0]] halo_sizes = [1, 1] : !shard.sharding
  %uneven = shard.sharding @grid split_axes = [[0]] sharded_dims_offsets = [0, 1, 4] : !shard.sharding
  %0 = shard.shard %m to %rows : !m
  %1 = shard.shard %0 to %columns annotate_for_users : !m
  %2 = shard.shard %m to %halo : !m
  %3 = shard.shard %2 to %uneven annotate_for_users : !m
  %4 = shard.get_sharding %0 : !m -> !shard.sharding
  %c = arith.constant 1 : index
  %5:2 = shard.shard_shape dims = [4, 4] sharding = %uneven device = [%c, %c] : index, index
  return %1 : !m
}

// FOR: convert-shard-to-mpi; canonicalize
shard.grid @line(shape = 2x?)
func.func @collectives(%m: !m, %b: memref<8x8xf32>, %i: index) {
  %0 = shard.all_gather %m on @line grid_axes = [0] gather_axis = 0 : !m -> tensor<8x4xf32>
  %1 = shard.all_reduce %m on @line grid_axes = [0] reduction = max : !m -> !m
  %2 = shard.all_slice %m on @line grid_axes = [0] slice_axis = 1 : !m -> tensor<4x2xf32>
  %3 = shard.all_to_all %m on @line grid_axes = [0] split_axis = 0 concat_axis = 1 : !m -> tensor<2x8xf32>
  %4 = shard.broadcast %m on @line grid_axes = [0] root = [0] : (!m) -> !m
  %5 = shard.reduce_scatter %m on @line grid_axes = [0] scatter_axis = 0 : !m -> tensor<2x4xf32>
  %6 = shard.shift %m on @line grid_axes = [0] shift_axis = 0 offset = 1 rotate : !m -> !m
  %7:2 = shard.grid_shape @line : index, index
  %8 = shard.process_linear_index on @line : index
  %9:2 = shard.process_multi_index on @line : index, index
  %10:2 = shard.neighbors_linear_indices on @line[%i, %i] split_axes = [0] : index, index
  %11 = shard.update_halo %b on @line split_axes = [[0]] halo_sizes = [1, 2] : memref<8x8xf32>
  return
}
