// RUN: mlir-opt %s --pass-pipeline='builtin.module(test-scf-parallel-loop-collapsing{collapsed-indices-0=0,1})'
// The collapsed loop has no result, and the old one is erased while the store still uses its own.
// fails-on: 19 22
// failure: dangling-use
func.func @largest_row(%rows: index, %columns: index, %out: memref<index>) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %largest = scf.parallel (%row, %column) = (%zero, %zero) to (%rows, %columns) step (%one, %one) init (%zero) -> index {
    scf.reduce(%row : index) {
    ^bb0(%left: index, %right: index):
      %larger = arith.maxui %left, %right : index
      scf.reduce.return %larger : index
    }
  }
  memref.store %largest, %out[] : memref<index>
  return
}
