!image = tensor<1x8x8x4xf32>
!bytes = tensor<1x8x8x4xi8>
!zero = tensor<1xf32>
!zero8 = tensor<1xi8>

// FOR: tosa-optional-decompositions; tosa-to-linalg-named; tosa-infer-shapes
func.func @convolutions(%x: !image, %w: tensor<4x3x3x4xf32>, %point: tensor<4x1x1x4xf32>, %depth: tensor<1x1x4x1xf32>, %b: tensor<4xf32>) {
  %z = "tosa.const"() {values = dense<0.0> : !zero} : () -> !zero
  %0 = tosa.conv2d %x, %w, %b, %z, %z {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>} : (!image, tensor<4x3x3x4xf32>, tensor<4xf32>, !zero, !zero) -> !image
  %1 = tosa.conv2d %x, %point, %z, %z, %z {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (!image, tensor<4x1x1x4xf32>, !zero, !zero, !zero) -> !image
  %2 = tosa.depthwise_conv2d %x, %depth, %b, %z, %z {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (!image, tensor<1x1x4x1xf32>, tensor<4xf32>, !zero, !zero) -> !image
  %3 = tosa.transpose_conv2d %x, %w, %b, %z, %z {acc_type = f32, out_pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (!image, tensor<4x3x3x4xf32>, tensor<4xf32>, !zero, !zero) -> tensor<1x10x10x4xf32>
  %4 = tosa.transpose_conv2d %x, %w, %b, %z, %z {acc_type = f32, out_pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>} : (!image, tensor<4x3x3x4xf32>, tensor<4xf32>, !zero, !zero) -> tensor<1x17x17x4xf32>
  %5 = tosa.avg_pool2d %x, %z, %z {acc_type = f32, kernel = array<i64: 3, 3>, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>} : (!image, !zero, !zero) -> !image
  %6 = tosa.negate %x, %z, %z : (!image, !zero, !zero) -> !image
  return
}

func.func @volume(%x: tensor<1x5x5x5x2xf32>, %w: tensor<3x2x2x2x2xf32>, %b: tensor<3xf32>, %l: tensor<1x2x3xf32>, %r: tensor<1x3x4xf32>) {
  %z = "tosa.const"() {values = dense<0.0> : !zero} : () -> !zero
  %0 = tosa.conv3d %x, %w, %b, %z, %z {acc_type = f32, dilation = array<i64: 1, 1, 1>, pad = array<i64: 0, 0, 0, 0, 0, 0>, stride = array<i64: 1, 1, 1>} : (tensor<1x5x5x5x2xf32>, tensor<3x2x2x2x2xf32>, tensor<3xf32>, !zero, !zero) -> tensor<1x4x4x4x3xf32>
  %1 = tosa.matmul %l, %r, %z, %z : (tensor<1x2x3xf32>, tensor<1x3x4xf32>, !zero, !zero) -> tensor<1x2x4xf32>
  return
}

// FOR: tosa-optional-decompositions; tosa-to-linalg-named; tosa-to-linalg
func.func @quantized(%x: !bytes, %w: tensor<4x3x3x4xi8>, %depth: tensor<3x3x4x2xi8>, %b: tensor<1xi32>, %l: tensor<1x2x2xi8>, %table: tensor<256xi8>) {
  %z = "tosa.const"() {values = dense<3> : !zero8} : () -> !zero8
  %z32 = "tosa.const"() {values = dense<0> : tensor<1xi32>} : () -> tensor<1xi32>
  %m = "tosa.const"() {values = dense<1073741824> : tensor<1xi32>} : () -> tensor<1xi32>
  %ms = "tosa.const"() {values = dense<[1, 2, 3, 4]> : tensor<4xi16>} : () -> tensor<4xi16>
  %ss = "tosa.const"() {values = dense<15> : tensor<4xi8>} : () -> tensor<4xi8>
  %0 = tosa.conv2d %x, %w, %b, %z, %z {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>} : (!bytes, tensor<4x3x3x4xi8>, tensor<1xi32>, !zero8, !zero8) -> tensor<1x8x8x4xi32>
  %1 = tosa.rescale %0, %m, %z, %z32, %z {scale32 = true, rounding_mode = DOUBLE_ROUND, per_channel = false, input_unsigned = false, output_unsigned = false} : (tensor<1x8x8x4xi32>, tensor<1xi32>, !zero8, tensor<1xi32>, !zero8) -> !bytes
  %2 = tosa.rescale %x, %ms, %ss, %z, %z {scale32 = false, rounding_mode = SINGLE_ROUND, per_channel = true, input_unsigned = false, output_unsigned = false} : (!bytes, tensor<4xi16>, tensor<4xi8>, !zero8, !zero8) -> !bytes
  %3 = tosa.depthwise_conv2d %x, %depth, %b, %z, %z {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (!bytes, tensor<3x3x4x2xi8>, tensor<1xi32>, !zero8, !zero8) -> tensor<1x6x6x8xi32>
  %4 = tosa.avg_pool2d %x, %z, %z {acc_type = i32, kernel = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>} : (!bytes, !zero8, !zero8) -> tensor<1x4x4x4xi8>
  %5 = tosa.matmul %l, %l, %z, %z : (tensor<1x2x2xi8>, tensor<1x2x2xi8>, !zero8, !zero8) -> tensor<1x2x2xi32>
  %6 = tosa.table %x, %table : (!bytes, tensor<256xi8>) -> !bytes
  %7 = tosa.negate %x, %z, %z : (!bytes, !zero8, !zero8) -> !bytes
  %8 = tosa.mul %0, %0, %z : (tensor<1x8x8x4xi32>, tensor<1x8x8x4xi32>, !zero8) -> tensor<1x8x8x4xi32>
  %9 = tosa.clamp %x {min_val = -5 : i8, max_val = 100 : i8} : (!bytes) -> !bytes
  return
}

func.func @layout(%x: tensor<2x4xf32>, %any: tensor<?x4xf32>, %image: !image) {
  %z = "tosa.const"() {values = dense<0.0> : !zero} : () -> !zero
  %shift = "tosa.const"() {values = dense<0> : !zero8} : () -> !zero8
  %c = "tosa.const"() {values = dense<[[1.0, 2.0, 3.0, 4.0], [0.0, -1.0, 0.5, 8.0]]> : tensor<2x4xf32>} : () -> tensor<2x4xf32>
  %s42 = tosa.const_shape {values = dense<[4, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %s12 = tosa.const_shape {values = dense<[1, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %s00 = tosa.const_shape {values = dense<0> : tensor<2xindex>} : () -> !tosa.shape<2>
  %rest = tosa.const_shape {values = dense<[-1, 2, 2]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %pads = tosa.const_shape {values = dense<[0, 1, 1, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %scale = tosa.const_shape {values = dense<[2, 1, 2, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %0 = tosa.reshape %x, %s42 : (tensor<2x4xf32>, !tosa.shape<2>) -> tensor<4x2xf32>
  %1 = tosa.reshape %any, %rest : (tensor<?x4xf32>, !tosa.shape<3>) -> tensor<?x2x2xf32>
  %2 = tosa.pad %x, %pads, %z : (tensor<2x4xf32>, !tosa.shape<4>, !zero) -> tensor<3x6xf32>
  %3 = tosa.slice %2, %s00, %s12 : (tensor<3x6xf32>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x2xf32>
  %4 = tosa.tile %x, %s12 : (tensor<2x4xf32>, !tosa.shape<2>) -> tensor<2x8xf32>
  %5 = tosa.concat %x, %c {axis = 0 : i32} : (tensor<2x4xf32>, tensor<2x4xf32>) -> tensor<4x4xf32>
  %6 = tosa.slice %5, %s12, %s12 : (tensor<4x4xf32>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x2xf32>
  %7 = tosa.mul %x, %c, %shift : (tensor<2x4xf32>, tensor<2x4xf32>, !zero8) -> tensor<2x4xf32>
  %8 = tosa.transpose %c {perms = array<i32: 1, 0>} : (tensor<2x4xf32>) -> tensor<4x2xf32>
  %9 = tosa.transpose %x {perms = array<i32: 1, 0>} : (tensor<2x4xf32>) -> tensor<4x2xf32>
  %10 = tosa.add %9, %8 : (tensor<4x2xf32>, tensor<4x2xf32>) -> tensor<4x2xf32>
  %11 = tosa.transpose %10 {perms = array<i32: 1, 0>} : (tensor<4x2xf32>) -> tensor<2x4xf32>
  %12 = tosa.reshape %c, %s42 : (tensor<2x4xf32>, !tosa.shape<2>) -> tensor<4x2xf32>
  %13 = tosa.reduce_sum %c {axis = 1 : i32} : (tensor<2x4xf32>) -> tensor<2x1xf32>
  %14 = tosa.clamp %x {min_val = 0.0 : f32, max_val = 6.0 : f32} : (tensor<2x4xf32>) -> tensor<2x4xf32>
  %15 = tosa.clamp %14 {min_val = -1.0 : f32, max_val = 1.0 : f32} : (tensor<2x4xf32>) -> tensor<2x4xf32>
  %16 = tosa.resize %image, %scale, %s00, %s00 {mode = BILINEAR} : (!image, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x15x15x4xf32>
  return
}

func.func @indexing(%x: tensor<2x8x3xf32>, %i: tensor<2x4xi32>, %square: tensor<1x8x8xf32>, %image: !image, %n: tensor<2x4xi32>) {
  %0 = tosa.gather %x, %i : (tensor<2x8x3xf32>, tensor<2x4xi32>) -> tensor<2x4x3xf32>
  %1 = tosa.scatter %x, %i, %0 : (tensor<2x8x3xf32>, tensor<2x4xi32>, tensor<2x4x3xf32>) -> tensor<2x8x3xf32>
  %2 = tosa.argmax %x {axis = 1 : i32} : (tensor<2x8x3xf32>) -> tensor<2x3xi32>
  %3:2 = tosa.rfft2d %square : (tensor<1x8x8xf32>) -> (tensor<1x8x5xf32>, tensor<1x8x5xf32>)
  %4:2 = tosa.fft2d %square, %square {inverse = false} : (tensor<1x8x8xf32>, tensor<1x8x8xf32>) -> (tensor<1x8x8xf32>, tensor<1x8x8xf32>)
  %5 = tosa.max_pool2d %image {kernel = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>} : (!image) -> tensor<1x4x4x4xf32>
  %6 = tosa.reduce_max %n {axis = 0 : i32} : (tensor<2x4xi32>) -> tensor<1x4xi32>
  %7 = tosa.sub %n, %6 : (tensor<2x4xi32>, tensor<1x4xi32>) -> tensor<2x4xi32>
  return
}

// FOR: tosa-to-scf; tosa-infer-shapes
func.func @control(%c: tensor<i1>, %x: tensor<i32>) {
  %0 = "tosa.cond_if"(%c, %x) ({
  ^bb0(%a: tensor<i32>):
    %1 = tosa.abs %a : (tensor<i32>) -> tensor<i32>
    tosa.yield %1 : tensor<i32>
  }, {
  ^bb0(%a: tensor<i32>):
    tosa.yield %a : tensor<i32>
  }) : (tensor<i1>, tensor<i32>) -> tensor<i32>
  %2 = "tosa.while_loop"(%x) ({
  ^bb0(%a: tensor<i32>):
    %3 = tosa.greater %a, %a : (tensor<i32>, tensor<i32>) -> tensor<i1>
    tosa.yield %3 : tensor<i1>
  }, {
  ^bb0(%a: tensor<i32>):
    %3 = tosa.add %a, %a : (tensor<i32>, tensor<i32>) -> tensor<i32>
    tosa.yield %3 : tensor<i32>
  }) : (tensor<i32>) -> tensor<i32>
  return
}

// FOR: tosa-to-mlprogram; tosa-validate
module attributes {tosa.target_env = #tosa.target_env<specification_version = "1.0", level = "8k", profiles = [pro_int, pro_fp], extensions = [int16, bf16, fft, variable, controlflow]>} {
  tosa.variable @state = dense<1.0> : tensor<4xf32>
  func.func @variable(%x: tensor<4xf32>) {
    %0 = tosa.variable_read @state : tensor<4xf32>
    %1 = tosa.add %0, %x : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    tosa.variable_write @state, %1 : tensor<4xf32>
    return
  }
}

// FOR: lower-quant-ops; strip-func-quant-types
func.func @quant(%x: tensor<4x2xf32>, %s: f32, %u: tensor<*xf32>) {
  %0 = quant.qcast %x : tensor<4x2xf32> to tensor<4x2x!quant.uniform<i8:f32:1, {2.0:1, 3.0}>>
  %1 = quant.dcast %0 : tensor<4x2x!quant.uniform<i8:f32:1, {2.0:1, 3.0}>> to tensor<4x2xf32>
  %2 = quant.qcast %s : f32 to !quant.uniform<u8<1:200>:f32, 0.5:7>
  %3 = quant.scast %2 : !quant.uniform<u8<1:200>:f32, 0.5:7> to i8
  %4 = quant.qcast %u : tensor<*xf32> to tensor<*x!quant.uniform<i8:f32:0, {2.0, 3.0}>>
  %5 = quant.qcast %x : tensor<4x2xf32> to tensor<4x2x!quant.uniform<i8:f32:{0:2, 1:1}, {{2.0, 3.0:1}, {4.0, 5.0}}>>
  %6 = quant.dcast %5 : tensor<4x2x!quant.uniform<i8:f32:{0:2, 1:1}, {{2.0, 3.0:1}, {4.0, 5.0}}>> to tensor<4x2xf32>
  return
}

ml_program.global private mutable @weights(dense<1> : tensor<4xi32>) : tensor<4xi32>
ml_program.global private @fixed(dense<2> : tensor<4xi32>) : tensor<4xi32>
func.func @globals() {
  %0 = ml_program.global_load @weights : tensor<4xi32>
  %1 = ml_program.global_load_const @fixed : tensor<4xi32>
  ml_program.global_store @weights = %0 : tensor<4xi32>
  return
}

// FOR: tosa-reduce-transposes; canonicalize; tosa-layerwise-constant-fold; tosa-to-linalg-pipeline; tosa-infer-shapes
func.func @transposed(%x: tensor<2x3x4xf32>) {
  %k = "tosa.const"() {values = dense<[[[1.0, 2.0]]]> : tensor<1x1x2xf32>} : () -> tensor<1x1x2xf32>
  %0 = tosa.transpose %x {perms = array<i32: 1, 2, 0>} : (tensor<2x3x4xf32>) -> tensor<3x4x2xf32>
  %r = tosa.reciprocal %k : (tensor<1x1x2xf32>) -> tensor<1x1x2xf32>
  %1 = tosa.add %0, %r : (tensor<3x4x2xf32>, tensor<1x1x2xf32>) -> tensor<3x4x2xf32>
  %2 = tosa.clamp %1 {min_val = 0.0 : f32, max_val = 6.0 : f32} : (tensor<3x4x2xf32>) -> tensor<3x4x2xf32>
  %3 = tosa.clamp %2 {min_val = 1.0 : f32, max_val = 9.0 : f32} : (tensor<3x4x2xf32>) -> tensor<3x4x2xf32>
  %4 = tosa.transpose %3 {perms = array<i32: 2, 0, 1>} : (tensor<3x4x2xf32>) -> tensor<2x3x4xf32>
  return
}

// FOR: canonicalize; tosa-layerwise-constant-fold=aggressive-reduce-constant; tosa-narrow-i64-to-i32=aggressive-rewrite; tosa-to-tensor tosa-to-arith tosa-to-linalg; tosa-infer-shapes
func.func @constants(%x: tensor<2x2xi64>) {
  %k = "tosa.const"() {values = dense<[[1, 2], [3, 4]]> : tensor<2x2xi64>} : () -> tensor<2x2xi64>
  %start = tosa.const_shape {values = dense<[1, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %size = tosa.const_shape {values = dense<[1, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.reduce_sum %k {axis = 0 : i32} : (tensor<2x2xi64>) -> tensor<1x2xi64>
  %1 = tosa.concat %x, %k {axis = 0 : i32} : (tensor<2x2xi64>, tensor<2x2xi64>) -> tensor<4x2xi64>
  %2 = tosa.slice %1, %start, %size : (tensor<4x2xi64>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x2xi64>
  %3 = tosa.sub %2, %0 : (tensor<1x2xi64>, tensor<1x2xi64>) -> tensor<?x?xi64>
  %4 = tosa.cast %3 : (tensor<?x?xi64>) -> tensor<?x?xi8>
  return
}

// FOR: tosa-infer-shapes; tosa-to-scf; inline; "tosa-attach-target=profiles=pro_int,pro_fp extensions=controlflow" tosa-validate
func.func @refined(%x: tensor<2xf32>, %c: tensor<i1>) {
  %0 = tosa.abs %x : (tensor<2xf32>) -> tensor<*xf32>
  %1 = "tosa.while_loop"(%0) ({
  ^bb0(%a: tensor<*xf32>):
    tosa.yield %c : tensor<i1>
  }, {
  ^bb0(%a: tensor<*xf32>):
    %b = tosa.exp %a : (tensor<*xf32>) -> tensor<*xf32>
    tosa.yield %b : tensor<*xf32>
  }) : (tensor<*xf32>) -> tensor<*xf32>
  return
}

func.func @shape_arithmetic(%x: tensor<2x?xf32>, %data: tensor<4x32xf32>) {
  %k = tosa.const_shape {values = dense<2> : tensor<1xindex>} : () -> !tosa.shape<1>
  %0 = tosa.dim %x {axis = 1 : i32} : (tensor<2x?xf32>) -> !tosa.shape<1>
  %1 = tosa.add_shape %0, %k : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
  %2 = tosa.div_floor_shape %k, %k : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
  %3 = tosa.concat_shape %1, %2 : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<2>
  %4 = tosa.reshape %x, %3 : (tensor<2x?xf32>, !tosa.shape<2>) -> tensor<?x?xf32>
  %5:2 = tosa.cast_to_block_scaled %data {block_size = #tosa.block_size<BLOCK_SIZE_32>} : (tensor<4x32xf32>) -> (tensor<4x32xf4E2M1FN>, tensor<4x1xf8E8M0FNU>)
  %6 = tosa.cast_from_block_scaled %5#0, %5#1 {block_size = #tosa.block_size<BLOCK_SIZE_32>} : (tensor<4x32xf4E2M1FN>, tensor<4x1xf8E8M0FNU>) -> tensor<4x32xf32>
  return
}
