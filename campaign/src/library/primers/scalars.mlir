!v = vector<4xf32>

// FOR: arith-int-range-narrowing=int-bitwidths-supported=8,16,32; int-range-optimizations; arith-unsigned-when-equivalent; arith-emulate-wide-int=widest-int-supported=32; arith-expand
func.func @narrow(%a: i8, %b: i16) {
  %k = arith.constant 7 : i64
  %0 = arith.extui %a : i8 to i64
  %1 = arith.extui %b : i16 to i64
  %2 = arith.muli %0, %1 : i64
  %3 = arith.shrsi %2, %k : i64
  %4 = arith.cmpi slt, %3, %0 : i64
  %5 = arith.select %4, %2, %k : i64
  %6 = arith.maxsi %5, %1 : i64
  %7 = arith.index_cast %6 : i64 to index
  %8 = arith.sitofp %3 : i64 to f32
  return
}

// FOR: "arith-emulate-unsupported-floats=source-types=bf16,f8E4M3FN target-type=f32"; "arith-expand=include-bf16 include-f8e8m0 include-f4e2m1"; convert-arith-to-amdgpu=chipset=gfx950; convert-arith-to-apfloat; convert-math-to-apfloat
func.func @small_floats(%v: !v, %h: bf16, %b: f8E4M3FN, %scale: vector<4xf8E8M0FNU>) {
  %0 = arith.mulf %h, %h : bf16
  %1 = math.fma %b, %b, %b : f8E4M3FN
  %2 = arith.truncf %v : !v to vector<4xf8E4M3FN>
  %3 = arith.extf %2 : vector<4xf8E4M3FN> to !v
  %4 = arith.scaling_truncf %3, %scale : !v, vector<4xf8E8M0FNU> to vector<4xf4E2M1FN>
  %5 = arith.scaling_extf %4, %scale : vector<4xf4E2M1FN>, vector<4xf8E8M0FNU> to !v
  %6 = arith.extf %0 : bf16 to f32
  return
}

// FOR: math-sincos-fusion; math-uplift-to-fma; math-expand-ops; convert-math-to-funcs=convert-ctlz; convert-math-to-libm; convert-math-to-xevm; convert-math-to-rocdl; convert-math-to-spirv; convert-complex-to-standard
func.func @fast(%x: f32, %v: !v, %k: i32) {
  %0 = math.sin %x fastmath<fast> : f32
  %1 = math.cos %x fastmath<fast> : f32
  %2 = arith.mulf %0, %1 fastmath<fast> : f32
  %3 = arith.addf %2, %x fastmath<fast> : f32
  %three = arith.constant dense<3.0> : !v
  %4 = math.powf %v, %three fastmath<afn> : !v
  %5 = math.fpowi %3, %k : f32, i32
  %6 = math.ctlz %k : i32
  %i = complex.constant [0.0 : f32, 1.0 : f32] : complex<f32>
  %7 = complex.create %5, %x : complex<f32>
  %8 = complex.div %7, %i : complex<f32>
  return
}

// FOR: memref-emulate-wide-int=widest-int-supported=32; convert-to-emitc
func.func @wide(%i: index) {
  %x = arith.constant 1 : i64
  %0 = memref.alloc() : memref<4xi64>
  memref.store %x, %0[%i] : memref<4xi64>
  %1 = memref.load %0[%i] : memref<4xi64>
  memref.store %1, %0[%i] : memref<4xi64>
  return
}
