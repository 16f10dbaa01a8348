//! The jobs' temporary folder. Jobs are killed, so they cannot tidy up after themselves.
//!
//! A supervisor holds a lock on its folder. One that is killed too leaves it to the next.

use std::fs::{self, File};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use tempfile::TempDir;

const PREFIX: &str = "mlir-fuzz-run-";
/// A younger folder may be one that is about to be locked.
const LOCKED_WITHIN: Duration = Duration::from_secs(1);

pub struct Scratch {
    folder: TempDir,
    _lock: File,
}

impl Scratch {
    pub fn new() -> Result<Self> {
        let parent = std::env::temp_dir();
        for entry in fs::read_dir(&parent).into_iter().flatten().flatten() {
            if entry.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes())
                && is_abandoned(&entry).unwrap_or(false)
            {
                // It may be another user's.
                fs::remove_dir_all(entry.path()).ok();
            }
        }
        let create = || -> std::io::Result<Self> {
            let folder = tempfile::Builder::new().prefix(PREFIX).tempdir_in(&parent)?;
            let lock = File::open(&folder)?;
            // Where folders cannot be locked, none is ever taken for abandoned.
            lock.try_lock().ok();
            Ok(Scratch { folder, _lock: lock })
        };
        create().with_context(|| format!("cannot make a folder in {}", parent.display()))
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

fn is_abandoned(entry: &fs::DirEntry) -> Result<bool> {
    let metadata = entry.metadata()?;
    Ok(metadata.is_dir()
        && metadata.modified()?.elapsed()? > LOCKED_WITHIN
        && File::open(entry.path())?.try_lock().is_ok())
}
