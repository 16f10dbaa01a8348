// Corners of the semantics, each printed so that the interpreter and the runner can be compared.
memref.global "private" constant @table : memref<2x3xi16> = dense<[[1, -2, 3], [4, 5, -32768]]>

func.func @factorial(%n: i32) -> i32 {
  %one = arith.constant 1 : i32
  %done = arith.cmpi sle, %n, %one : i32
  cf.cond_br %done, ^exit(%one : i32), ^recurse
^recurse:
  %less = arith.subi %n, %one : i32
  %inner = func.call @factorial(%less) : (i32) -> i32
  %product = arith.muli %n, %inner : i32
  cf.br ^exit(%product : i32)
^exit(%result: i32):
  return %result : i32
}

func.func @affine(%n: index) {
  %floor = affine.apply affine_map<(n) -> ((-n * 3 + 1) floordiv 4 + (-n) mod 5 - n ceildiv 2)>(%n)
  vector.print %floor : index
  %zero = arith.constant 0 : index
  %sum = affine.for %i = max affine_map<()[n] -> (-3, -n)>()[%n] to min affine_map<()[n] -> (n, 9)>()[%n] step 2 iter_args(%s = %zero) -> index {
    %part = affine.if affine_set<(i)[n] : (i mod 3 == 0, n - i >= 2)>(%i)[%n] -> index {
      affine.yield %i : index
    } else {
      affine.yield %n : index
    }
    %next = index.add %s, %part
    affine.yield %next : index
  }
  vector.print %sum : index
  %total = affine.parallel (%i, %j) = (0, max(1, %n - 5)) to (3, %n) step (1, 2) reduce ("addi") -> i64 {
    %cell = affine.max affine_map<(i, j) -> (i * 10, j)>(%i, %j)
    %number = index.casts %cell : index to i64
    affine.yield %number : i64
  }
  vector.print %total : i64
  %three = arith.constant 3 : index
  %digits:2 = affine.delinearize_index %n into (%n, %three) : index, index
  vector.print %digits#0 : index
  vector.print %digits#1 : index
  return
}

func.func @views(%one: index) {
  %table = memref.get_global @table : memref<2x3xi16>
  %turned = memref.transpose %table (i, j) -> (j, i) : memref<2x3xi16> to memref<3x2xi16, strided<[1, 3]>>
  %row = memref.subview %turned[2, 0] [1, 2] [1, 1] : memref<3x2xi16, strided<[1, 3]>> to memref<2xi16, strided<[3], offset: 2>>
  %last = memref.load %row[%one] : memref<2xi16, strided<[3], offset: 2>>
  vector.print %last : i16
  %flat = memref.collapse_shape %table [[0, 1]] : memref<2x3xi16> into memref<6xi16>
  %other = memref.expand_shape %flat [[0, 1]] output_shape [3, 2] : memref<6xi16> into memref<3x2xi16>
  %middle = memref.load %other[%one, %one] : memref<3x2xi16>
  vector.print %middle : i16
  return
}

func.func @floats(%big: i64, %x: f32) {
  %rounded = arith.uitofp %big : i64 to f32
  %bits = arith.bitcast %rounded : f32 to i32
  vector.print %bits : i32
  %minus = arith.constant -0.0 : f32
  %zero = arith.subf %x, %x : f32
  %least = arith.minimumf %zero, %minus : f32
  vector.print %least : f32
  %nan = arith.divf %zero, %zero : f32
  %number = arith.maxnumf %nan, %x : f32
  vector.print %number : f32
  %unordered = arith.cmpf ult, %nan, %x : f32
  vector.print %unordered : i1
  return
}

func.func @main() {
  %five = arith.constant 5 : i32
  %factorial = func.call @factorial(%five) : (i32) -> i32
  vector.print %factorial : i32
  %seven = arith.constant 7 : index
  func.call @affine(%seven) : (index) -> ()
  %one = arith.constant 1 : index
  func.call @views(%one) : (index) -> ()
  %big = arith.constant 0x8000008000000001 : i64
  %x = arith.constant 2.5 : f32
  func.call @floats(%big, %x) : (i64, f32) -> ()
  %lanes = arith.constant dense<[[-7, 7], [127, -128]]> : vector<2x2xi8>
  %low, %high = arith.mulsi_extended %lanes, %lanes : vector<2x2xi8>
  vector.print %high : vector<2x2xi8>
  vector.print str "done\n"
  return
}
