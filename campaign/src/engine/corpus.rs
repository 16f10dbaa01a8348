//! A corpus folder that many jobs read and write at once.
//!
//! libFuzzer writes its corpus in place, where a kill would leave half a file, so a campaign
//! keeps the folder to itself.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use rustc_hash::FxHashSet;

/// How often to look for what other jobs have added.
const LISTING_INTERVAL: Duration = Duration::from_secs(20);

pub struct Corpus {
    folder: PathBuf,
    known: FxHashSet<OsString>,
    unread: Vec<PathBuf>,
    next_listing: Instant,
}

impl Corpus {
    pub fn open(folder: &Path) -> Result<Self> {
        fs::create_dir_all(folder)
            .with_context(|| format!("cannot create {}", folder.display()))?;
        let (known, unread) = Default::default();
        Ok(Corpus { folder: folder.into(), known, unread, next_listing: Instant::now() })
    }

    pub fn add(&mut self, case: &[u8]) -> Result<()> {
        let name = format!("{:032x}.mlir", xxhash_rust::xxh3::xxh3_128(case));
        match self.known.insert(name.clone().into()) {
            true => minimizer::write_atomically(self.folder.join(name), case),
            false => Ok(()),
        }
    }

    /// A file that this job has neither read nor written.
    pub fn next_unread(&mut self) -> Result<Option<PathBuf>> {
        if self.unread.is_empty() && Instant::now() >= self.next_listing {
            let context = || format!("cannot list {}", self.folder.display());
            for entry in fs::read_dir(&self.folder).with_context(context)? {
                let name = entry.with_context(context)?.file_name();
                // A dot marks a file that is still being written.
                if !name.as_encoded_bytes().starts_with(b".") && self.known.insert(name.clone()) {
                    self.unread.push(self.folder.join(name));
                }
            }
            self.next_listing = Instant::now() + LISTING_INTERVAL;
        }
        Ok(self.unread.pop())
    }
}
