//! Fuzzes every pass.
#![no_main]

campaign::fuzz_target!(All, env!("MLIR_FUZZ_WORKER"));
