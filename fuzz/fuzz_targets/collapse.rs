//! Fuzzes `test-scf-parallel-loop-collapsing`.
#![no_main]

libfuzzer_sys::fuzz_target!(init: mlir_fuzz_targets::hand_over("collapse"), |_case: &[u8]| {});
