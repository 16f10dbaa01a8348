!m = tensor<4x8xf32>
!d1 = tensor<?xf32>
!d2 = tensor<?x?xf32>
!d3 = tensor<?x?x?xf32>
!d4 = tensor<?x?x?x?xf32>
!d5 = tensor<?x?x?x?x?xf32>
!d6 = tensor<?x?x?x?x?x?xf32>
!q4 = tensor<?x?x?x?xi32>
!q5 = tensor<?x?x?x?x?xi32>
#id = affine_map<(i, j) -> (i, j)>
#pointwise = {indexing_maps = [#id, #id], iterator_types = ["parallel", "parallel"]}

// FOR: linalg-fuse-elementwise-ops; linalg-fold-unit-extent-dims; linalg-fold-unit-extent-dims=use-rank-reducing-slices; linalg-specialize-generic-ops; linalg-inline-scalar-operands; one-shot-bufferize convert-linalg-to-affine-loops affine-loop-fusion; one-shot-bufferize convert-linalg-to-parallel-loops
func.func @fusable(%t: tensor<1x8xf32>, %s: tensor<f32>, %v: tensor<1xf32>) {
  %e = tensor.empty() : tensor<1x8xf32>
  %0 = linalg.generic #pointwise ins(%t : tensor<1x8xf32>) outs(%e : tensor<1x8xf32>) {
  ^bb0(%a: f32, %o: f32):
    %r = math.exp %a : f32
    linalg.yield %r : f32
  } -> tensor<1x8xf32>
  %1 = linalg.generic {indexing_maps = [#id, affine_map<(i, j) -> ()>, affine_map<(i, j) -> (i)>], iterator_types = ["parallel", "reduction"]} ins(%0, %s : tensor<1x8xf32>, tensor<f32>) outs(%v : tensor<1xf32>) {
  ^bb0(%a: f32, %b: f32, %o: f32):
    %j = linalg.index 1 : index
    %x = tensor.extract %t[%j, %j] : tensor<1x8xf32>
    %p = arith.mulf %a, %b : f32
    %q = arith.addf %p, %x : f32
    %r = arith.addf %q, %o : f32
    linalg.yield %r : f32
  } -> tensor<1xf32>
  return
}

// FOR: linalg-fuse-elementwise-ops; canonicalize; resolve-shaped-type-result-dims; one-shot-bufferize
func.func @reshaped(%t: tensor<?x2x4xf32>, %o: tensor<?x8xf32>, %n: index) {
  %0 = tensor.collapse_shape %t [[0], [1, 2]] : tensor<?x2x4xf32> into tensor<?x8xf32>
  %1 = linalg.generic #pointwise ins(%0 : tensor<?x8xf32>) outs(%o : tensor<?x8xf32>) {
  ^bb0(%a: f32, %b: f32):
    %r = arith.negf %a : f32
    linalg.yield %r : f32
  } -> tensor<?x8xf32>
  %2 = tensor.expand_shape %1 [[0, 1], [2]] output_shape [%n, 2, 8] : tensor<?x8xf32> into tensor<?x2x8xf32>
  %c0 = arith.constant 0 : index
  %3 = tensor.dim %1, %c0 : tensor<?x8xf32>
  return
}

// FOR: linalg-fuse-elementwise-ops; linalg-generalize-named-ops linalg-fuse-elementwise-ops; linalg-generalize-named-ops linalg-specialize-generic-ops; linalg-morph-ops=named-to-category linalg-fold-into-elementwise; linalg-block-pack-matmul=block-factors=2,2,2 canonicalize; eliminate-empty-tensors
func.func @layer(%a: !m, %w: tensor<8x4xf32>, %bias: tensor<4xf32>, %into: tensor<8x8xf32>) {
  %zero = arith.constant 0.0 : f32
  %ones = arith.constant dense<1.0> : tensor<4x4xf32>
  %e = tensor.empty() : tensor<4x4xf32>
  %0 = linalg.fill ins(%zero : f32) outs(%e : tensor<4x4xf32>) -> tensor<4x4xf32>
  %1 = linalg.matmul ins(%a, %w : !m, tensor<8x4xf32>) outs(%0 : tensor<4x4xf32>) -> tensor<4x4xf32>
  %2 = linalg.broadcast ins(%bias : tensor<4xf32>) outs(%e : tensor<4x4xf32>) dimensions = [0]
  %3 = linalg.transpose ins(%ones : tensor<4x4xf32>) outs(%e : tensor<4x4xf32>) permutation = [1, 0]
  %4 = linalg.add ins(%1, %2 : tensor<4x4xf32>, tensor<4x4xf32>) outs(%e : tensor<4x4xf32>) -> tensor<4x4xf32>
  %5 = linalg.max ins(%4, %3 : tensor<4x4xf32>, tensor<4x4xf32>) outs(%e : tensor<4x4xf32>) -> tensor<4x4xf32>
  %6 = tensor.insert_slice %5 into %into[0, 4] [4, 4] [1, 1] : tensor<4x4xf32> into tensor<8x8xf32>
  return
}

// FOR: convert-elementwise-to-linalg linalg-detensorize; convert-elementwise-to-linalg linalg-detensorize=aggressive-mode
func.func @boxed(%start: tensor<i32>, %end: tensor<i32>) -> tensor<i32> {
  cf.br ^test(%start : tensor<i32>)
^test(%i: tensor<i32>):
  %less = arith.cmpi slt, %i, %end : tensor<i32>
  %c = tensor.extract %less[] : tensor<i1>
  %next = arith.addi %i, %i : tensor<i32>
  cf.cond_br %c, ^test(%next : tensor<i32>), ^done
^done:
  return %i : tensor<i32>
}

// FOR: reify-result-shapes; canonicalize; convert-tensor-to-linalg; linalg-fold-unit-extent-dims; fold-tensor-subset-ops; one-shot-bufferize; generate-runtime-verification
func.func @borders(%t: tensor<2x4xf32>, %d: !d2, %x: f32, %n: index) {
  %c2 = arith.constant 2 : index
  %0 = tensor.pad %t low[0, %c2] high[0, 1] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : f32
  } : tensor<2x4xf32> to tensor<2x?xf32>
  %1 = tensor.concat dim(0) %0, %d : (tensor<2x?xf32>, !d2) -> !d2
  %2 = tensor.extract_slice %1[%n, 0] [2, %n] [1, 2] : !d2 to tensor<2x?xf32>
  %3 = tensor.extract_slice %2[1, 0] [1, %c2] [1, 1] : tensor<2x?xf32> to !d1
  %4 = tensor.insert_slice %3 into %2[0, 0] [1, %c2] [1, 1] : !d1 into tensor<2x?xf32>
  %5 = tensor.insert_slice %4 into %d[0, 0] [2, %n] [1, 1] : tensor<2x?xf32> into !d2
  return
}

// FOR: outline-shape-computation; shape-to-shape-lowering convert-shape-to-std; remove-shape-constraints canonicalize; convert-shape-constraints
func.func @extents(%a: !d2, %b: !d1) {
  %0 = shape.shape_of %a : !d2 -> tensor<2xindex>
  %1 = shape.shape_of %b : !d1 -> tensor<1xindex>
  %2 = shape.broadcast %0, %1 : tensor<2xindex>, tensor<1xindex> -> tensor<2xindex>
  %w = shape.cstr_broadcastable %0, %1 : tensor<2xindex>, tensor<1xindex>
  %3 = shape.assuming %w -> !d2 {
    %r = math.absf %a : !d2
    shape.assuming_yield %r : !d2
  }
  %4 = shape.with_shape %3, %2 : !d2, tensor<2xindex>
  %5 = shape.value_of %4 : !d2
  %6 = shape.num_elements %2 : tensor<2xindex> -> index
  return
}

// FOR: sharding-propagation; sharding-propagation shard-partition; sharding-propagation shard-partition convert-shard-to-mpi
shard.grid @devices(shape = 2)
func.func @propagated(%a: !m, %b: tensor<8x4xf32>, %o: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %columns = shard.sharding @devices split_axes = [[], [0]] : !shard.sharding
  %0 = shard.shard %a to %columns : !m
  %1 = tosa.tanh %0 : (!m) -> !m
  %2 = linalg.matmul ins(%1, %b : !m, tensor<8x4xf32>) outs(%o : tensor<4x4xf32>) -> tensor<4x4xf32>
  return %2 : tensor<4x4xf32>
}

// FOR: shard-partition; shard-partition canonicalize convert-shard-to-mpi
shard.grid @pair(shape = 2x2)
func.func @resharded(%a: !m) -> !m {
  %rows = shard.sharding @pair split_axes = [[0]] : !shard.sharding
  %columns = shard.sharding @pair split_axes = [[], [0]] : !shard.sharding
  %whole = shard.sharding @pair split_axes = [[]] : !shard.sharding
  %0 = shard.shard %a to %rows : !m
  %1 = shard.shard %0 to %columns annotate_for_users : !m
  %2 = tosa.abs %1 : (!m) -> !m
  %3 = shard.shard %2 to %columns : !m
  %4 = shard.shard %3 to %whole annotate_for_users : !m
  return %4 : !m
}

shard.grid @ring(shape = 2)
func.func @rooted(%a: !m) {
  %0 = shard.gather %a on @ring grid_axes = [0] gather_axis = 0 root = [0] : (!m) -> tensor<8x8xf32>
  %1 = shard.scatter %a on @ring grid_axes = [0] scatter_axis = 0 root = [0] : (!m) -> tensor<2x8xf32>
  %2 = shard.reduce %a on @ring grid_axes = [0] root = [1] : (!m) -> !m
  %3 = shard.send %a on @ring grid_axes = [0] destination = [1] : (!m) -> !m
  %4 = shard.recv %a on @ring grid_axes = [0] source = [0] : (!m) -> !m
  return
}

// FOR: normalize-quant-types; lower-quant-ops; strip-func-quant-types
func.func @blocks(%t: tensor<2x2xf32>, %q: tensor<2x2x!quant.uniform<i8:f32:{0:1}, {{0.5:1}, {2.0:3}}>>) {
  %0 = quant.qcast %t : tensor<2x2xf32> to tensor<2x2x!quant.uniform<i8:f32:{0:2}, {{0.25:1}}>>
  %1 = quant.dcast %q : tensor<2x2x!quant.uniform<i8:f32:{0:1}, {{0.5:1}, {2.0:3}}>> to tensor<2x2xf32>
  return
}

func.func @winograd(%f: tensor<2x3x3x5xf32>, %tf: tensor<6x6x5x2xf32>, %x: tensor<2x6x6x5xf32>, %tx: tensor<6x6x1x1x2x5xf32>, %o: tensor<2x4x4x5xf32>) {
  %0 = linalg.winograd_filter_transform fmr(F_4_3) ins(%f : tensor<2x3x3x5xf32>) outs(%tf : tensor<6x6x5x2xf32>) -> tensor<6x6x5x2xf32>
  %1 = linalg.winograd_input_transform fmr(F_4_3) ins(%x : tensor<2x6x6x5xf32>) outs(%tx : tensor<6x6x1x1x2x5xf32>) -> tensor<6x6x1x1x2x5xf32>
  %2 = linalg.winograd_output_transform fmr(F_4_3) ins(%1 : tensor<6x6x1x1x2x5xf32>) outs(%o : tensor<2x4x4x5xf32>) -> tensor<2x4x4x5xf32>
  return
}

func.func @arithmetic(%d2: !d2) {
  %0 = linalg.abs ins(%d2 : !d2) outs(%d2 : !d2) -> !d2
  %1 = linalg.ceil ins(%d2 : !d2) outs(%d2 : !d2) -> !d2
  %2 = linalg.erf ins(%d2 : !d2) outs(%d2 : !d2) -> !d2
  %3 = linalg.floor ins(%d2 : !d2) outs(%d2 : !d2) -> !d2
  %4 = linalg.log ins(%d2 : !d2) outs(%d2 : !d2) -> !d2
  %5 = linalg.negf ins(%d2 : !d2) outs(%d2 : !d2) -> !d2
  %6 = linalg.reciprocal ins(%d2 : !d2) outs(%d2 : !d2) -> !d2
  %7 = linalg.rsqrt ins(%d2 : !d2) outs(%d2 : !d2) -> !d2
  %8 = linalg.sqrt ins(%d2 : !d2) outs(%d2 : !d2) -> !d2
  %9 = linalg.square ins(%d2 : !d2) outs(%d2 : !d2) -> !d2
  %10 = linalg.tanh ins(%d2 : !d2) outs(%d2 : !d2) -> !d2
  %11 = linalg.min ins(%d2, %d2 : !d2, !d2) outs(%d2 : !d2) -> !d2
  %12 = linalg.mul ins(%d2, %d2 : !d2, !d2) outs(%d2 : !d2) -> !d2
  %13 = linalg.powf ins(%d2, %d2 : !d2, !d2) outs(%d2 : !d2) -> !d2
  %14 = linalg.sub ins(%d2, %d2 : !d2, !d2) outs(%d2 : !d2) -> !d2
  return
}

func.func @any_window(%d1: !d1, %d2: !d2, %d3: !d3, %d4: !d4, %d5: !d5, %d6: !d6) {
  %0 = linalg.batch_mmt4d ins(%d5, %d5 : !d5, !d5) outs(%d5 : !d5) -> !d5
  %1 = linalg.batch_vecmat ins(%d2, %d3 : !d2, !d3) outs(%d2 : !d2) -> !d2
  %2 = linalg.conv_1d_ncw_fcw ins(%d3, %d3 : !d3, !d3) outs(%d3 : !d3) -> !d3
  %3 = linalg.conv_2d_nchw_fchw ins(%d4, %d4 : !d4, !d4) outs(%d4 : !d4) -> !d4
  %4 = linalg.conv_2d_ngchw_fgchw ins(%d5, %d5 : !d5, !d5) outs(%d5 : !d5) -> !d5
  %5 = linalg.conv_2d_nhwgc_gfhwc ins(%d5, %d5 : !d5, !d5) outs(%d5 : !d5) -> !d5
  %6 = linalg.conv_3d ins(%d3, %d3 : !d3, !d3) outs(%d3 : !d3) -> !d3
  %7 = linalg.conv_3d_ncdhw_fcdhw ins(%d5, %d5 : !d5, !d5) outs(%d5 : !d5) -> !d5
  %8 = linalg.conv_3d_ndhwc_dhwcf ins(%d5, %d5 : !d5, !d5) outs(%d5 : !d5) -> !d5
  %9 = linalg.depthwise_conv_1d_ncw_cw ins(%d3, %d2 : !d3, !d2) outs(%d3 : !d3) -> !d3
  %10 = linalg.depthwise_conv_1d_nwc_wc ins(%d3, %d2 : !d3, !d2) outs(%d3 : !d3) -> !d3
  %11 = linalg.depthwise_conv_1d_nwc_wcm ins(%d3, %d3 : !d3, !d3) outs(%d4 : !d4) -> !d4
  %12 = linalg.depthwise_conv_2d_nchw_chw ins(%d4, %d3 : !d4, !d3) outs(%d4 : !d4) -> !d4
  %13 = linalg.depthwise_conv_3d_ncdhw_cdhw ins(%d5, %d4 : !d5, !d4) outs(%d5 : !d5) -> !d5
  %14 = linalg.depthwise_conv_3d_ndhwc_dhwc ins(%d5, %d4 : !d5, !d4) outs(%d5 : !d5) -> !d5
  %15 = linalg.depthwise_conv_3d_ndhwc_dhwcm ins(%d5, %d5 : !d5, !d5) outs(%d6 : !d6) -> !d6
  %16 = linalg.pooling_nchw_max ins(%d4, %d2 : !d4, !d2) outs(%d4 : !d4) -> !d4
  %17 = linalg.pooling_nchw_sum ins(%d4, %d2 : !d4, !d2) outs(%d4 : !d4) -> !d4
  %18 = linalg.pooling_ncw_max ins(%d3, %d1 : !d3, !d1) outs(%d3 : !d3) -> !d3
  %19 = linalg.pooling_ndhwc_min ins(%d5, %d3 : !d5, !d3) outs(%d5 : !d5) -> !d5
  %20 = linalg.pooling_ndhwc_sum ins(%d5, %d3 : !d5, !d3) outs(%d5 : !d5) -> !d5
  %21 = linalg.pooling_nhwc_min ins(%d4, %d2 : !d4, !d2) outs(%d4 : !d4) -> !d4
  %22 = linalg.pooling_nwc_max ins(%d3, %d1 : !d3, !d1) outs(%d3 : !d3) -> !d3
  %23 = linalg.pooling_nwc_sum ins(%d3, %d1 : !d3, !d1) outs(%d3 : !d3) -> !d3
  return
}

func.func @integer_windows(%q4: !q4, %q5: !q5, %z: i32) {
  %0 = linalg.conv_2d_nchw_fchw_q ins(%q4, %q4, %z, %z : !q4, !q4, i32, i32) outs(%q4 : !q4) -> !q4
  %1 = linalg.conv_2d_nhwc_fhwc_q ins(%q4, %q4, %z, %z : !q4, !q4, i32, i32) outs(%q4 : !q4) -> !q4
  %2 = linalg.conv_2d_nhwc_hwcf_q ins(%q4, %q4, %z, %z : !q4, !q4, i32, i32) outs(%q4 : !q4) -> !q4
  %3 = linalg.conv_3d_ndhwc_dhwcf_q ins(%q5, %q5, %z, %z : !q5, !q5, i32, i32) outs(%q5 : !q5) -> !q5
  %4 = linalg.depthwise_conv_2d_nhwc_hwcm_q ins(%q4, %q4, %z, %z : !q4, !q4, i32, i32) outs(%q5 : !q5) -> !q5
  %5 = linalg.div_unsigned ins(%q4, %q4 : !q4, !q4) outs(%q4 : !q4) -> !q4
  return
}
