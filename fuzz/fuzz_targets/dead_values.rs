//! Fuzzes `remove-dead-values`.
#![no_main]

libfuzzer_sys::fuzz_target!(init: mlir_fuzz_targets::hand_over("dead_values"), |_case: &[u8]| {});
