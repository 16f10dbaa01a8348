//! Where `reduce` writes. Nothing is replaced but a finding that is as `reduce` left it.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use minimizer::finding::{Finding, RECORD_FILE};
use passes::Failure;

/// Makes sure that a finding can be written into `folder` without loss.
pub fn check_usable(folder: &Path, input: &Path) -> Result<()> {
    let shown = folder.display();
    let is_empty = match fs::read_dir(folder) {
        Ok(mut entries) => entries.next().is_none(),
        Err(error) if error.kind() == ErrorKind::NotFound => true,
        Err(error) => return Err(error).context(format!("cannot use {shown} as a folder")),
    };
    if is_empty {
        return Ok(());
    }
    ensure!(
        folder.join(RECORD_FILE).exists(),
        "{shown} is neither empty nor a finding; give -o a new folder"
    );
    let input = if input == Path::new("-") { Path::new("/dev/stdin") } else { input };
    if let (Ok(input), Ok(folder)) = (input.canonicalize(), folder.canonicalize()) {
        ensure!(!input.starts_with(folder), "the input is in {shown}; give -o another folder");
    }
    let finding = Finding::read(folder).context(format!("will not write over {shown}"))?;
    if let Some(file) = finding.edited_file(folder) {
        bail!(
            "{file} in {shown} has changed since it was written; remove it, or give -o a new folder"
        );
    }
    Ok(())
}

/// Creates a folder in the current one, named after the failure.
pub fn create_new(failure: &Failure) -> Result<PathBuf> {
    let name = match failure.pass.as_str() {
        "" => format!("finding-{}", failure.kind),
        pass => format!("finding-{pass}-{}", failure.kind),
    };
    let mut folder = PathBuf::from(&name);
    for next in 2.. {
        match fs::create_dir(&folder) {
            Ok(()) => break,
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                folder = format!("{name}-{next}").into();
            }
            Err(error) => {
                bail!("cannot create {}: {error}; give a folder with -o", folder.display())
            }
        }
    }
    Ok(folder)
}

/// Creates `folder`, and proves that it takes files before the work that fills it begins.
pub fn create(folder: &Path) -> Result<PathBuf> {
    let probe = fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder));
    probe.with_context(|| format!("cannot write to {}", folder.display()))?;
    Ok(folder.into())
}
