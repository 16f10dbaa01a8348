//! What an MLIR program computes.
