//! Finding and setting up MLIR installs.
//!
//! An [`Install`] always has a working `mlir-opt`, headers and the C API's libraries. Finding one
//! reads a few small files and, once its version is cached, starts no process.

mod apt;
pub mod cache;
mod layout;
mod unpack;

use std::cmp::Reverse;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, anyhow, bail, ensure};
use itertools::Itertools;

use crate::tool::Tool;
use layout::Layout;
pub use unpack::Progress;

/// An MLIR with libraries and headers, from which a worker can be built.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Install {
    /// The folder that holds `bin` and `lib`.
    pub prefix: PathBuf,
    /// LLVM's major version.
    pub major: u32,
    /// The whole version, as `mlir-opt --version` gives it.
    pub version: String,
    /// Where MLIR's and LLVM's headers and `.td` files are.
    pub include_dirs: Vec<PathBuf>,
    /// Where their libraries, and the libraries that those need, are.
    pub library_dirs: Vec<PathBuf>,
}

impl Install {
    /// The install that a version or prefix names, or else the newest.
    pub fn find(choice: Option<&str>) -> Result<Self> {
        check_platform()?;
        let choice = choice.filter(|choice| !choice.is_empty());
        if let Some(prefix) = choice.filter(|choice| major_of(choice).is_none()) {
            return Install::at(Path::new(prefix));
        }
        let all = Install::all();
        let chosen = all.iter().find(|it| choice.is_none_or(|version| it.has_version(version)));
        chosen.cloned().ok_or_else(|| not_found(choice, &all))
    }

    /// Like [`Install::find`], but sets up a version that is absent, with progress on stderr.
    pub fn find_or_set_up(choice: Option<&str>) -> Result<Self> {
        let choice = choice.filter(|choice| !choice.is_empty());
        match Install::find(choice) {
            Err(_) if choice.is_none_or(|version| major_of(version).is_some()) => {
                Install::set_up(choice.and_then(major_of), &show_progress)?;
                Install::find(choice)
            }
            found => found,
        }
    }

    /// Unpacks a packaged version, or the newest on offer, unless the machine already has it.
    pub fn set_up(major: Option<u32>, progress: Progress) -> Result<Self> {
        check_platform()?;
        unpack::set_up(major, progress)
    }

    /// Each install on `PATH`, in the system and in the cache, the newest first.
    pub fn all() -> Vec<Install> {
        let installs = known_prefixes().into_iter().filter_map(|it| Install::at(&it).ok());
        installs.sorted_by_key(|install| Reverse(install.major)).collect()
    }

    /// The install tree, build tree or conda environment at `prefix`.
    pub fn at(prefix: &Path) -> Result<Self> {
        let shown = prefix.display();
        let prefix = prefix.canonicalize().with_context(|| {
            format!("`{shown}` is neither a version, such as 22, nor the folder of an MLIR")
        })?;
        ensure!(prefix.is_dir(), "{shown} is not a folder; to test a program, use --tool");
        let opt = prefix.join("bin/mlir-opt");
        ensure!(opt.is_file(), "{shown} is not an MLIR install or build: it has no bin/mlir-opt");
        let Layout { include_dirs, library_dirs } = Layout::read(&prefix).map_err(|lack| {
            anyhow!(
                "cannot use the MLIR in {shown}: {lack}. Add its development files (packages \
                 libmlir-N-dev and llvm-N-dev, conda's llvmdev, or a full build), or test its \
                 program alone with --tool {}",
                opt.display()
            )
        })?;
        let tool = Tool::find(&opt)?;
        let major = tool.major().with_context(|| format!("{} names no version", opt.display()))?;
        Ok(Install { prefix, major, version: tool.version, include_dirs, library_dirs })
    }

    /// A command for one of the install's programs.
    pub fn command(&self, program: &str) -> Command {
        Command::new(self.prefix.join("bin").join(program))
    }

    /// The install's `mlir-opt`.
    pub fn opt(&self) -> Tool {
        Tool {
            path: self.prefix.join("bin/mlir-opt"),
            version: self.version.clone(),
            has_worker_memory: false,
        }
    }

    /// Whether LLVM was built with a CMake option, such as `LLVM_ENABLE_ASSERTIONS`, turned on.
    pub fn was_built_with(&self, option: &str) -> bool {
        let value = layout::llvm_setting(&self.library_dirs, option).unwrap_or_default();
        matches!(&*value.to_uppercase(), "ON" | "1" | "TRUE" | "YES" | "Y")
    }

    /// A folder for files derived from this install. It changes when the install is rebuilt.
    pub fn cache_dir(&self) -> Result<PathBuf> {
        let libraries = self.library_dirs.iter().map(|folder| folder.join("libMLIR.so"));
        cache::folder_for("derived", &libraries.chain([self.opt().path]).collect_vec())
    }

    /// `22` and `22.1` both name 22.1.8.
    fn has_version(&self, version: &str) -> bool {
        let rest = self.version.strip_prefix(version);
        rest.is_some_and(|rest| !rest.starts_with(|c: char| c.is_ascii_digit()))
    }
}

/// Writes a line of [`Progress`] to stderr.
pub fn show_progress(line: &str) {
    // A closed stderr is no reason to stop.
    writeln!(io::stderr(), "{line}").ok();
}

/// The folders that have a `bin/mlir-opt`, the user's own choice on `PATH` first.
pub(crate) fn known_prefixes() -> Vec<PathBuf> {
    let on_path = which::which_all("mlir-opt").into_iter().flatten();
    let on_path =
        on_path.filter_map(|opt| Some(opt.canonicalize().ok()?.ancestors().nth(2)?.into()));
    let system = entries(Path::new("/usr/lib")).filter(|path| {
        path.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(b"llvm-"))
    });
    let prefixes = on_path.chain(system).chain(unpack::unpacked_prefixes());
    prefixes.filter(|prefix| prefix.join("bin/mlir-opt").is_file()).unique().collect()
}

/// What a folder holds; nothing if it cannot be read.
fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// The first number of `22` or `22.1.8`; nothing for other text.
fn major_of(version: &str) -> Option<u32> {
    let numbers: Vec<u32> = version.split('.').map(str::parse).try_collect().ok()?;
    numbers.first().copied()
}

fn check_platform() -> Result<()> {
    use std::env::consts::{ARCH, OS};
    if (ARCH, OS) != ("x86_64", "linux") {
        bail!(
            "MLIR runs in process only on x86-64 Linux, and this is {ARCH} {OS}. Use an x86-64 \
             Linux machine or container, or test a program with --tool PATH"
        );
    }
    Ok(())
}

fn not_found(version: Option<&str>, others: &[Install]) -> anyhow::Error {
    let major = version.and_then(major_of);
    let wanted = version.map_or("MLIR".into(), |version| format!("MLIR {version}"));
    let mut message = format!("found no {wanted} with headers and libraries");
    if !others.is_empty() {
        message += &format!(" (there are: {})", others.iter().map(|it| &it.version).join(", "));
    }
    let setup = major.map_or("mlir-fuzz setup".into(), |major| format!("mlir-fuzz setup {major}"));
    message += &format!(". Run `{setup}`, or pass a build or conda environment as --mlir PREFIX");
    let alone = Tool::installed().into_iter().find(|it| major.is_none() || it.major() == major);
    if let Some(tool) = alone {
        message += &format!(", or test the program alone with --tool {}", tool.path.display());
    }
    anyhow!(message)
}
