!pair = !llvm.struct<(i32, array<2 x f32>)>
#file = #llvm.di_file<"a.c" in "src">
#unit = #llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_C, file = #file, isOptimized = true, emissionKind = Full>
#program = #llvm.di_subprogram<compileUnit = #unit, scope = #file, name = "f", file = #file, subprogramFlags = Definition>
#variable = #llvm.di_local_variable<scope = #program, name = "x">
#scope = #llvm.alias_scope<id = distinct[1]<>, domain = #llvm.alias_scope_domain<id = distinct[2]<>>>

// FOR: sroa; sroa mem2reg
llvm.func @aggregate(%x: i32, %byte: i8, %from: !llvm.ptr, %c: i1) -> f32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %size = llvm.mlir.constant(12 : i32) : i32
  %slot = llvm.alloca %one x !pair : (i32) -> !llvm.ptr
  "llvm.intr.memset"(%slot, %byte, %size) {isVolatile = false} : (!llvm.ptr, i8, i32) -> ()
  llvm.store %x, %slot : i32, !llvm.ptr
  llvm.cond_br %c, ^copy, ^read
^copy:
  "llvm.intr.memmove"(%slot, %from, %size) {isVolatile = false} : (!llvm.ptr, !llvm.ptr, i32) -> ()
  llvm.br ^read
^read:
  %field = llvm.getelementptr inbounds %slot[0, 1, 1] : (!llvm.ptr) -> !llvm.ptr, !pair
  %0 = llvm.load %field : !llvm.ptr -> f32
  llvm.return %0 : f32
}

// FOR: mem2reg; canonicalize
llvm.func @punned(%x: i64, %byte: i8, %to: !llvm.ptr) -> f32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %size = llvm.mlir.constant(8 : i32) : i32
  %slot = llvm.alloca %one x i64 : (i32) -> !llvm.ptr
  llvm.intr.lifetime.start %slot : !llvm.ptr
  llvm.store %x, %slot : i64, !llvm.ptr
  "llvm.intr.memset"(%slot, %byte, %size) {isVolatile = false} : (!llvm.ptr, i8, i32) -> ()
  %1 = llvm.load %slot : !llvm.ptr -> i8
  llvm.store %1, %to : i8, !llvm.ptr
  %0 = llvm.load %slot : !llvm.ptr -> f32
  llvm.intr.lifetime.end %slot : !llvm.ptr
  llvm.return %0 : f32
}

// FOR: inline; llvm-add-comdats; llvm-use-default-visibility=visibility=hidden; symbol-privatize symbol-dce
llvm.func linkonce_odr @copies(%p: !llvm.ptr {llvm.byval = i64, llvm.align = 16 : i64}, %q: !llvm.ptr {llvm.noalias}, %n: i32) -> i64 {
  %buffer = llvm.alloca %n x i64 : (i32) -> !llvm.ptr
  llvm.intr.dbg.declare #variable = %buffer : !llvm.ptr
  llvm.intr.experimental.noalias.scope.decl #scope
  %0 = llvm.load %p {alias_scopes = [#scope]} : !llvm.ptr -> i64
  %1 = llvm.cmpxchg %q, %0, %0 acq_rel monotonic : !llvm.ptr, i64
  llvm.store %0, %buffer {noalias_scopes = [#scope]} : i64, !llvm.ptr
  llvm.return %0 : i64
}
llvm.func @passes(%p: !llvm.ptr, %n: i32) -> i64 {
  %slot = llvm.alloca %n x i64 : (i32) -> !llvm.ptr
  %0 = llvm.call @copies(%slot, %p, %n) : (!llvm.ptr, !llvm.ptr, i32) -> i64
  llvm.return %0 : i64
}

// FOR: inline; canonicalize; llvm-legalize-for-export; sccp; ensure-debug-info-scope-on-llvm-func
llvm.func @personality(...) -> i32
llvm.func internal @throws(%x: i32) -> i32 {
  llvm.switch %x : i32, ^done(%x : i32) [1: ^done(%x : i32), 2: ^stop]
^stop:
  llvm.unreachable
^done(%0: i32):
  llvm.return %0 : i32
}
llvm.func @catches(%x: i32) -> i32 attributes {personality = @personality} {
  %0 = llvm.invoke @throws(%x) to ^done unwind ^pad : (i32) -> i32
^done:
  %f = llvm.mlir.addressof @throws : !llvm.ptr
  %1 = llvm.call %f(%0) : !llvm.ptr, (i32) -> i32
  llvm.return %1 : i32
^pad:
  %2 = llvm.landingpad cleanup : !llvm.struct<(ptr, i32)>
  llvm.resume %2 : !llvm.struct<(ptr, i32)>
}

// FOR: llvm-target-to-data-layout; llvm-target-to-target-features; llvm-optimize-for-nvvm-target
module attributes {llvm.target = #llvm.target<triple = "x86_64-unknown-linux", chip = "skylake">} {
  llvm.func @halves(%x: f16) -> f16 {
    %0 = llvm.fdiv %x, %x : f16
    llvm.return %0 : f16
  }
}

// FOR: duplicate-function-elimination; inline; sccp; symbol-dce; convert-func-to-llvm; llvm-request-c-wrappers convert-to-llvm
func.func private @first(%x: i32) -> i32 {
  %0 = arith.muli %x, %x : i32
  return %0 : i32
}
func.func private @second(%x: i32) -> i32 {
  %0 = arith.muli %x, %x : i32
  return %0 : i32
}
func.func @both() {
  %k = arith.constant 3 : i32
  %f = constant @second : (i32) -> i32
  %0 = call @first(%k) : (i32) -> i32
  %1 = call_indirect %f(%0) : (i32) -> i32
  return
}

// FOR: mlprogram-pipeline-globals; one-shot-bufferize; inline
ml_program.global private mutable @state(dense<1> : tensor<4xi32>) : tensor<4xi32>
func.func @resets(%t: tensor<4xi32>) {
  ml_program.global_store @state = %t : tensor<4xi32>
  return
}
func.func @reloads(%t: tensor<4xi32>) {
  %0 = ml_program.global_load @state : tensor<4xi32>
  %1 = ml_program.global_load @state : tensor<4xi32>
  call @resets(%1) : (tensor<4xi32>) -> ()
  ml_program.global_store @state = %0 : tensor<4xi32>
  ml_program.global_store @state = %t : tensor<4xi32>
  return
}

// FOR: wrap-emitc-func-in-class; form-expressions; inline
emitc.func @element(%a: !emitc.array<4xi32> {emitc.name_hint = "a"}, %s: !emitc.ptr<i32>, %i: i32) -> i32 {
  %0 = emitc.subscript %a[%i] : (!emitc.array<4xi32>, i32) -> !emitc.lvalue<i32>
  %1 = emitc.load %0 : !emitc.lvalue<i32>
  %2 = emitc.mul %1, %i : (i32, i32) -> i32
  %3 = emitc.cmp lt, %2, %2 : (i32, i32) -> i1
  %4 = emitc.conditional %3, %2, %i : i32
  %5 = emitc.call_opaque "abs"(%4) : (i32) -> i32
  emitc.return %5 : i32
}

// FOR: convert-pdl-to-pdl-interp; canonicalize convert-pdl-to-pdl-interp
pdl.pattern @replaces : benefit(1) {
  %type = type
  %types = types
  %value = attribute = 1 : i32
  %x = operand : %type
  %rest = operands : %types
  %inner = operation "a.inner"(%x : !pdl.value) -> (%type : !pdl.type)
  %0 = result 0 of %inner
  %root = operation "a.outer"(%0, %rest : !pdl.value, !pdl.range<value>) {"k" = %value} -> (%types : !pdl.range<type>)
  %checked = apply_native_constraint "fits"(%x : !pdl.value) : !pdl.attribute
  rewrite %root {
    %all = range %x, %rest : !pdl.value, !pdl.range<value>
    %made = apply_native_rewrite "make"(%checked : !pdl.attribute) : !pdl.attribute
    %new = operation "a.new"(%all : !pdl.range<value>) {"k" = %made} -> (%types : !pdl.range<type>)
    replace %root with %new
    erase %inner
  }
}
pdl.pattern @two_roots : benefit(2) {
  %type = type : i32
  %x = operand
  %source = operation "a.inner"(%x : !pdl.value) -> (%type : !pdl.type)
  %all = results of %source
  %first = results 0 of %source -> !pdl.value
  %left = operation "a.outer"(%all : !pdl.range<value>)
  %right = operation (%first, %x : !pdl.value, !pdl.value)
  rewrite with "merge"(%left, %right : !pdl.operation, !pdl.operation)
}

// FOR: transform-infer-effects; transform-dialect-check-uses; canonicalize; inline
module attributes {transform.with_named_sequence} {
  transform.named_sequence @unrolls(%loop: !transform.any_op {transform.consumed}) {
    transform.loop.unroll %loop {factor = 2} : !transform.any_op
    transform.yield
  }
  transform.named_sequence @script(%root: !transform.any_op) {
    %0 = transform.structured.match ops{["scf.for"]} in %root : (!transform.any_op) -> !transform.any_op
    %1 = transform.merge_handles %0 : !transform.any_op
    transform.foreach %1 : !transform.any_op {
    ^bb0(%loop: !transform.any_op):
      transform.include @unrolls failures(propagate) (%loop) : (!transform.any_op) -> ()
    }
    transform.yield
  }
}

// FOR: async-to-async-runtime async-runtime-ref-counting async-runtime-ref-counting-opt; async-to-async-runtime async-runtime-policy-based-ref-counting; async-func-to-async-runtime async-to-async-runtime convert-async-to-llvm
async.func @waits(%v: !async.value<f32>) -> !async.token {
  %0 = async.await %v : !async.value<f32>
  return
}
func.func @spawns(%x: f32, %c: i1) {
  %token, %value = async.execute -> !async.value<f32> {
    async.yield %x : f32
  }
  %next = async.execute [%token] {
    scf.if %c {
      async.await %token : !async.token
    }
    async.yield
  }
  %0 = async.call @waits(%value) : (!async.value<f32>) -> !async.token
  cf.cond_br %c, ^wait, ^done
^wait:
  async.await %next : !async.token
  cf.br ^done
^done:
  return
}

// FOR: async-runtime-ref-counting-opt; convert-async-to-llvm
func.func @counted(%t: !async.token) {
  async.runtime.add_ref %t {count = 1 : i64} : !async.token
  async.runtime.await %t : !async.token
  async.runtime.drop_ref %t {count = 1 : i64} : !async.token
  return
}

// FOR: convert-to-llvm; canonicalize
func.func @pointers(%m: memref<?xf32, #ptr.generic_space>, %i: index) {
  %0 = ptr.to_ptr %m : memref<?xf32, #ptr.generic_space> -> !ptr.ptr<#ptr.generic_space>
  %1 = ptr.get_metadata %m : memref<?xf32, #ptr.generic_space>
  %2 = ptr.ptr_add %0, %i : !ptr.ptr<#ptr.generic_space>, index
  %3 = ptr.from_ptr %2 metadata %1 : !ptr.ptr<#ptr.generic_space> -> memref<?xf32, #ptr.generic_space>
  %4 = ptr.constant #ptr.null : !ptr.ptr<#ptr.generic_space>
  return
}
