//! Files derived from an install, made once and then mapped.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use memmap2::Mmap;

/// The contents of `path`, which `derive` supplies if the file is not there yet.
pub fn bytes(path: &Path, derive: impl FnOnce() -> Result<Vec<u8>>) -> Result<Mmap> {
    if !path.exists() {
        let contents = derive()?;
        let store = || -> Result<()> {
            let mut file = tempfile::NamedTempFile::new_in(path.parent().context("no folder")?)?;
            file.write_all(&contents)?;
            file.persist(path)?;
            Ok(())
        };
        store().with_context(|| format!("writing {}", path.display()))?;
    }
    crate::elf::map(path)
}
