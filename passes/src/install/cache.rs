//! The user's cache folder.
//!
//! Everything in it can be made again, and appears whole or not at all, so any number of
//! processes may share it and the user may delete it.

use std::env;
use std::fmt::Debug;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_64;

/// `$MLIR_FUZZ_CACHE`, or `mlir-fuzz` in the XDG cache folder. It may not exist yet.
pub fn root() -> Result<PathBuf> {
    let folder = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    if let Some(chosen) = folder("MLIR_FUZZ_CACHE") {
        return Ok(std::path::absolute(chosen)?);
    }
    let caches = folder("XDG_CACHE_HOME").filter(|path| path.is_absolute());
    let caches = caches.or_else(|| Some(env::home_dir()?.join(".cache")));
    Ok(caches.context("there is no home folder; set MLIR_FUZZ_CACHE")?.join("mlir-fuzz"))
}

/// The folder `name` below [`root`], created if need be.
pub fn folder(name: impl AsRef<Path>) -> Result<PathBuf> {
    let folder = root()?.join(name);
    fs::create_dir_all(&folder).with_context(|| {
        format!("cannot create {}; set MLIR_FUZZ_CACHE to a writable folder", folder.display())
    })?;
    Ok(folder)
}

/// A folder below `group` for what is derived from `files`.
///
/// When they are rebuilt it is a new one, and the old one is removed.
pub fn folder_for(group: &str, files: &[PathBuf]) -> Result<PathBuf> {
    let stamp = |file| fs::metadata(file).ok().map(|it| (it.len(), it.mtime(), it.mtime_nsec()));
    let stamps: Vec<_> = files.iter().map(stamp).collect();
    let digest = |of: &dyn Debug| format!("{:016x}", xxh3_64(format!("{of:?}").as_bytes()));
    let builds = folder(Path::new(group).join(digest(&files)))?;
    let current = builds.join(digest(&stamps));
    for outdated in super::entries(&builds).filter(|build| *build != current) {
        // Another process may be at it too, and what is left goes next time.
        fs::remove_dir_all(outdated).ok();
    }
    folder(current)
}

/// The answer to `question` about `program`: from an earlier run, or else from `ask`.
///
/// `question` names the answer's format too. A cache that cannot be used only costs time.
pub fn remembered<T: Serialize + DeserializeOwned>(
    program: &Path,
    question: &str,
    ask: impl FnOnce() -> Result<T>,
) -> Result<T> {
    let Ok(folder) = folder_for("tools", &[program.into()]) else { return ask() };
    let file = folder.join(format!("{question}.json"));
    if let Some(answer) = fs::read(&file).ok().and_then(|json| serde_json::from_slice(&json).ok()) {
        return Ok(answer);
    }
    let answer = ask()?;
    if let Ok(draft) = tempfile::NamedTempFile::new_in(&folder)
        && fs::write(&draft, serde_json::to_vec(&answer)?).is_ok()
    {
        draft.persist(file).ok();
    }
    Ok(answer)
}
