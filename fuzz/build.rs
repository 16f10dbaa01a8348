//! Builds the plain `mlir-fuzz`, to which the targets hand over.

use std::env;
use std::error::Error;
use std::path::PathBuf;
use std::process::Command;

const SOURCES: [&str; 9] = [
    "Cargo.lock",
    "src",
    "seeds",
    "campaign",
    "generator",
    "interpreter",
    "ir",
    "minimizer",
    "passes",
];

fn main() -> Result<(), Box<dyn Error>> {
    let root = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?).join("..").canonicalize()?;
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let program = out.join("mlir-fuzz");
    println!("cargo::rustc-env=MLIR_FUZZ_PROGRAM={}", program.display());
    for source in SOURCES {
        println!("cargo::rerun-if-changed=../{source}");
    }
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
        return Err("cannot build mlir-fuzz".into());
    }
    std::fs::copy(target.join("release/mlir-fuzz"), program)?;
    Ok(())
}
