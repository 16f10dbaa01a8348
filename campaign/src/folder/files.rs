//! File operations for a folder that others change meanwhile: what has vanished is no error.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Seconds since 1970.
pub fn now() -> f64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64()
}

/// Sixteen hex digits that name some content.
pub(super) fn digest(content: impl AsRef<[u8]>) -> String {
    format!("{:016x}", xxhash_rust::xxh3::xxh3_64(content.as_ref()))
}

/// Whether this is a name that `tempfile` gives.
pub(super) fn is_unfinished(name: &str) -> bool {
    name.len() == ".tmpXXXXXX".len() && name.starts_with(".tmp")
}

/// On NFS, a file that another machine has removed gives a stale handle.
pub(super) fn unless_gone<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(it) if matches!(it.kind(), ErrorKind::NotFound | ErrorKind::StaleNetworkFileHandle) => {
            Ok(None)
        }
        result => result.map(Some),
    }
}

/// What a folder holds, in order.
pub(super) fn all_names(folder: &Path) -> Result<Vec<String>> {
    let list = || -> io::Result<Vec<String>> {
        let entries = unless_gone(fs::read_dir(folder))?.into_iter().flatten();
        entries.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned())).collect()
    };
    let mut names = list().with_context(|| format!("cannot read {}", folder.display()))?;
    names.sort_unstable();
    Ok(names)
}

/// The finished files of a folder, in order.
pub(super) fn names(folder: &Path) -> Result<Vec<String>> {
    Ok(all_names(folder)?.into_iter().filter(|name| !name.starts_with('.')).collect())
}

pub(super) fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    unless_gone(fs::read(path)).with_context(|| format!("cannot read {}", path.display()))
}

pub(super) fn read_json<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let parsed = read(path)?.map(|bytes| serde_json::from_slice(&bytes)).transpose();
    parsed.with_context(|| format!("{} is damaged", path.display()))
}

pub(super) fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    minimizer::write_atomically(path, serde_json::to_string(value)? + "\n")
}

pub(super) fn make_folder(path: &Path) -> Result<()> {
    fs::create_dir_all(path).with_context(|| format!("cannot create {}", path.display()))
}

/// Removes a file, or a folder with all that it holds.
pub(super) fn remove(path: &Path) -> Result<()> {
    let result = if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) };
    unless_gone(result).map(drop).with_context(|| format!("cannot remove {}", path.display()))
}

/// Moves a file or folder into `folder`, which it makes if need be.
pub(super) fn move_into(path: &Path, folder: &Path) -> Result<()> {
    make_folder(folder)?;
    let moved = unless_gone(fs::rename(path, folder.join(path.file_name().unwrap_or_default())));
    moved.map(drop).with_context(|| format!("cannot move {}", path.display()))
}

/// The time since a file last changed; zero if that is unknown.
pub(super) fn age(path: &Path) -> Duration {
    let changed = fs::symlink_metadata(path).and_then(|metadata| metadata.modified());
    changed.ok().and_then(|time| time.elapsed().ok()).unwrap_or_default()
}
