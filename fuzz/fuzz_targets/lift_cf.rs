//! Fuzzes `lift-cf-to-scf`.
#![no_main]

campaign::fuzz_target!(LiftCf, env!("MLIR_FUZZ_WORKER"));
