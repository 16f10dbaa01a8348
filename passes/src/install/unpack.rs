//! Unpacks Debian's or Ubuntu's MLIR packages into the cache.
//!
//! Version N lives in `installs/N`, which appears by one rename once its `mlir-opt` has run. One
//! process at a time works on the folder. The result needs no environment variable.

use std::fs::{self, File, TryLockError};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::thread;

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;

use super::apt::{self, Apt};
use super::{Install, cache};

/// Tells the user what is happening, a line at a time.
pub type Progress<'a> = &'a dyn Fn(&str);

const INSTALLS: &str = "installs";

/// The prefix of each version that has been unpacked.
pub(super) fn unpacked_prefixes() -> Vec<PathBuf> {
    let roots = cache::root().into_iter().flat_map(|root| super::entries(&root.join(INSTALLS)));
    roots
        .filter_map(|root| Some(prefix_in(&root, root.file_name()?.to_str()?.parse().ok()?)))
        .collect()
}

fn prefix_in(root: &Path, major: u32) -> PathBuf {
    root.join(format!("usr/lib/llvm-{major}"))
}

/// Makes a version present, or else the newest on offer. One that is already there is kept.
pub(super) fn set_up(wanted: Option<u32>, progress: Progress) -> Result<Install> {
    let have = Install::all().into_iter().find(|it| wanted.is_none_or(|major| it.major == major));
    match have {
        None => unpack(wanted, progress),
        Some(install) if wanted.is_some() => Ok(install),
        Some(install) => Ok(unpack(None, progress).unwrap_or_else(|error| {
            progress(&format!("Keeping MLIR {}: {error:#}", install.version));
            install
        })),
    }
}

fn unpack(wanted: Option<u32>, progress: Progress) -> Result<Install> {
    ensure!(
        which::which("apt-get").is_ok(),
        "setting up MLIR takes apt, as on Debian or Ubuntu. Elsewhere, install conda-forge's mlir \
         and llvmdev packages or build LLVM, and pass that folder as --mlir PREFIX"
    );
    let installs = cache::folder(INSTALLS)?;
    let _lock = lock(&installs, progress)?;
    let work = installs.join("unfinished");
    let attempt = |apt: Apt| fetch(&apt, wanted, &work, &installs, progress);
    let result = remove(&work).and_then(|()| attempt(Apt::with_system_lists())).or_else(|_| {
        progress("Fetching current package lists");
        remove(&work)?;
        attempt(Apt::with_fresh_lists(&work.join("apt"))?)
    });
    remove(&work)?;
    result
}

fn lock(folder: &Path, progress: Progress) -> Result<File> {
    let path = folder.join("lock");
    let file = File::create(&path).with_context(|| format!("cannot write {}", path.display()))?;
    if let Err(TryLockError::WouldBlock) = file.try_lock() {
        progress("Waiting for another set-up to finish");
    }
    file.lock()?;
    Ok(file)
}

fn remove(folder: &Path) -> Result<()> {
    if folder.exists() {
        fs::remove_dir_all(folder)
            .with_context(|| format!("cannot remove {}", folder.display()))?;
    }
    Ok(())
}

fn fetch(
    apt: &Apt,
    wanted: Option<u32>,
    work: &Path,
    installs: &Path,
    progress: Progress,
) -> Result<Install> {
    let offered = apt.mlir_versions()?;
    let Some(&major) = offered.iter().find(|&&major| wanted.is_none_or(|it| it == major)) else {
        let lacking = wanted.map_or(String::new(), |major| format!(" {major}"));
        let others = if offered.is_empty() { "none".into() } else { offered.iter().join(", ") };
        bail!(
            "this machine's apt sources have no MLIR{lacking} (versions on offer: {others}). Add \
             a source that has it, or pass a conda environment or LLVM build as --mlir PREFIX"
        );
    };
    // Another process may have brought it meanwhile, or the user may have a newer one.
    let will_do = |it: &Install| it.major == major || (wanted.is_none() && it.major > major);
    if let Some(install) = Install::all().into_iter().find(will_do) {
        return Ok(install);
    }

    let root = work.join("root");
    fs::create_dir_all(&root)?;
    let packages = packages_of(apt, major)?;
    thread::scope(|scope| {
        let mut unpacking = Vec::new();
        for (index, package) in packages.iter().enumerate() {
            progress(&format!("[{}/{}] Downloading {package}", index + 1, packages.len()));
            let (file, root) = (apt.download(package, &work.join(package))?, &root);
            unpacking.push(scope.spawn(move || apt::unpack(&file, root)));
        }
        progress(&format!("Unpacking MLIR {major}"));
        unpacking.into_iter().try_for_each(|job| job.join().expect("unpacking does not panic"))
    })?;
    link_libraries(&root, &prefix_in(&root, major))?;
    Install::at(&prefix_in(&root, major)).context("the unpacked packages do not work")?;

    let home = installs.join(major.to_string());
    // Anything there is damaged, or it would have been found.
    remove(&home)?;
    fs::rename(&root, &home)?;
    Install::at(&prefix_in(&home, major))
}

/// MLIR's and LLVM's own packages, and the libraries that they need and the system lacks.
fn packages_of(apt: &Apt, major: u32) -> Result<Vec<String>> {
    // `llvm-N` is there for llvm-tblgen.
    let development =
        [format!("libmlir-{major}-dev"), format!("llvm-{major}-dev"), format!("llvm-{major}")];
    // The names of the libraries vary: Ubuntu 24.04 has libllvm17t64.
    let mut runtime = apt.dependencies(&development)?;
    runtime.retain(|name| name.starts_with("libmlir") || name.starts_with("libllvm"));
    ensure!(!runtime.is_empty(), "the apt sources have no libraries for MLIR {major}");
    runtime.push(format!("mlir-{major}-tools"));
    let missing = apt.missing_for(&runtime)?;
    Ok(development.into_iter().chain(runtime).chain(missing).unique().collect())
}

/// Links each shared library into `prefix/lib`, where LLVM's binaries look first.
fn link_libraries(root: &Path, prefix: &Path) -> Result<()> {
    for folder in ["usr/lib/x86_64-linux-gnu", "lib/x86_64-linux-gnu"] {
        for library in super::entries(&root.join(folder)) {
            let Some(name) = library.file_name().filter(|_| library.is_file()) else { continue };
            let link = prefix.join("lib").join(name);
            if !link.is_symlink() && !link.exists() {
                symlink(Path::new("../../../..").join(folder).join(name), link)?;
            }
        }
    }
    Ok(())
}
