//! Builds the library through which a worker reaches an install's C API.
//!
//! It links what the install's own `mlir-opt` links, so shared and static builds work alike.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;

use crate::Install;
use crate::elf::Elf;

const SOURCE: &str = include_str!("shim.cpp");
/// Coverage takes in each library with `MLIR` in its name, and this one holds the test passes.
pub const FILE_NAME: &str = "libMLIRFuzzShim.so";

/// The folder that holds the install's shim, which is built on first use.
pub fn folder(install: &Install) -> Result<PathBuf> {
    let inputs = format!("{SOURCE}{:?}", install.include_dirs);
    let revision = xxhash_rust::xxh3::xxh3_64(inputs.as_bytes());
    let folder = install.cache_dir()?.join(format!("worker-{revision:016x}"));
    let shim = folder.join(FILE_NAME);
    if !shim.exists() {
        fs::create_dir_all(&folder).with_context(|| format!("creating {}", folder.display()))?;
        // Jobs start together; one builds and the rest wait.
        let lock = File::create(folder.join("lock"))?;
        lock.lock()?;
        if !shim.exists() {
            eprintln!("Linking the worker for MLIR {} (once)", install.version);
            let scratch = tempfile::tempdir_in(&folder)?;
            build(install, scratch.path())?;
            fs::rename(scratch.path().join(FILE_NAME), &shim)?;
        }
    }
    Ok(folder)
}

/// The install's static libraries whose names start with `prefix`.
pub fn archives(install: &Install, prefix: &str) -> Vec<PathBuf> {
    let entries = install.library_dirs.iter().flat_map(fs::read_dir).flatten().flatten();
    let wanted = |name: &str| name.starts_with(prefix) && name.ends_with(".a");
    let archives = entries.filter(|entry| entry.file_name().to_str().is_some_and(wanted));
    archives.map(|entry| entry.path()).sorted().collect()
}

fn build(install: &Install, scratch: &Path) -> Result<()> {
    fs::write(scratch.join("shim.cpp"), SOURCE)?;
    let compiler = std::env::var_os("CXX").unwrap_or("c++".into());
    let mut command = Command::new(&compiler);
    command.current_dir(scratch).args(["shim.cpp", "-o", FILE_NAME, "-std=c++17", "-O2", "-w"]);
    command.args(["-shared", "-fPIC", "-fno-rtti", "-fno-exceptions"]);
    command.args(["-fvisibility-inlines-hidden", "-Wl,--allow-multiple-definition"]);
    for folder in &install.include_dirs {
        command.arg("-I").arg(folder);
    }
    for folder in &install.library_dirs {
        command.arg("-L").arg(folder);
    }
    command.args(["-Wl,--no-as-needed,--whole-archive", "-lMLIRCAPIIR", "-Wl,--no-whole-archive"]);
    let needed = Elf::open(&install.opt().path)?.needed_libraries()?;
    command.args(needed.iter().filter(|name| name.starts_with("lib")).map(|n| format!("-l:{n}")));

    let mut archives = archives(install, "libMLIR");
    match archives.iter().any(|path| path.ends_with("libMLIRMlirOptMain.a")) {
        true => command.arg("-DHAS_OPT_MAIN"),
        false => command.arg("-lMLIRCAPIRegisterEverything"),
    };
    archives.extend(self::archives(install, "libLLVM"));
    command.arg("-Wl,--start-group").args(archives).arg("-Wl,--end-group");

    let output = command.output().with_context(|| {
        format!("cannot start the C++ compiler {compiler:?}: install g++, or set CXX")
    })?;
    ensure!(
        output.status.success(),
        "cannot link the worker against {}; `--tool {}` works without one\n{}",
        install.prefix.display(),
        install.opt().path.display(),
        String::from_utf8_lossy(&output.stderr).lines().take(20).join("\n"),
    );
    Ok(())
}
