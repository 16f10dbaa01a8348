//! Fuzzes `test-ir-visitors`.
#![no_main]

campaign::fuzz_target!(Visitors, env!("MLIR_FUZZ_WORKER"));
