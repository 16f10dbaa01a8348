//! The campaign folder.
//!
//! Any number of processes on any number of machines write to it, and any of them may be killed
//! at any moment. So each change is one rename, a file's name follows from its content or from
//! its only writer, and work done twice comes to the same result. Nothing relies on a lock.
//! Names that start with a dot are unfinished, and are never read.

mod carry_over;
mod claim;
mod files;
mod findings;
mod ledger;
mod manifest;
mod queue;
mod runs;
mod summary;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

pub use carry_over::Merged;
pub use claim::Process;
pub use files::now;
pub use findings::{Listed, finding_name};
pub use ledger::{Fate, Ledger, Verdict};
pub use manifest::Build;
pub use queue::{Item, Taken, Tier, Waiting};
pub use runs::{Run, Sample, Totals};
pub use summary::Summary;

const CORPUS: &str = "corpus";
const FINDINGS: &str = "findings";
const UNCONFIRMED: &str = "unconfirmed";
const FLAKY: &str = "flaky";
const BREAKS_INPUT: &str = "input-crashes";
const DAMAGED: &str = "damaged";
const QUEUE: &str = "queue";
const VERDICTS: &str = "verdicts";
const RUNS: &str = "runs";

/// An unfinished file of this age has no writer, even in a running campaign.
const ABANDONED_AFTER: Duration = Duration::from_secs(3600);

/// A campaign's folder, and the build of MLIR that its findings belong to.
#[derive(Clone, Debug)]
pub struct Folder {
    root: PathBuf,
    build: Build,
}

impl Folder {
    /// Opens a campaign, and writes nothing.
    pub fn open(root: &Path) -> Result<Self> {
        let shown = root.display();
        ensure!(root.exists(), "there is no folder {shown}");
        Folder::find(root)?.with_context(|| format!("{shown} is empty, and not a campaign"))
    }

    /// The campaign at `root`, or nothing if one may be made there. Anything else is an error.
    pub fn find(root: &Path) -> Result<Option<Self>> {
        ensure!(!root.exists() || root.is_dir(), "{} is a file, not a folder", root.display());
        // The manifest is written first, so it is looked for last: a racing writer may be at work.
        let is_empty = files::all_names(root)?
            .iter()
            .all(|name| files::is_unfinished(name) || name == "lost+found");
        match manifest::read(root)? {
            Some(build) => Ok(Some(Folder { root: root.into(), build })),
            None if is_empty => Ok(None),
            None => bail!(
                "{} holds files but is not a campaign: it has no {}. Choose another folder",
                root.display(),
                manifest::FILE
            ),
        }
    }

    /// Opens a campaign for writing. If there is none, it makes one for `build`.
    pub fn open_or_create(root: &Path, build: &Build) -> Result<Self> {
        if Folder::find(root)?.is_none() {
            files::make_folder(root)?;
            manifest::write(root, build)?;
        }
        let folder = Folder::open(root)?;
        folder.make_parts()?;
        Ok(folder)
    }

    fn make_parts(&self) -> Result<()> {
        [CORPUS, FINDINGS, QUEUE, VERDICTS, RUNS]
            .iter()
            .try_for_each(|part| files::make_folder(&self.root.join(part)))
    }

    /// Where it is.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The MLIR that its signatures belong to.
    pub fn build(&self) -> &Build {
        &self.build
    }

    /// The folder of cases that brought new coverage.
    pub fn corpus(&self) -> PathBuf {
        self.root.join(CORPUS)
    }

    /// Deletes what killed writers left unfinished. The caller has no writer of its own at work.
    pub fn sweep(&self, own_run: &Run) -> Result<()> {
        let parts = [CORPUS, UNCONFIRMED, FLAKY, BREAKS_INPUT, QUEUE, VERDICTS, RUNS];
        let mut folders: Vec<_> = parts.iter().map(|part| self.root.join(part)).collect();
        folders.extend(self.finding_names()?.iter().map(|name| self.finding_path(name)));
        folders.push(self.root.clone());
        let mut leftovers = Vec::new();
        for folder in folders {
            let names = files::all_names(&folder)?.into_iter();
            leftovers.extend(names.filter(|it| files::is_unfinished(it)).map(|it| folder.join(it)));
        }
        // Asked after the listing: a run is on record before its jobs write anything.
        let is_alone = self.live_runs()?.iter().all(|run| run.process == own_run.process);
        for path in leftovers {
            // But a run that is just starting may be writing that record, or the manifest.
            let is_first_file = [&self.root, &self.root.join(RUNS)]
                .iter()
                .any(|folder| path.parent() == Some(folder) && path.is_file());
            let least_age = match (is_alone, is_first_file) {
                (true, false) => Duration::ZERO,
                (true, true) => Duration::from_secs(2),
                (false, _) => ABANDONED_AFTER,
            };
            if files::age(&path) >= least_age {
                files::remove(&path)?;
            }
        }
        Ok(())
    }
}
