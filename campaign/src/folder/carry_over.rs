//! Taking in another campaign, and moving a campaign on to a rebuilt MLIR.
//!
//! Cases carry over to any build. Findings, verdicts and coverage belong to one: for another
//! build, each reproducer is queued and judged afresh. Both steps may be cut off and run again.

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::claim::Claim;
use super::*;

/// Holds a campaign for each build that this folder was run on before.
const EARLIER: &str = "earlier";

/// What a merge brought.
#[derive(Debug, Default)]
pub struct Merged {
    /// Findings of new causes.
    pub findings: usize,
    /// New cases for the corpus.
    pub cases: usize,
    /// Failures to be judged by the next run.
    pub queued: usize,
    /// A message for each file that could not be read.
    pub damage: Vec<String>,
}

impl Folder {
    /// Adds what `source` has and this campaign lacks. `source` is only read.
    pub fn merge(&self, source: &Folder) -> Result<Merged> {
        let mut merged = Merged::default();
        let waiting_before = self.waiting()?.len();
        merged.cases = copy_missing(&source.corpus(), &self.corpus())?;
        // The queue goes first: if the source is running, what leaves it is in the later copies.
        for waiting in source.waiting()? {
            match files::read(&waiting.path)?.map(|bytes| Item::parse(&bytes)).transpose() {
                Ok(item) => item.iter().try_for_each(|item| self.enqueue_item(item))?,
                Err(it) => merged.damage.push(format!("{}: {it}", waiting.path.display())),
            }
        }
        let findings = source.findings(&Ledger::default(), &mut merged.damage)?;
        if source.build.id == self.build.id {
            for listed in &findings {
                merged.findings += usize::from(!self.has_finding(&listed.name));
                for (name, finding) in listed.with_variants() {
                    let from = source.finding_path(name);
                    let fill = |staged: &Path| copy_missing(&from, staged).map(drop);
                    self.file_under(&listed.name, &finding.reduced.failure, fill)?;
                }
            }
            self.merge_records(source)?;
        } else {
            self.requeue(&findings, &source.build)?;
        }
        merged.queued = self.waiting()?.len().saturating_sub(waiting_before);
        Ok(merged)
    }

    fn merge_records(&self, source: &Folder) -> Result<()> {
        for part in [VERDICTS, FLAKY, BREAKS_INPUT, UNCONFIRMED] {
            copy_missing(&source.root.join(part), &self.root.join(part))?;
        }
        for name in files::names(&source.root.join(UNCONFIRMED))? {
            if !self.root.join(UNCONFIRMED).join(&name).exists() {
                let from = source.root.join(UNCONFIRMED).join(&name);
                self.place(UNCONFIRMED, &name, |staged| copy_missing(&from, staged).map(drop))?;
            }
        }
        let own_runs = self.runs(&mut Vec::new())?;
        for run in source.runs(&mut Vec::new())? {
            let is_same = |own: &&Run| own.process == run.process && own.started == run.started;
            if own_runs.iter().find(is_same).is_none_or(|own| own.seconds < run.seconds) {
                self.save_run(&Run { finished: true, ..run })?;
            }
        }
        let ledger = Ledger::read(self)?;
        for listed in self.findings(&ledger, &mut Vec::new())? {
            for (_, finding) in listed.with_variants() {
                self.forget_doubts(&finding_name(&finding.reduced.failure))?;
            }
            self.list_other_passes(&listed.name, &ledger)?;
        }
        Ok(())
    }

    fn requeue(&self, findings: &[Listed], found_on: &Build) -> Result<()> {
        findings.iter().flat_map(Listed::with_variants).try_for_each(|(_, finding)| {
            let minimizer::reduce::Failing { case, failure } = finding.reduced.clone();
            self.enqueue_item(&Item { case, failure, build: found_on.id.clone(), deaths: 0 })
        })
    }

    /// Makes this a campaign on `build`. Returns where the old findings are, as a campaign.
    pub fn move_on_to(&mut self, build: &Build) -> Result<PathBuf> {
        let earlier = self.root.join(EARLIER).join(files::digest(&self.build.id));
        // The tasks of a job array all get here at once. One does the work.
        let _claim = loop {
            match Claim::take(self.root.join("rebuild.claim"))? {
                Some(claim) => break claim,
                None => std::thread::sleep(Duration::from_millis(100)),
            }
        };
        *self = Folder::open(&self.root)?;
        if self.build.id == build.id {
            return Ok(earlier);
        }
        ensure!(
            self.live_runs()?.is_empty(),
            "{} is still running on another build of {}. Stop it, or choose another folder",
            self.root.display(),
            self.build
        );
        self.requeue(&self.findings(&Ledger::default(), &mut Vec::new())?, &self.build)?;
        Folder::open_or_create(&earlier, &self.build)?;
        for part in [FINDINGS, UNCONFIRMED, FLAKY, BREAKS_INPUT, VERDICTS, RUNS] {
            for name in files::names(&self.root.join(part))? {
                // It is there already if the campaign was on that build once before.
                files::remove(&earlier.join(part).join(&name))?;
                files::move_into(&self.root.join(part).join(name), &earlier.join(part))?;
            }
        }
        manifest::write(&self.root, build)?;
        self.build = build.clone();
        Ok(earlier)
    }
}

/// Copies the files that `to` lacks, and counts them.
fn copy_missing(from: &Path, to: &Path) -> Result<usize> {
    let mut copied = 0;
    for name in files::names(from)? {
        let (from, target) = (from.join(&name), to.join(&name));
        // A link in a campaign from elsewhere could name any of the user's files.
        let is_file = from.symlink_metadata().is_ok_and(|metadata| metadata.is_file());
        if is_file
            && !target.exists()
            && let Some(bytes) = files::read(&from)?
        {
            files::make_folder(to)?;
            minimizer::write_atomically(target, bytes)?;
            copied += 1;
        }
    }
    Ok(copied)
}
