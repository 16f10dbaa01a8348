!row = memref<8xf32>
!any = memref<?xf32>
!window = memref<4x4xf32, strided<[8, 1], offset: ?>>
!tiled = memref<16xf32, affine_map<(i) -> (i floordiv 4, i mod 4)>>

// FOR: buffer-hoisting; promote-buffers-to-stack; buffer-deallocation-pipeline; ownership-based-buffer-deallocation buffer-deallocation-simplification bufferization-lower-deallocations
func.func @diamond(%c: i1, %m: !any, %n: index) {
  cf.cond_br %c, ^fresh, ^join(%m : !any)
^fresh:
  %0 = memref.alloc(%n) : !any
  %small = memref.alloc() : !row
  memref.copy %small, %0 : !row to !any
  cf.br ^join(%0 : !any)
^join(%1: !any):
  %2 = arith.select %c, %1, %m : !any
  memref.copy %2, %m : !any to !any
  return
}

// FOR: buffer-loop-hoisting; buffer-hoisting; buffer-deallocation-pipeline optimize-allocation-liveness; promote-buffers-to-stack
func.func @scratch(%m: !row, %n: index, %c: i1) {
  %0 = scf.for %i = %n to %n step %n iter_args(%carried = %m) -> !row {
    %local = memref.alloc() : !row
    memref.copy %carried, %local : !row to !row
    %next = scf.if %c -> !row {
      %new = memref.alloc() : !row
      memref.copy %local, %new : !row to !row
      scf.yield %new : !row
    } else {
      scf.yield %carried : !row
    }
    scf.yield %next : !row
  }
  return
}

// FOR: optimize-allocation-liveness; expand-realloc; convert-bufferization-to-memref; canonicalize; buffer-deallocation-simplification
func.func @lifetimes(%m: !row, %n: index, %c: i1) {
  %0 = memref.alloc() : !row
  %1 = bufferization.clone %m : !row to !row
  memref.copy %0, %1 : !row to !row
  %2 = memref.realloc %m(%n) : !row to !any
  %base, %offset, %size, %stride = memref.extract_strided_metadata %2 : !any -> memref<f32>, index, index, index
  %3:2 = bufferization.dealloc (%base, %m : memref<f32>, !row) if (%c, %c) retain (%2, %m : !any, !row)
  memref.dealloc %0 : !row
  memref.dealloc %1 : !row
  return
}

// FOR: buffer-results-to-out-params=modify-public-functions; "buffer-results-to-out-params=hoist-static-allocs hoist-dynamic-allocs add-result-attr"; drop-equivalent-buffer-results; inline; buffer-deallocation-pipeline=private-function-dynamic-ownership; convert-func-to-llvm=use-bare-ptr-memref-call-conv
func.func private @makes(%m: !row) -> (!row, !row) {
  %0 = memref.alloc() : !row
  return %0, %m : !row, !row
}
func.func @takes(%m: !row) -> !row {
  %0:2 = call @makes(%m) : (!row) -> (!row, !row)
  memref.copy %0#0, %0#1 : !row to !row
  return %0#1 : !row
}

// FOR: buffer-results-to-out-params=hoist-dynamic-allocs; inline
func.func private @sized(%n: index) -> !any {
  %0 = memref.alloc(%n) : !any
  return %0 : !any
}
func.func @asks(%n: index) {
  %0 = call @sized(%n) : (index) -> !any
  return
}

// FOR: normalize-memrefs; normalize-memrefs affine-scalrep
func.func @mapped(%m: !tiled) -> !tiled {
  %0 = memref.alloc() : !tiled
  affine.for %i = 0 to 16 {
    %1 = affine.load %m[%i] : !tiled
    affine.store %1, %0[%i] : !tiled
  }
  return %0 : !tiled
}
func.func @maps(%i: index) {
  %0 = memref.alloca() : !tiled
  %1 = call @mapped(%0) : (!tiled) -> !tiled
  %2 = memref.load %1[%i] : !tiled
  memref.dealloc %1 : !tiled
  return
}

// FOR: fold-memref-alias-ops; expand-strided-metadata finalize-memref-to-llvm; flatten-memref; affine-fold-memref-alias-ops; affine-raise-from-memref
func.func @windows(%m: memref<8x8xf32>, %i: index, %x: f32, %mask: vector<4xi1>) {
  %w = memref.subview %m[%i, 0] [4, 4] [1, 1] : memref<8x8xf32> to !window
  %0 = memref.load %w[%i, %i] : !window
  %1 = vector.load %w[%i, %i] : !window, vector<4xf32>
  vector.maskedstore %w[%i, %i], %mask, %1 : !window, vector<4xi1>, vector<4xf32>
  %line = memref.subview %w[1, 0] [1, 4] [1, 1] : !window to memref<4xf32, strided<[1], offset: ?>>
  %2 = vector.transfer_read %line[%i], %x : memref<4xf32, strided<[1], offset: ?>>, vector<4xf32>
  affine.for %j = 0 to 4 {
    affine.store %0, %w[%j, 1] : !window
    memref.store %0, %m[%j, %j] : memref<8x8xf32>
  }
  return
}

// FOR: fold-memref-alias-ops; expand-strided-metadata; affine-fold-memref-alias-ops; resolve-ranked-shaped-type-result-dims; flatten-memref; generate-runtime-verification
func.func @reshapes(%m: memref<?x8xf32>, %i: index, %x: f32) {
  %flat = memref.collapse_shape %m [[0, 1]] : memref<?x8xf32> into !any
  %deep = memref.expand_shape %flat [[0, 1, 2]] output_shape [%i, 2, 4] : !any into memref<?x2x4xf32>
  %0 = memref.load %deep[%i, %i, %i] : memref<?x2x4xf32>
  %1 = vector.load %flat[%i] : !any, vector<4xf32>
  vector.store %1, %deep[%i, %i, %i] : memref<?x2x4xf32>, vector<4xf32>
  affine.store %0, %flat[symbol(%i)] : !any
  %2 = affine.load %deep[symbol(%i), 1, 0] : memref<?x2x4xf32>
  %3 = vector.transfer_read %deep[%i, %i, %i], %x : memref<?x2x4xf32>, vector<2x4xf32>
  %c0 = arith.constant 0 : index
  %4 = memref.dim %deep, %c0 : memref<?x2x4xf32>
  %5:8 = memref.extract_strided_metadata %deep : memref<?x2x4xf32> -> memref<f32>, index, index, index, index, index, index, index
  return
}

// FOR: bubble-down-memory-space-casts; finalize-memref-to-llvm; expand-strided-metadata; memref-expand
func.func @spaces(%m: memref<8xf32, 1>, %shape: memref<2xindex>, %i: index, %mask: vector<4xi1>, %v: vector<4xf32>, %at: vector<4xi32>) {
  %0 = memref.memory_space_cast %m : memref<8xf32, 1> to !row
  %1 = memref.assume_alignment %0, 16 : !row
  %2 = memref.reshape %1(%shape) : (!row, memref<2xindex>) -> memref<?x?xf32>
  %3 = memref.cast %0 : !row to memref<*xf32>
  %4 = memref.reinterpret_cast %3 to offset: [0], sizes: [%i], strides: [1] : memref<*xf32> to !any
  %5 = vector.gather %0[%i] [%at], %mask, %v : !row, vector<4xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  %6 = vector.expandload %0[%i], %mask, %5 : !row, vector<4xi1>, vector<4xf32> into vector<4xf32>
  %7 = memref.load %4[%i] : !any
  return
}

// FOR: sroa; sroa mem2reg; convert-memref-to-emitc; map-memref-spirv-storage-class convert-memref-to-spirv
func.func @slots(%c: i1, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %pair = memref.alloca() : memref<2xi32>
  memref.store %x, %pair[%c0] : memref<2xi32>
  cf.br ^again
^again:
  %0 = memref.load %pair[%c0] : memref<2xi32>
  %1 = arith.addi %0, %x : i32
  memref.store %1, %pair[%c1] : memref<2xi32>
  cf.cond_br %c, ^again, ^done
^done:
  %2 = memref.load %pair[%c1] : memref<2xi32>
  return %2 : i32
}

// FOR: one-shot-bufferize=bufferize-function-boundaries drop-equivalent-buffer-results; "one-shot-bufferize=bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map"; "one-shot-bufferize=test-analysis-only print-conflicts bufferize-function-boundaries"; inline
func.func private @updates(%t: tensor<?xf32> {bufferization.writable = true}, %x: f32, %i: index, %c: i1) -> tensor<?xf32> {
  %0 = tensor.insert %x into %t[%i] : tensor<?xf32>
  cf.cond_br %c, ^done(%0 : tensor<?xf32>), ^other
^other:
  cf.br ^done(%0 : tensor<?xf32>)
^done(%1: tensor<?xf32>):
  return %1 : tensor<?xf32>
}
func.func @conflicts(%t: tensor<?xf32>, %x: f32, %i: index, %c: i1) {
  %0 = call @updates(%t, %x, %i, %c) : (tensor<?xf32>, f32, index, i1) -> tensor<?xf32>
  %1 = tensor.extract %t[%i] : tensor<?xf32>
  return
}
