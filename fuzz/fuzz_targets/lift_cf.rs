//! Fuzzes `lift-cf-to-scf`.
#![no_main]

libfuzzer_sys::fuzz_target!(init: mlir_fuzz_targets::hand_over("lift_cf"), |_case: &[u8]| {});
