//! Fuzzes every pass.
#![no_main]

libfuzzer_sys::fuzz_target!(init: mlir_fuzz_targets::hand_over("all"), |_case: &[u8]| {});
