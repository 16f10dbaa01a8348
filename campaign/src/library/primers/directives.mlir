!buffer = memref<8xf32>

// FOR: convert-openmp-to-llvm; convert-to-llvm
omp.declare_reduction @sum : f32 init {
^bb0(%x: f32):
  omp.yield(%x : f32)
} combiner {
^bb0(%a: f32, %b: f32):
  %0 = arith.addf %a, %b : f32
  omp.yield(%0 : f32)
}
func.func @loops(%n: index, %m: !buffer, %x: f32, %p: !llvm.ptr, %c: i1, %k: i32) {
  omp.parallel if(%c) num_threads(%k : i32) {
    omp.wsloop reduction(@sum %p -> %private : !llvm.ptr) {
      omp.loop_nest (%i) : index = (%n) to (%n) step (%n) {
        memref.store %x, %m[%i] : !buffer
        omp.yield
      }
    }
    omp.terminator
  }
  omp.simd {
    omp.loop_nest (%i) : index = (%n) to (%n) step (%n) {
      omp.yield
    }
  }
  omp.sections {
    omp.section {
      omp.terminator
    }
    omp.terminator
  }
  omp.atomic.update %p : !llvm.ptr {
  ^bb0(%old: i32):
    %new = arith.addi %old, %k : i32
    omp.yield(%new : i32)
  }
  return
}

// FOR: omp-offload-privatization-prepare
omp.private {type = firstprivate} @copy : i32 copy {
^bb0(%from: !llvm.ptr, %to: !llvm.ptr):
  omp.yield(%to : !llvm.ptr)
}
llvm.func @offload(%p: !llvm.ptr, %n: i64) {
  %bounds = omp.map.bounds lower_bound(%n : i64) upper_bound(%n : i64)
  %map = omp.map.info var_ptr(%p : !llvm.ptr, i32) map_clauses(tofrom) capture(ByRef) bounds(%bounds) -> !llvm.ptr
  omp.target nowait map_entries(%map -> %a : !llvm.ptr) private(@copy %p -> %b [map_idx=0] : !llvm.ptr) {
    %0 = llvm.load %b : !llvm.ptr -> i32
    omp.terminator
  }
  omp.target_data map_entries(%map : !llvm.ptr) {
    omp.terminator
  }
  llvm.return
}

// FOR: acc-implicit-data; acc-implicit-declare; acc-implicit-routine; acc-legalize-serial; acc-specialize-for-host; convert-openacc-to-scf; openacc-legalize-data-values
memref.global @table : memref<8xf32> = dense<0.0>
func.func private @callee(!buffer)
func.func @accelerated(%m: !buffer, %scalar: memref<f32>, %n: index, %x: f32, %c: i1) {
  %bounds = acc.bounds lowerbound(%n : index) upperbound(%n : index)
  %in = acc.copyin varPtr(%m : !buffer) bounds(%bounds) -> !buffer
  acc.parallel dataOperands(%in : !buffer) if(%c) {
    acc.loop gang control(%i : index) = (%n : index) to (%n : index) step (%n : index) {
      memref.store %x, %m[%i] : !buffer
      acc.yield
    } attributes {independent = [#acc.device_type<none>]}
    acc.yield
  }
  acc.copyout accPtr(%in : !buffer) to varPtr(%m : !buffer)
  acc.kernels {
    %0 = memref.load %scalar[] : memref<f32>
    %1 = memref.get_global @table : !buffer
    func.call @callee(%1) : (!buffer) -> ()
    acc.terminator
  }
  %new = acc.create varPtr(%m : !buffer) -> !buffer
  acc.enter_data if(%c) dataOperands(%new : !buffer)
  acc.data dataOperands(%new : !buffer) {
    acc.serial {
      memref.store %x, %m[%n] : !buffer
      acc.yield
    }
    acc.terminator
  }
  %device = acc.getdeviceptr varPtr(%m : !buffer) -> !buffer
  acc.exit_data if(%c) dataOperands(%device : !buffer)
  %update = acc.update_device varPtr(%m : !buffer) -> !buffer
  acc.update if(%c) dataOperands(%update : !buffer)
  acc.atomic.update %scalar : memref<f32> {
  ^bb0(%old: f32):
    %sum = arith.addf %old, %x : f32
    acc.yield %sum : f32
  }
  return
}

// FOR: async-func-to-async-runtime async-to-async-runtime async-runtime-ref-counting convert-async-to-llvm; async-to-async-runtime async-runtime-policy-based-ref-counting
async.func @later(%x: f32) -> !async.value<f32> {
  async.return %x : f32
}
func.func @tasks(%x: f32, %n: index, %c: i1) {
  %token, %value = async.execute -> !async.value<f32> {
    async.yield %x : f32
  }
  %next = async.execute [%token] (%value as %y: !async.value<f32>) {
    cf.assert %c, "holds"
    async.await %token : !async.token
    async.yield
  }
  %group = async.create_group %n : !async.group
  %0 = async.add_to_group %next, %group : !async.token
  async.await_all %group
  %1 = async.call @later(%x) : (f32) -> !async.value<f32>
  %2 = async.await %1 : !async.value<f32>
  return
}

emitc.global static @counts : !emitc.array<4xi32> = dense<0>
emitc.func @twice(%a: i32) -> i32 {
  %0 = emitc.add %a, %a : (i32, i32) -> i32
  emitc.return %0 : i32
}
func.func @c(%a: i32, %c: i1, %n: !emitc.size_t) {
  %0 = emitc.expression %a : (i32) -> i32 {
    %1 = emitc.mul %a, %a : (i32, i32) -> i32
    emitc.yield %1 : i32
  }
  %v = "emitc.variable"() {value = #emitc.opaque<"">} : () -> !emitc.lvalue<i32>
  emitc.for %i = %n to %n step %n : !emitc.size_t {
    emitc.assign %0 : i32 to %v : !emitc.lvalue<i32>
  }
  %2 = emitc.get_global @counts : !emitc.array<4xi32>
  %3 = emitc.subscript %2[%n] : (!emitc.array<4xi32>, !emitc.size_t) -> !emitc.lvalue<i32>
  %4 = emitc.load %3 : !emitc.lvalue<i32>
  %5 = emitc.call @twice(%4) : (i32) -> i32
  %6 = emitc.apply "&"(%v) : (!emitc.lvalue<i32>) -> !emitc.ptr<i32>
  return
}

llvm.mlir.global internal constant @text("ab") : !llvm.array<2 x i8>
llvm.mlir.global external @pair() : !llvm.struct<(i32, f32)> {
  %0 = llvm.mlir.zero : !llvm.struct<(i32, f32)>
  llvm.return %0 : !llvm.struct<(i32, f32)>
}
llvm.func @takes(%p: !llvm.ptr {llvm.byval = i64, llvm.align = 16 : i64}, %q: !llvm.ptr {llvm.noalias}) -> i32 {
  %0 = llvm.load %p : !llvm.ptr -> i32
  llvm.store %0, %q : i32, !llvm.ptr
  llvm.return %0 : i32
}
llvm.func @slots(%byte: i8) {
  %one = llvm.mlir.constant(1 : i32) : i32
  %size = llvm.mlir.constant(8 : i64) : i64
  %slot = llvm.alloca %one x !llvm.struct<(i32, f32)> : (i32) -> !llvm.ptr
  %global = llvm.mlir.addressof @pair : !llvm.ptr
  "llvm.intr.memset"(%slot, %byte, %size) {isVolatile = false} : (!llvm.ptr, i8, i64) -> ()
  "llvm.intr.memcpy"(%slot, %global, %size) {isVolatile = false} : (!llvm.ptr, !llvm.ptr, i64) -> ()
  %field = llvm.getelementptr %slot[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i32, f32)>
  %0 = llvm.load %field : !llvm.ptr -> f32
  %1 = llvm.call @takes(%slot, %global) : (!llvm.ptr, !llvm.ptr) -> i32
  llvm.return
}

// FOR: convert-to-llvm
module attributes {dlti.dl_spec = #dlti.dl_spec<#dlti.dl_entry<index, 32 : i32>>, mpi.dlti = #dlti.map<"MPI:Implementation" = "MPICH">} {
  func.func @messages(%m: !buffer {bufferization.writable = true}, %i: i32) attributes {llvm.emit_c_interface} {
    %world = mpi.comm_world : !mpi.comm
    mpi.send(%m, %i, %i, %world) : !buffer, i32, i32
    return
  }
}

// FOR: acc-if-clause-lowering; acc-specialize-for-host=enable-host-fallback; acc-implicit-data; openacc-legalize-data-values; offload-livein-value-canonicalization; acc-loop-tiling
acc.private.recipe @own : memref<f32> init {
^bb0(%m: memref<f32>):
  %0 = memref.alloca() : memref<f32>
  acc.yield %0 : memref<f32>
}
acc.reduction.recipe @adds : memref<f32> reduction_operator <add> init {
^bb0(%m: memref<f32>):
  acc.yield %m : memref<f32>
} combiner {
^bb0(%a: memref<f32>, %b: memref<f32>):
  acc.yield %a : memref<f32>
}
func.func @clauses(%m: !buffer, %s: memref<f32>, %c: i1, %n: i32) {
  %one = arith.constant 1 : i32
  %at = arith.constant 2 : index
  %in = acc.copyin varPtr(%m : !buffer) -> !buffer
  %private = acc.private varPtr(%s : memref<f32>) recipe(@own) -> memref<f32>
  %sum = acc.reduction varPtr(%s : memref<f32>) recipe(@adds) -> memref<f32>
  acc.parallel dataOperands(%in : !buffer) private(%private : memref<f32>) reduction(%sum : memref<f32>) if(%c) {
    acc.loop tile({%one : i32, %n : i32}) control(%i : i32, %j : i32) = (%one, %one : i32, i32) to (%n, %n : i32, i32) step (%one, %one : i32, i32) {
      %0 = memref.load %m[%at] : !buffer
      memref.store %0, %s[] : memref<f32>
      acc.yield
    } attributes {independent = [#acc.device_type<none>]}
    acc.yield
  }
  acc.copyout accPtr(%in : !buffer) to varPtr(%m : !buffer)
  return
}

// FOR: acc-specialize-for-device; acc-specialize-for-host; acc-implicit-declare; acc-implicit-routine; convert-openacc-to-scf
memref.global @shared : memref<f32> = dense<0.0>
acc.routine @on_device func(@routine) seq
func.func private @helper()
func.func @routine(%m: !buffer, %old_value: memref<f32>, %c: i1) attributes {acc.routine_info = #acc.routine_info<[@on_device]>, acc.specialized_routine = #acc.specialized_routine<@on_device, <seq>, "routine">} {
  %0 = memref.get_global @shared : memref<f32>
  %new = acc.create varPtr(%m : !buffer) -> !buffer
  acc.enter_data if(%c) dataOperands(%new : !buffer)
  %token = acc.declare_enter dataOperands(%new : !buffer)
  acc.declare_exit token(%token) dataOperands(%new : !buffer)
  %device = acc.use_device varPtr(%m : !buffer) -> !buffer
  acc.host_data dataOperands(%device : !buffer) {
    func.call @helper() : () -> ()
    acc.terminator
  }
  acc.serial {
    acc.atomic.capture {
      acc.atomic.update %0 : memref<f32> {
      ^bb0(%old: f32):
        %twice = arith.addf %old, %old : f32
        acc.yield %twice : f32
      }
      acc.atomic.read %old_value = %0 : memref<f32>, memref<f32>, f32
    }
    acc.yield
  }
  return
}

// FOR: convert-openmp-to-llvm; convert-to-llvm; canonicalize
func.func @teams(%n: index, %m: !buffer, %x: f32) {
  omp.teams {
    omp.distribute {
      omp.loop_nest (%i) : index = (%n) to (%n) step (%n) {
        memref.store %x, %m[%i] : !buffer
        omp.yield
      }
    }
    omp.terminator
  }
  omp.parallel {
    omp.cancel cancellation_construct_type(parallel)
    omp.taskloop {
      omp.loop_nest (%i) : index = (%n) to (%n) step (%n) {
        omp.yield
      }
    }
    omp.terminator
  }
  return
}
