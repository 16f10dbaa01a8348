//! Builds the program that workers run in. cargo-fuzz's sanitizer would take over the allocator
//! and the signals that the oracles need, so it is the plain `mlir-fuzz`.

use std::env;
use std::error::Error;
use std::path::PathBuf;
use std::process::Command;

fn main() -> Result<(), Box<dyn Error>> {
    let root = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?).join("..").canonicalize()?;
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let worker = out.join("mlir-fuzz");
    println!("cargo::rustc-env=MLIR_FUZZ_WORKER={}", worker.display());
    println!("cargo::rerun-if-changed=../passes/src");
    println!("cargo::rerun-if-changed=../ir/src");
    if env::var_os("CARGO_CFG_FUZZING").is_none() {
        return Ok(());
    }

    // The workspace's own folder may hold the build already, unless this build has it locked.
    let shared = root.join("target");
    let target = if out.starts_with(&shared) { out.join("target") } else { shared };
    let status = Command::new(env::var("CARGO")?)
        .args(["build", "--release", "--locked", "--bin", "mlir-fuzz", "--target-dir"])
        .arg(&target)
        .current_dir(&root)
        .env_remove("CARGO_ENCODED_RUSTFLAGS")
        .env_remove("RUSTFLAGS")
        .status()?;
    if !status.success() {
        return Err("cannot build the worker".into());
    }
    std::fs::copy(target.join("release/mlir-fuzz"), worker)?;
    Ok(())
}
