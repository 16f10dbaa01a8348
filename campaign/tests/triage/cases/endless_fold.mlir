// RUN: mlir-opt %s --pass-pipeline='builtin.module(convert-ub-to-llvm)'
%large = arith.constant dense<4096> : tensor<1000xi32>
%zero = arith.constant 0 : i32
%self = arith.addi %self, %zero : i32
