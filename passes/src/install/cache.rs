//! The user's cache folder.
//!
//! Everything in it can be made again, and appears whole or not at all, so any number of
//! processes may share it and the user may delete it.

use std::env;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::Xxh3;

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

/// A word that changes when one of the files is moved, rebuilt, made or removed.
pub fn fingerprint(files: impl IntoIterator<Item = impl AsRef<Path>>) -> String {
    let mut hash = Xxh3::new();
    for file in files {
        let stamp = fs::metadata(&file).ok().map(|it| (it.len(), it.mtime(), it.mtime_nsec()));
        hash.update(format!("{:?} {stamp:?}", file.as_ref()).as_bytes());
    }
    format!("{:016x}", hash.digest())
}

/// The answer to `question` about `program`: from an earlier run, or else from `ask`.
///
/// `question` names the answer's format too. A cache that cannot be used only costs time.
pub fn remembered<T: Serialize + DeserializeOwned>(
    program: &Path,
    question: &str,
    ask: impl FnOnce() -> Result<T>,
) -> Result<T> {
    let Ok(folder) = folder("tools") else { return ask() };
    let file = folder.join(format!("{}-{question}.json", fingerprint([program])));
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
