//! Findings, and the failures that are kept apart from them.
//!
//! A finding's folder appears whole or not at all. Its name is a function of its root or else of
//! its cause, so two writers who meet one bug agree on it, and the first rename wins. Later causes
//! with that root are its variants: whole findings, in a folder inside it.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use itertools::Itertools;
use minimizer::finding::Finding;
use passes::{Failure, Kind};

use super::{BREAKS_INPUT, FINDINGS, FLAKY, Fate, Folder, Item, Ledger, UNCONFIRMED, files};

/// Enough to recognise a cause by, and short enough for a column of a table.
const MAX_WORDS_LENGTH: usize = 48;
/// Tells apart the causes that start with the same words.
const DIGEST_LENGTH: usize = 6;
const VARIANTS: &str = "variants";

/// The folder name for a failure's cause: its first words, and a digest of it all.
pub fn finding_name(failure: &Failure) -> String {
    name_for(&failure.cause())
}

fn name_for(cause: &str) -> String {
    let plain = cause.replace("mlir::", "");
    let words = plain.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut words = itertools::join(words, "-");
    words.truncate(MAX_WORDS_LENGTH);
    let words = if words.is_empty() { "failure" } else { words.trim_end_matches('-') };
    format!("{words}-{}", &files::digest(cause)[..DIGEST_LENGTH])
}

/// A finding with what the campaign knows of it.
#[derive(Clone, Debug)]
pub struct Listed {
    /// The name of its folder.
    pub name: String,
    /// What that holds.
    pub finding: Finding,
    /// Every signature under which its cause has been met.
    pub signatures: BTreeSet<String>,
    /// When it was first met, in seconds since 1970.
    pub found: Option<f64>,
    /// Other causes with its root. Their names are paths below the folder of findings.
    pub variants: Vec<(String, Finding)>,
}

impl Listed {
    /// The finding and then its variants, with their names.
    pub fn with_variants(&self) -> impl Iterator<Item = (&String, &Finding)> {
        let variants = self.variants.iter().map(|(name, finding)| (name, finding));
        [(&self.name, &self.finding)].into_iter().chain(variants)
    }
}

impl Folder {
    /// Where the finding of this name is, or would be.
    pub fn finding_path(&self, name: &str) -> PathBuf {
        self.root.join(FINDINGS).join(name)
    }

    /// Whether a cause has its finding. One that the user deletes is written again when next met.
    pub fn has_finding(&self, name: &str) -> bool {
        self.finding_path(name).is_dir()
    }

    /// The names of the findings.
    pub fn finding_names(&self) -> Result<Vec<String>> {
        let names = files::names(&self.root.join(FINDINGS))?;
        Ok(names.into_iter().filter(|name| self.has_finding(name)).collect())
    }

    /// The findings, the most serious first. One that cannot be read adds a message to `damage`.
    pub fn findings(&self, ledger: &Ledger, damage: &mut Vec<String>) -> Result<Vec<Listed>> {
        let mut read = |name: &str| {
            let complain = |error| damage.push(format!("the finding {name} is damaged: {error:#}"));
            Finding::read(&self.finding_path(name)).map_err(complain).ok()
        };
        let mut listed = Vec::new();
        for name in self.finding_names()? {
            let Some(mut finding) = read(&name) else { continue };
            add_passes(&mut finding, &name, ledger);
            let variants = files::names(&self.finding_path(&name).join(VARIANTS))?.into_iter();
            let variants = variants.map(|variant| format!("{name}/{VARIANTS}/{variant}"));
            let variants = variants.filter_map(|it| read(&it).map(|read| (it, read))).collect_vec();
            let verdicts = || ledger.of_cause(&name, Fate::Finding);
            let met = verdicts().flat_map(|verdict| verdict.signatures.iter().cloned());
            let kept = variants.iter().map(|(_, variant)| variant).chain([&finding]);
            let signatures = met.chain(kept.map(|it| it.reduced.failure.signature())).collect();
            let found = verdicts().map(|verdict| verdict.time).min_by(f64::total_cmp);
            listed.push(Listed { name, finding, signatures, found, variants });
        }
        listed.sort_by_cached_key(|it| {
            (it.finding.reduced.failure.kind, it.finding.reduced.failure.pass.clone())
        });
        Ok(listed)
    }

    /// The name of the finding that a failure with this root belongs to.
    ///
    /// A lesser fault joins a crash, but a crash is never filed under a lesser fault.
    pub fn name_by_root(&self, root: &str, kind: Kind) -> String {
        let of_crash = name_for(root);
        match kind <= Kind::UseAfterFree || self.has_finding(&of_crash) {
            true => of_crash,
            false => name_for(&format!("{root}.")),
        }
    }

    /// Whether the finding `name`, or a variant of it, is of the cause that has `cause_name`.
    pub fn holds(&self, name: &str, cause_name: &str) -> bool {
        let is_of_cause = |first: Finding| finding_name(&first.reduced.failure) == cause_name;
        name == cause_name && self.has_finding(name)
            || self.has_finding(&format!("{name}/{VARIANTS}/{cause_name}"))
            || Finding::read(&self.finding_path(name)).is_ok_and(is_of_cause)
    }

    /// Adds a finding or a variant, unless its cause has one. Gives the finding's name.
    pub fn publish(&self, finding: &Finding) -> Result<String> {
        let failure = &finding.reduced.failure;
        let name = match &finding.evidence.root {
            Some(root) => self.name_by_root(root, failure.kind),
            None => finding_name(failure),
        };
        self.file_under(&name, failure, |staged| finding.write(staged))?;
        Ok(name)
    }

    /// Fills the folder of the finding `name` or, if another cause has that, of a variant of it.
    pub(super) fn file_under(
        &self,
        name: &str,
        failure: &Failure,
        fill: impl Fn(&Path) -> Result<()>,
    ) -> Result<()> {
        let own_name = finding_name(failure);
        if !self.has_finding(name) {
            self.place(FINDINGS, name, &fill)?;
        }
        if !self.holds(name, &own_name) {
            self.place(&format!("{FINDINGS}/{name}/{VARIANTS}"), &own_name, &fill)?;
        }
        self.forget_doubts(&own_name)
    }

    /// Keeps a finding that the stock program does not show.
    pub fn keep_unconfirmed(&self, finding: &Finding) -> Result<()> {
        let name = finding_name(&finding.reduced.failure);
        self.place(UNCONFIRMED, &name, |staged| finding.write(staged))
    }

    /// Keeps a raw input, if its fate has a folder.
    pub fn keep_raw(&self, fate: Fate, name: &str, item: &Item) -> Result<()> {
        let Some(part) = part_for(fate) else { return Ok(()) };
        files::make_folder(&self.root.join(part))?;
        item.write(&self.root.join(part).join(format!("{name}.mlir")))
    }

    /// How many failures of a fate are kept apart.
    pub fn kept_apart(&self, fate: Fate) -> Result<usize> {
        part_for(fate).map_or(Ok(0), |part| Ok(files::names(&self.root.join(part))?.len()))
    }

    /// Removes what was kept apart of a cause that now has a finding.
    pub(super) fn forget_doubts(&self, name: &str) -> Result<()> {
        let raw = format!("{name}.mlir");
        [(UNCONFIRMED, name), (UNCONFIRMED, &raw), (FLAKY, &raw)]
            .iter()
            .try_for_each(|(part, file)| files::remove(&self.root.join(part).join(file)))
    }

    /// Brings a finding's list of other passes up to the ledger's, unless the user has edited it.
    ///
    /// Of two racing writers one may undo the other's change. The next call makes up for it.
    pub fn list_other_passes(&self, name: &str, ledger: &Ledger) -> Result<()> {
        let path = self.finding_path(name);
        // `status` reports a damaged finding; it is no reason to stop.
        let Ok(mut finding) = Finding::read(&path) else { return Ok(()) };
        let is_edited = finding.edited_file(&path).is_some();
        if !is_edited && add_passes(&mut finding, name, ledger) {
            finding.write(&path)?;
        }
        Ok(())
    }

    /// Fills a folder out of sight, and gives it its name unless that is taken.
    pub(super) fn place(
        &self,
        part: &str,
        name: &str,
        fill: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<()> {
        let target = self.root.join(part).join(name);
        let context = || format!("cannot write {}", target.display());
        files::make_folder(&self.root.join(part))?;
        let staged = tempfile::tempdir_in(&self.root).with_context(context)?;
        fill(staged.path())?;
        match fs::rename(staged.path(), &target) {
            Err(_) if target.is_dir() => Ok(()),
            renamed => renamed.with_context(context),
        }
    }
}

fn part_for(fate: Fate) -> Option<&'static str> {
    match fate {
        Fate::Unconfirmed => Some(UNCONFIRMED),
        Fate::Flaky => Some(FLAKY),
        Fate::BreaksInput => Some(BREAKS_INPUT),
        Fate::Finding | Fate::LargeWork | Fate::FalseAlarm | Fate::Fixed => None,
    }
}

/// Whether the ledger knew of any more passes.
fn add_passes(finding: &mut Finding, name: &str, ledger: &Ledger) -> bool {
    let passes = ledger.of_cause(name, Fate::Finding).map(|verdict| &verdict.pass);
    let passes = passes.chain(&finding.other_passes);
    let others = passes.filter(|&pass| *pass != finding.reduced.failure.pass);
    let others = others.cloned().sorted().dedup().collect_vec();
    let has_grown = others != finding.other_passes;
    finding.other_passes = others;
    has_grown
}
