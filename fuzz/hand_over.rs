//! A target's libFuzzer runs inside the plain `mlir-fuzz`, with the target's command line.
//!
//! cargo-fuzz instruments what it builds, but here that would be only the fuzzer's own safe Rust:
//! coverage and oracles come from MLIR in a worker. Instrumenting it would cost a second, slower
//! build of everything, and time in each test.

use std::os::unix::process::CommandExt;
use std::process::{Command, exit};

/// Replaces this process.
pub fn hand_over(target: &str) {
    let program = env!("MLIR_FUZZ_PROGRAM");
    let mut command = Command::new(program);
    let error = command.args(["libfuzzer", target, "--"]).args(std::env::args_os()).exec();
    eprintln!("error: cannot start {program}: {error}; run `cargo fuzz build`");
    exit(2)
}
