//! Fuzzes `test-scf-parallel-loop-collapsing`.
#![no_main]

campaign::fuzz_target!(Collapse, env!("MLIR_FUZZ_WORKER"));
