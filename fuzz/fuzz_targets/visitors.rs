//! Fuzzes `test-ir-visitors`.
#![no_main]

libfuzzer_sys::fuzz_target!(init: mlir_fuzz_targets::hand_over("visitors"), |_case: &[u8]| {});
