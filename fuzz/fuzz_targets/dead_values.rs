//! Fuzzes `remove-dead-values`.
#![no_main]

campaign::fuzz_target!(DeadValues, env!("MLIR_FUZZ_WORKER"));
