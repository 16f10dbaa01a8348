#list = #sparse_tensor.encoding<{ map = (i) -> (i : compressed) }>
#rows = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed) }>
#columns = #sparse_tensor.encoding<{ map = (i, j) -> (j : compressed, i : compressed), posWidth = 32, crdWidth = 16 }>
#pairs = #sparse_tensor.encoding<{ map = (i, j) -> (i : compressed(nonunique), j : singleton) }>
#heap = #sparse_tensor.encoding<{ map = (i, j) -> (i : compressed(nonunique, nonordered), j : singleton(nonordered)) }>
#blocks = #sparse_tensor.encoding<{ map = (i, j) -> (i floordiv 2 : dense, j floordiv 2 : compressed, i mod 2 : dense, j mod 2 : dense) }>
#slice = #sparse_tensor.encoding<{ map = (i : #sparse_tensor<slice(0, 4, 1)>, j : #sparse_tensor<slice(0, 4, 2)>) -> (i : dense, j : compressed) }>
!list = tensor<8xf32, #list>
!rows = tensor<8x8xf32, #rows>
!pairs = tensor<8x8xf32, #pairs>
!dense = tensor<8x8xf32>
#i = affine_map<(i) -> (i)>
#ij = affine_map<(i, j) -> (i, j)>

func.func @storage(%d: !dense, %r: !rows, %h: tensor<8x8xf32, #heap>, %p: !pairs, %file: !llvm.ptr, %i: index, %x: f32, %b: tensor<8x8xf32, #blocks>) {
  %0 = sparse_tensor.convert %d : !dense to !rows
  %1 = sparse_tensor.convert %r : !rows to tensor<8x8xf32, #columns>
  %2 = sparse_tensor.convert %b : tensor<8x8xf32, #blocks> to !dense
  %3 = sparse_tensor.new %file : !llvm.ptr to !pairs
  sparse_tensor.out %r, %file : !rows, !llvm.ptr
  %4 = sparse_tensor.positions %r {level = 1 : index} : !rows to memref<?xindex>
  %5 = sparse_tensor.coordinates %r {level = 1 : index} : !rows to memref<?xindex>
  %6 = sparse_tensor.coordinates_buffer %p : !pairs to memref<?xindex>
  %7 = sparse_tensor.values %r : !rows to memref<?xf32>
  %8 = sparse_tensor.number_of_entries %p : !pairs
  %9 = sparse_tensor.concatenate %r, %d {dimension = 0 : index} : !rows, !dense to tensor<16x8xf32, #rows>
  %10 = sparse_tensor.reorder_coo quick_sort %h : tensor<8x8xf32, #heap> to !pairs
  %11 = tensor.insert %x into %r[%i, %i] : !rows
  %12 = sparse_tensor.load %11 hasInserts : !rows
  %13 = sparse_tensor.reinterpret_map %b : tensor<8x8xf32, #blocks> to tensor<4x4x2x2xf32, #sparse_tensor.encoding<{ map = (i, j, k, l) -> (i : dense, j : compressed, k : dense, l : dense) }>>
  %14:4 = sparse_tensor.crd_translate dim_to_lvl [%i, %i] as #blocks : index, index, index, index
  %15 = sparse_tensor.lvl %b, %i : tensor<8x8xf32, #blocks>
  %16 = tensor.extract_slice %r[0, 0] [4, 4] [1, 2] : !rows to tensor<4x4xf32, #slice>
  %17 = sparse_tensor.slice.offset %16 at 1 : tensor<4x4xf32, #slice>
  %18 = tensor.collapse_shape %r [[0, 1]] : !rows into tensor<64xf32, #list>
  %19 = tensor.empty() : !rows
  %20:4 = sparse_tensor.expand %19 : !rows to memref<?xf32>, memref<?xi1>, memref<?xindex>
  %21 = sparse_tensor.compress %20#0, %20#1, %20#2, %20#3 into %19[%i] : memref<?xf32>, memref<?xi1>, memref<?xindex>, !rows
  sparse_tensor.print %r : !rows
  bufferization.dealloc_tensor %r : !rows
  return
}

func.func @assembly(%pos: tensor<9xindex>, %crd: tensor<5xindex>, %values: tensor<5xf32>, %n: index, %keys: memref<?xindex>, %data: memref<?xf32>, %x: f32) {
  %0 = sparse_tensor.assemble (%pos, %crd), %values : (tensor<9xindex>, tensor<5xindex>), tensor<5xf32> to !rows
  %1:6 = sparse_tensor.disassemble %0 : !rows out_lvls(%pos, %crd : tensor<9xindex>, tensor<5xindex>) out_vals(%values : tensor<5xf32>) -> (tensor<9xindex>, tensor<5xindex>), tensor<5xf32>, (index, index), index
  sparse_tensor.sort hybrid_quick_sort %n, %keys jointly %data {perm_map = #ij, ny = 1 : index} : memref<?xindex> jointly memref<?xf32>
  %2:2 = sparse_tensor.push_back %n, %data, %x, %n : index, memref<?xf32>, f32, index
  %3 = sparse_tensor.storage_specifier.init : !sparse_tensor.storage_specifier<#rows>
  %4 = sparse_tensor.storage_specifier.set %3 lvl_sz at 0 with %n : !sparse_tensor.storage_specifier<#rows>
  %5 = sparse_tensor.storage_specifier.get %4 crd_mem_sz at 1 : !sparse_tensor.storage_specifier<#rows>
  return
}

func.func @kernels(%r: !rows, %d: !dense, %l: !list, %v: tensor<8xf32>, %s: tensor<f32>, %x: f32, %p: !pairs, %b: tensor<8x8xf32, #blocks>, %k: tensor<3x3xf32>, %o: tensor<6x6xf32>) {
  %matrix = tensor.empty() : !rows
  %vector = tensor.empty() : !list
  %0 = linalg.matmul ins(%r, %r : !rows, !rows) outs(%matrix : !rows) -> !rows
  %1 = linalg.matvec ins(%r, %v : !rows, tensor<8xf32>) outs(%v : tensor<8xf32>) -> tensor<8xf32>
  %2 = linalg.generic {indexing_maps = [#i, #i, #i], iterator_types = ["parallel"]} ins(%l, %l : !list, !list) outs(%vector : !list) {
  ^bb0(%a: f32, %c: f32, %out: f32):
    %both = sparse_tensor.binary %a, %c : f32, f32 to f32 overlap = {
    ^bb0(%e: f32, %f: f32):
      %g = arith.subf %e, %f : f32
      sparse_tensor.yield %g : f32
    } left = identity right = {}
    linalg.yield %both : f32
  } -> !list
  %3 = linalg.generic {indexing_maps = [#i, #i], iterator_types = ["parallel"]} ins(%l : !list) outs(%vector : !list) {
  ^bb0(%a: f32, %out: f32):
    %one = sparse_tensor.unary %a : f32 to f32 present = {
    ^bb0(%e: f32):
      sparse_tensor.yield %e : f32
    } absent = {
      %g = arith.constant 1.0 : f32
      sparse_tensor.yield %g : f32
    }
    linalg.yield %one : f32
  } -> !list
  %4 = linalg.generic {indexing_maps = [#i, affine_map<(i) -> ()>], iterator_types = ["reduction"]} ins(%l : !list) outs(%s : tensor<f32>) {
  ^bb0(%a: f32, %out: f32):
    %all = sparse_tensor.reduce %a, %out, %x : f32 {
    ^bb0(%e: f32, %f: f32):
      %g = arith.mulf %e, %f : f32
      sparse_tensor.yield %g : f32
    }
    linalg.yield %all : f32
  } -> tensor<f32>
  %5 = linalg.generic {indexing_maps = [#i, #i], iterator_types = ["parallel"]} ins(%l : !list) outs(%vector : !list) {
  ^bb0(%a: f32, %out: f32):
    %kept = sparse_tensor.select %a : f32 {
    ^bb0(%e: f32):
      %g = arith.cmpf ogt, %e, %x : f32
      sparse_tensor.yield %g : i1
    }
    linalg.yield %kept : f32
  } -> !list
  %6 = linalg.generic {indexing_maps = [#ij, #ij, #ij], iterator_types = ["parallel", "parallel"]} ins(%p, %b : !pairs, tensor<8x8xf32, #blocks>) outs(%d : !dense) {
  ^bb0(%a: f32, %c: f32, %out: f32):
    %sum = arith.addf %a, %c : f32
    linalg.yield %sum : f32
  } -> !dense
  %7 = linalg.generic {indexing_maps = [affine_map<(i, j, k, l) -> (i + k, j + l)>, affine_map<(i, j, k, l) -> (k, l)>, affine_map<(i, j, k, l) -> (i, j)>], iterator_types = ["parallel", "parallel", "reduction", "reduction"]} ins(%r, %k : !rows, tensor<3x3xf32>) outs(%o : tensor<6x6xf32>) {
  ^bb0(%a: f32, %c: f32, %out: f32):
    %product = arith.mulf %a, %c : f32
    %sum = arith.addf %out, %product : f32
    linalg.yield %sum : f32
  } -> tensor<6x6xf32>
  %8 = sparse_tensor.foreach in %r init(%x) : !rows, f32 -> f32 do {
  ^bb0(%i: index, %j: index, %a: f32, %out: f32):
    %sum = arith.addf %a, %out : f32
    sparse_tensor.yield %sum : f32
  }
  return
}

// FOR: lower-sparse-iteration-to-scf
func.func @iteration(%l: !list, %n: index) {
  %space = sparse_tensor.extract_iteration_space %l lvls = 0 : !list -> !sparse_tensor.iter_space<#list, lvls = 0>
  %0 = sparse_tensor.iterate %it in %space at(%i) iter_args(%sum = %n) : !sparse_tensor.iter_space<#list, lvls = 0> -> index {
    %x = sparse_tensor.extract_value %l at %it : !list, !sparse_tensor.iterator<#list, lvls = 0>
    %next = arith.addi %sum, %i : index
    sparse_tensor.yield %next : index
  }
  return
}

// FOR: sparse-reinterpret-map sparsification; sparse-reinterpret-map sparsification cse sparse-vectorization=vl=4; sparse-reinterpret-map sparsification=sparse-emit-strategy=sparse-iterator sparse-space-collapse; sparse-reinterpret-map sparsification=sparse-emit-strategy=sparse-iterator lower-sparse-iteration-to-scf; sparsification-and-bufferization; sparse-assembler
func.func @total(%r: !rows, %s: tensor<f32>) {
  %0 = linalg.generic {indexing_maps = [#ij, affine_map<(i, j) -> ()>], iterator_types = ["reduction", "reduction"]} ins(%r : !rows) outs(%s : tensor<f32>) {
  ^bb0(%a: f32, %out: f32):
    %sum = arith.addf %out, %a : f32
    linalg.yield %sum : f32
  } -> tensor<f32>
  return
}

// FOR: linalg-generalize-named-ops sparse-gpu-codegen=num-threads=0; linalg-generalize-named-ops sparse-gpu-codegen=num-threads=0 gpu-to-llvm; linalg-generalize-named-ops sparse-reinterpret-map sparsification=parallelization-strategy=dense-outer-loop sparse-gpu-codegen; sparsifier
func.func @library_calls(%r: !rows, %d: !dense, %v: tensor<8xf32>) {
  %0 = linalg.matvec ins(%r, %v : !rows, tensor<8xf32>) outs(%v : tensor<8xf32>) -> tensor<8xf32>
  %1 = linalg.matmul ins(%r, %d : !rows, !dense) outs(%d : !dense) -> !dense
  return
}

// FOR: pre-sparsification-rewrite sparse-reinterpret-map sparsification; sparse-reinterpret-map sparsification sparse-tensor-codegen; sparse-reinterpret-map sparsification sparse-tensor-conversion; sparsification-and-bufferization
func.func @merged(%a: !list, %b: !list, %x: f32) {
  %e = tensor.empty() : !list
  %0 = linalg.generic {indexing_maps = [#i, #i, #i], iterator_types = ["parallel"]} ins(%a, %b : !list, !list) outs(%e : !list) {
  ^bb0(%l: f32, %r: f32, %out: f32):
    %p = arith.mulf %l, %x : f32
    %q = math.absf %r : f32
    %s = arith.subf %p, %q : f32
    linalg.yield %s : f32
  } -> !list
  return
}

// FOR: stage-sparse-ops lower-sparse-ops-to-foreach lower-sparse-foreach-to-scf; stage-sparse-ops lower-sparse-ops-to-foreach lower-sparse-foreach-to-scf sparse-tensor-codegen sparse-buffer-rewrite sparse-storage-specifier-to-llvm; sparsification-and-bufferization; sparse-assembler
func.func @conversions(%r: !rows, %d: !dense) {
  %0 = sparse_tensor.convert %r : !rows to tensor<8x8xf32, #columns>
  %1 = sparse_tensor.convert %d : !dense to !rows
  %2 = tensor.collapse_shape %r [[0, 1]] : !rows into tensor<64xf32, #list>
  %3 = sparse_tensor.concatenate %r, %d {dimension = 0 : index} : !rows, !dense to tensor<16x8xf32, #rows>
  return
}
