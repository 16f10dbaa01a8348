!row = memref<16xf32>
!grid = memref<16x16xf32>
!t = tensor<16xf32>

// FOR: affine-loop-fusion; affine-loop-fusion=maximal; affine-loop-fusion=mode=producer affine-scalrep; affine-parallelize; affine-loop-tile=tile-size=3
func.func @producer_consumer(%a: !grid, %b: !row, %x: f32) {
  %t = memref.alloc() : !grid
  affine.for %i = 0 to 16 {
    affine.for %j = 0 to 16 {
      %0 = affine.load %a[%j, %i] : !grid
      affine.store %0, %t[%i, %j] : !grid
    }
  }
  affine.for %i = 0 to 15 {
    affine.for %j = 0 to 8 {
      %0 = affine.load %t[%i + 1, %j * 2] : !grid
      %1 = affine.load %b[%i] : !row
      %2 = arith.addf %0, %1 : f32
      affine.store %2, %b[%i] : !row
    }
  }
  return
}

// FOR: affine-loop-fusion=mode=sibling; "affine-loop-fusion=maximal mode=sibling"; affine-parallelize=parallel-reductions; "affine-super-vectorize=virtual-vector-size=4 vectorize-reductions"; affine-loop-unroll-jam
func.func @siblings(%a: !grid, %b: !row, %c: !row, %x: f32) {
  affine.for %i = 0 to 16 {
    %s = affine.for %j = 0 to 16 iter_args(%sum = %x) -> f32 {
      %0 = affine.load %a[%i, %j] : !grid
      %1 = arith.addf %sum, %0 : f32
      affine.yield %1 : f32
    }
    affine.store %s, %b[%i] : !row
  }
  affine.for %i = 0 to 16 {
    %s = affine.for %j = 0 to 16 iter_args(%product = %x) -> f32 {
      %0 = affine.load %a[%i, %j] : !grid
      %1 = arith.mulf %product, %0 : f32
      affine.yield %1 : f32
    }
    affine.store %s, %c[%i] : !row
  }
  return
}

// FOR: affine-loop-fusion; affine-scalrep; affine-super-vectorize=virtual-vector-size=8; affine-loop-unroll=unroll-factor=3; affine-loop-normalize
func.func @stages(%a: memref<?xf32>, %n: index, %x: f32) {
  %t = memref.alloc(%n) : memref<?xf32>
  affine.for %i = 0 to %n {
    affine.store %x, %t[%i] : memref<?xf32>
    %0 = affine.load %t[%i] : memref<?xf32>
    affine.store %0, %t[%i] : memref<?xf32>
  }
  affine.for %i = 1 to %n step 2 {
    %0 = affine.load %t[%i] : memref<?xf32>
    affine.store %0, %a[%i mod 4] : memref<?xf32>
  }
  return
}

// FOR: affine-loop-coalescing; "affine-loop-tile=tile-size=5 separate"; affine-loop-unroll-jam=unroll-jam-factor=3; affine-super-vectorize=virtual-vector-size=4; affine-data-copy-generate=generate-dma=false; affine-data-copy-generate affine-pipeline-data-transfer; convert-affine-for-to-gpu; affine-loop-invariant-code-motion; affine-parallelize lower-affine
func.func @product(%a: !grid, %b: !grid, %c: !grid) {
  affine.for %i = 0 to 16 {
    affine.for %j = 0 to 16 {
      affine.for %k = 0 to 16 {
        %0 = affine.load %a[%i, %k] : !grid
        %1 = affine.load %b[%i, %j] : !grid
        %2 = arith.mulf %0, %1 : f32
        affine.store %2, %c[%j, %k] : !grid
      }
    }
  }
  return
}

// FOR: canonicalize; affine-simplify-structures; affine-loop-normalize; lower-affine; affine-loop-unroll; affine-loop-tile
func.func @triangle(%a: !grid, %n: index, %x: f32) {
  affine.for %i = max affine_map<()[s] -> (0, s - 16)>()[%n] to min affine_map<()[s] -> (16, s)>()[%n] {
    affine.for %j = affine_map<(d) -> (d)>(%i) to affine_map<(d) -> (d + 4)>(%i) {
      %0 = affine.if affine_set<(d, e)[s] : (d - e + s >= 0, e mod 2 == 0)>(%i, %j)[%n] -> f32 {
        %1 = affine.load %a[%i, %j floordiv 2] : !grid
        affine.yield %1 : f32
      } else {
        affine.yield %x : f32
      }
      affine.store %0, %a[%j, symbol(%n)] : !grid
    }
  }
  %r = affine.parallel (%i, %j) = (0, 2) to (min(16, symbol(%n)), 16) step (1, 4) reduce ("addf") -> f32 {
    %0 = affine.load %a[%i, %j] : !grid
    affine.yield %0 : f32
  }
  return
}

// FOR: affine-pipeline-data-transfer; lower-affine
func.func @transfers(%a: memref<64xf32>) {
  %count = arith.constant 16 : index
  %fast = memref.alloc() : memref<16xf32, 1>
  %tag = memref.alloc() : memref<1xi32>
  affine.for %i = 0 to 4 {
    affine.dma_start %a[%i * 16], %fast[0], %tag[0], %count : memref<64xf32>, memref<16xf32, 1>, memref<1xi32>
    affine.dma_wait %tag[0], %count : memref<1xi32>
    %0 = affine.load %fast[%i] : memref<16xf32, 1>
    %1 = arith.negf %0 : f32
    affine.store %1, %fast[%i] : memref<16xf32, 1>
  }
  memref.dealloc %tag : memref<1xi32>
  memref.dealloc %fast : memref<16xf32, 1>
  return
}

// FOR: canonicalize; affine-expand-index-ops; affine-expand-index-ops-as-affine; affine-simplify-min-max; int-range-optimizations
func.func @indices(%i: index, %j: index, %n: index) {
  %0 = affine.linearize_index disjoint [%i, %j, %i] by (2, 4, 8) : index
  %1:2 = affine.delinearize_index %0 into (2, 32) : index, index
  %2:3 = affine.delinearize_index %i into (%n, 1, 4) : index, index, index
  %3 = affine.linearize_index [%2#0, %2#1, %2#2] by (%n, 1, 4) : index
  %4 = affine.min affine_map<()[s] -> (s, 8)>()[%n]
  %5 = affine.max affine_map<()[s] -> (s, 16)>()[%j]
  %6 = affine.min affine_map<()[s, t] -> (s, t)>()[%4, %5]
  %7 = affine.apply affine_map<()[s, t] -> (s ceildiv t)>()[%6, %4]
  return
}

// FOR: scf-parallel-loop-fusion; scf-parallel-loop-specialization; "scf-parallel-loop-tiling=parallel-loop-tile-sizes=2,4 no-min-max-bounds"; gpu-map-parallel-loops convert-parallel-loops-to-gpu gpu-kernel-outlining; async-parallel-for async-to-async-runtime; convert-scf-to-openmp; scf-parallel-for-to-nested-fors
func.func @parallel_stages(%a: !grid, %n: index, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %end = affine.min affine_map<(d) -> (16, d)>(%n)
  %t = memref.alloc() : !grid
  scf.parallel (%i, %j) = (%c0, %c0) to (%end, %end) step (%c1, %c1) {
    memref.store %x, %t[%i, %j] : !grid
  }
  scf.parallel (%i, %j) = (%c0, %c0) to (%end, %end) step (%c1, %c1) {
    %0 = memref.load %t[%i, %j] : !grid
    memref.store %0, %a[%j, %i] : !grid
  }
  return
}

// FOR: convert-scf-to-openmp; scf-parallel-loop-fusion; convert-scf-to-cf; gpu-map-parallel-loops convert-parallel-loops-to-gpu
func.func @parallel_reductions(%a: !row, %n: index, %x: f32, %k: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%x) -> f32 {
    %v = memref.load %a[%i] : !row
    scf.reduce(%v : f32) {
    ^bb0(%l: f32, %r: f32):
      %less = arith.cmpf olt, %l, %r : f32
      %min = arith.select %less, %l, %r : f32
      scf.reduce.return %min : f32
    }
  }
  %1 = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%k) -> i32 {
    scf.reduce(%k : i32) {
    ^bb0(%l: i32, %r: i32):
      %both = arith.andi %l, %r : i32
      scf.reduce.return %both : i32
    }
  }
  return
}

// FOR: scf-for-loop-range-folding; scf-for-loop-specialization; scf-for-loop-peeling; scf-for-loop-peeling=peel-front; scf-for-loop-canonicalization; affine-loop-coalescing; scf-for-to-while; convert-scf-to-emitc
func.func @ranges(%a: !grid, %n: index, %x: f32) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c9 = arith.constant 9 : index
  %end = affine.min affine_map<(d) -> (16, d)>(%n)
  scf.for %i = %c0 to %end step %c4 {
    scf.for %j = %c0 to %c9 step %c4 {
      %0 = arith.addi %i, %n : index
      %1 = arith.muli %0, %c4 : index
      %2 = affine.min affine_map<(d) -> (4, 12 - d)>(%j)
      memref.store %x, %a[%1, %2] : !grid
    }
  }
  return
}

// FOR: loop-invariant-subset-hoisting; one-shot-bufferize=bufferize-function-boundaries; fold-tensor-subset-ops; scf-for-loop-peeling
func.func @subsets(%t: tensor<?xf32>, %n: index, %x: f32) {
  %c0 = arith.constant 0 : index
  %0 = scf.for %i = %c0 to %n step %n iter_args(%u = %t) -> tensor<?xf32> {
    %s = tensor.extract_slice %u[0] [8] [1] : tensor<?xf32> to tensor<8xf32>
    %v = vector.transfer_read %s[%c0], %x : tensor<8xf32>, vector<4xf32>
    %w = arith.addf %v, %v : vector<4xf32>
    %new = vector.transfer_write %w, %s[%c0] : vector<4xf32>, tensor<8xf32>
    %whole = tensor.insert_slice %new into %u[0] [8] [1] : tensor<8xf32> into tensor<?xf32>
    scf.yield %whole : tensor<?xf32>
  }
  return
}

// FOR: one-shot-bufferize="allow-return-allocs-from-loops bufferize-function-boundaries" buffer-deallocation-pipeline; canonicalize; convert-scf-to-cf lift-cf-to-scf; control-flow-sink; int-range-optimizations
func.func @until(%t: !t, %n: index, %x: f32, %c: i1) {
  %c1 = arith.constant 1 : index
  %0:2 = scf.while (%i = %c1, %u = %t) : (index, !t) -> (index, !t) {
    %more = arith.cmpi slt, %i, %n : index
    scf.condition(%more) %i, %u : index, !t
  } do {
  ^bb0(%i: index, %u: !t):
    %next = arith.addi %i, %c1 : index
    %new = tensor.insert %x into %u[%i] : !t
    %either = scf.if %c -> !t {
      scf.yield %new : !t
    } else {
      scf.yield %t : !t
    }
    scf.yield %next, %either : index, !t
  }
  return
}
