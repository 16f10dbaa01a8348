//! Raw failures that wait for triage, one for each signature.
//!
//! A queued file is a case that `mlir-fuzz check` can run; its last line, a comment, holds the
//! rest. It leaves the queue only after its verdict is on disk.

use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use ir::Case;
use passes::{Failure, Kind};
use serde::{Deserialize, Serialize};

use super::claim::{self, Claim, Process};
use super::{DAMAGED, Folder, QUEUE, files};

const NOTE_PREFIX: &str = "\n// FAILURE: ";
const CLAIM: &str = "claim";

/// The order of triage: the most serious and the cheapest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tier {
    /// Crashes and assertions.
    Crash,
    /// Uses of freed memory, which the stock program may show only under valgrind.
    Freed,
    /// Wrong results.
    WrongResult,
    /// Invalid output, of which there is much.
    InvalidOutput,
    /// Hangs and exhausted memory, where each run takes seconds.
    Slow,
}

impl Tier {
    const ALL: [Tier; 5] =
        [Tier::Crash, Tier::Freed, Tier::WrongResult, Tier::InvalidOutput, Tier::Slow];

    /// The tier of a kind of failure.
    pub fn of(kind: Kind) -> Self {
        match kind {
            Kind::Crash | Kind::Assertion => Tier::Crash,
            Kind::DanglingUse | Kind::UseAfterFree => Tier::Freed,
            Kind::WrongResult => Tier::WrongResult,
            Kind::InvalidOutput => Tier::InvalidOutput,
            Kind::Hang | Kind::OutOfMemory => Tier::Slow,
        }
    }

    fn prefix(self) -> &'static str {
        ["crash-", "freed-", "wrong-", "invalid-", "slow-"][self as usize]
    }
}

/// A failing input, as it was met.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Item {
    /// The input.
    #[serde(skip)]
    pub case: Case,
    /// What the fuzz loop saw.
    pub failure: Failure,
    /// The ID of the build that failed.
    pub build: String,
    /// How many jobs have died in its triage.
    #[serde(default)]
    pub deaths: u32,
}

impl Item {
    pub(super) fn write(&self, path: &Path) -> Result<()> {
        let note = serde_json::to_string(self)?;
        minimizer::write_atomically(path, format!("{}{NOTE_PREFIX}{note}\n", self.case))
    }

    pub(super) fn parse(bytes: &[u8]) -> Result<Self> {
        let text = String::from_utf8_lossy(bytes);
        let (case, note) = text.rsplit_once(NOTE_PREFIX).context("its last line is missing")?;
        Ok(Item { case: case.parse()?, ..serde_json::from_str(note)? })
    }
}

/// A place in the queue.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Waiting {
    /// How urgent it is.
    pub tier: Tier,
    pub(super) path: PathBuf,
}

/// An item in this process's hands. Unless it is finished, it waits again when the process ends.
#[derive(Debug)]
pub struct Taken {
    /// The failure.
    pub item: Item,
    path: PathBuf,
    /// Kept after an error too: it shows what a job was doing when it died.
    claim: ManuallyDrop<Claim>,
}

impl Taken {
    /// Lets it wait again.
    pub fn put_back(self) {
        drop(ManuallyDrop::into_inner(self.claim));
    }

    /// Takes it out of the queue for good.
    pub fn finish(self) -> Result<()> {
        let _claim = ManuallyDrop::into_inner(self.claim);
        files::remove(&self.path)
    }
}

impl Folder {
    fn queue_path(&self, failure: &Failure) -> PathBuf {
        let (tier, digest) = (Tier::of(failure.kind), files::digest(failure.signature()));
        self.root.join(QUEUE).join(format!("{}{digest}.mlir", tier.prefix()))
    }

    /// Whether a failure of this signature is waiting.
    pub fn is_waiting(&self, failure: &Failure) -> bool {
        self.queue_path(failure).exists()
    }

    /// Queues a failure of this campaign's build.
    pub fn enqueue(&self, case: &Case, failure: &Failure) -> Result<()> {
        let build = self.build.id.clone();
        self.enqueue_item(&Item { case: case.clone(), failure: failure.clone(), build, deaths: 0 })
    }

    pub(super) fn enqueue_item(&self, item: &Item) -> Result<()> {
        item.write(&self.queue_path(&item.failure))
    }

    /// All that waits, the most urgent first.
    pub fn waiting(&self) -> Result<Vec<Waiting>> {
        let queue = self.root.join(QUEUE);
        let names = files::names(&queue)?;
        let cases = || names.iter().filter(|name| name.ends_with(".mlir"));
        let of_tier = |tier: Tier| {
            let queue = &queue;
            let named = cases().filter(move |name| name.starts_with(tier.prefix()));
            named.map(move |name| Waiting { tier, path: queue.join(name) })
        };
        Ok(Tier::ALL.into_iter().flat_map(of_tier).collect())
    }

    /// Nothing if another writer has it, or has finished it. A damaged file is set aside.
    pub fn take(&self, waiting: &Waiting) -> Result<Option<Taken>> {
        let path = waiting.path.clone();
        let Some(claim) = Claim::take(path.with_extension(CLAIM))? else { return Ok(None) };
        match files::read(&path)?.map(|bytes| Item::parse(&bytes)).transpose() {
            Ok(item) => Ok(item.map(|item| Taken { item, path, claim: ManuallyDrop::new(claim) })),
            Err(error) => {
                files::move_into(&path, &self.root.join(DAMAGED))?;
                let shown = path.display();
                let warning = format!("warning: {shown} is damaged ({error}); moved to {DAMAGED}/");
                passes::install::show_progress(&warning);
                Ok(None)
            }
        }
    }

    /// Counts a job's death against the item that it held, so that one item cannot stop them all.
    pub fn blame(&self, job: &Process) -> Result<()> {
        for Waiting { path, .. } in self.waiting()? {
            if claim::holder(&path.with_extension(CLAIM)).as_ref() == Some(job)
                && let Some(Ok(item)) = files::read(&path)?.map(|bytes| Item::parse(&bytes))
            {
                Item { deaths: item.deaths + 1, ..item }.write(&path)?;
            }
        }
        Ok(())
    }

    /// Frees what ended jobs held. Other machines would have to wait for those claims to age.
    pub fn release_claims(&self) -> Result<()> {
        let queue = self.root.join(QUEUE);
        let paths = files::names(&queue)?.into_iter().map(|name| queue.join(name));
        paths
            .filter(|path| path.extension().is_some_and(|it| it == CLAIM))
            .filter(|path| claim::has_expired(path))
            .try_for_each(|path| files::remove(&path))
    }
}
