//! Where the parts of an MLIR are below its prefix.
//!
//! An install tree has them in `include` and `lib`. A build tree has its headers spread over
//! source and build folders, which its CMake package files list.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use itertools::Itertools;

/// One header each of MLIR's and LLVM's sources, and of what their builds generate.
const HEADERS: [&str; 4] = [
    "mlir-c/IR.h",
    "mlir/IR/BuiltinOps.h.inc",
    "llvm/ADT/StringRef.h",
    "llvm/Config/llvm-config.h",
];
const C_API: &str = "libMLIRCAPIIR";

/// The folders that a compiler needs.
pub(super) struct Layout {
    pub include_dirs: Vec<PathBuf>,
    pub library_dirs: Vec<PathBuf>,
}

impl Layout {
    /// The folders of the MLIR at `prefix`. The error names the part that it lacks.
    pub fn read(prefix: &Path) -> Result<Self> {
        let mut library_dirs = vec![prefix.join("lib"), prefix.join("lib64")];
        let mlir = package_file(&library_dirs, "mlir/MLIRConfig.cmake");
        // An MLIR that was built against a separate LLVM names that LLVM's `lib/cmake/llvm`.
        let llvm_package = quoted_after(&mlir, "HINTS ").map(Path::new);
        let llvm_libraries = llvm_package.filter(|path| path.is_absolute());
        library_dirs
            .extend(llvm_libraries.and_then(|path| path.ancestors().nth(2)).map(Into::into));
        let llvm = package_file(&library_dirs, "llvm/LLVMConfig.cmake");

        let listed = [(&mlir, "set(MLIR_INCLUDE_DIRS "), (&llvm, "set(LLVM_INCLUDE_DIRS ")]
            .into_iter()
            .filter_map(|(package, setting)| quoted_after(package, setting))
            .flat_map(|list| list.split(';').map(PathBuf::from));
        let beside_libraries = library_dirs.iter().map(|folder| folder.with_file_name("include"));
        let include_dirs = existing(listed.chain(beside_libraries));
        let library_dirs = existing(library_dirs);

        let has = |folders: &[PathBuf], file: &str| folders.iter().any(|it| it.join(file).exists());
        for header in HEADERS {
            ensure!(has(&include_dirs, header), "it lacks the header {header}");
        }
        ensure!(
            ["a", "so"].iter().any(|ending| has(&library_dirs, &format!("{C_API}.{ending}"))),
            "it lacks the C API library {C_API}.a"
        );
        Ok(Layout { include_dirs, library_dirs })
    }
}

/// What `LLVMConfig.cmake` sets `name` to.
pub(super) fn llvm_setting(library_dirs: &[PathBuf], name: &str) -> Option<String> {
    let package = package_file(library_dirs, "llvm/LLVMConfig.cmake");
    let (value, _) = package.split_once(&format!("set({name} "))?.1.split_once(')')?;
    Some(value.trim().trim_matches('"').into())
}

/// The text of a CMake package file, or nothing if there is none.
fn package_file(library_dirs: &[PathBuf], name: &str) -> String {
    let read = |folder: &PathBuf| fs::read_to_string(folder.join("cmake").join(name)).ok();
    library_dirs.iter().find_map(read).unwrap_or_default()
}

fn quoted_after<'t>(text: &'t str, marker: &str) -> Option<&'t str> {
    Some(text.split_once(marker)?.1.strip_prefix('"')?.split_once('"')?.0)
}

/// Drops the paths that depend on a CMake variable, are absent, or come twice.
fn existing(folders: impl IntoIterator<Item = PathBuf>) -> Vec<PathBuf> {
    let folders = folders.into_iter().filter(|folder| folder.is_absolute() && folder.is_dir());
    folders.filter_map(|folder| folder.canonicalize().ok()).unique().collect()
}
