//! What triage made of each raw failure.
//!
//! A verdict is a file that never changes, so a reader reads each once and a merge is a copy.

use std::collections::{BTreeSet, HashMap, HashSet};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Folder, VERDICTS, files};

/// What became of a failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fate {
    /// It is a finding, or has the cause of one.
    Finding,
    /// It repeats, but the stock program does not show it.
    Unconfirmed,
    /// It does not repeat.
    Flaky,
    /// The input breaks the parser or verifier, before any pass runs.
    BreaksInput,
    /// The pass only did the large work that it was asked for.
    LargeWork,
    /// It ran past the short caps of the fuzz loop, and ends within the full ones.
    FalseAlarm,
    /// It failed on another build, and passes on this one.
    Fixed,
}

/// The end of one triage.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Verdict {
    /// What became of the failure.
    pub fate: Fate,
    /// The name of its finding, or that which its cause would have as one.
    pub name: String,
    /// The pass at fault.
    pub pass: String,
    /// The signatures that it had before and after reduction.
    pub signatures: BTreeSet<String>,
    /// When, in seconds since 1970.
    pub time: f64,
}

/// The verdicts of a folder, as of the last [`Ledger::refresh`].
#[derive(Debug, Default)]
pub struct Ledger {
    files_read: HashSet<String>,
    verdicts: Vec<Verdict>,
    by_signature: HashMap<String, Vec<usize>>,
    by_name: HashMap<String, Vec<usize>>,
    /// For each cause, the findings that it has been filed under.
    findings: HashMap<String, BTreeSet<String>>,
    /// A message for each damaged file. Its failure is simply triaged again.
    pub damage: Vec<String>,
}

impl Ledger {
    /// Reads all of a folder's verdicts.
    pub fn read(folder: &Folder) -> Result<Self> {
        let mut ledger = Ledger::default();
        ledger.refresh(folder)?;
        Ok(ledger)
    }

    /// Reads those that are new.
    pub fn refresh(&mut self, folder: &Folder) -> Result<()> {
        let verdicts = folder.root.join(VERDICTS);
        for file in files::names(&verdicts)? {
            if self.files_read.insert(file.clone()) {
                match files::read_json(&verdicts.join(file)) {
                    Ok(verdict) => verdict.into_iter().for_each(|verdict| self.add(verdict)),
                    Err(error) => self.damage.push(format!("{error:#}")),
                }
            }
        }
        Ok(())
    }

    fn add(&mut self, verdict: Verdict) {
        let index = self.verdicts.len();
        for signature in &verdict.signatures {
            self.by_signature.entry(signature.clone()).or_default().push(index);
            // A name in a campaign from elsewhere could lead out of the folder.
            if verdict.fate == Fate::Finding && !verdict.name.contains(['/', '.']) {
                let names = self.findings.entry(cause_in(signature).into()).or_default();
                names.insert(verdict.name.clone());
            }
        }
        self.by_name.entry(verdict.name.clone()).or_default().push(index);
        self.verdicts.push(verdict);
    }

    /// Every verdict.
    pub fn all(&self) -> &[Verdict] {
        &self.verdicts
    }

    /// The verdicts on failures of one signature.
    pub fn of_signature(&self, signature: &str) -> impl Iterator<Item = &Verdict> {
        self.by_signature.get(signature).into_iter().flatten().map(|&index| &self.verdicts[index])
    }

    /// The names of the findings that this signature's cause has been filed under, by any pass.
    pub fn findings_of(&self, signature: &str) -> impl Iterator<Item = &String> {
        self.findings.get(cause_in(signature)).into_iter().flatten()
    }

    /// The verdicts of one fate on one cause.
    pub fn of_cause(&self, name: &str, fate: Fate) -> impl Iterator<Item = &Verdict> {
        let verdicts = self.by_name.get(name).into_iter().flatten();
        verdicts.map(|&index| &self.verdicts[index]).filter(move |verdict| verdict.fate == fate)
    }
}

/// What follows the kind and the pass.
fn cause_in(signature: &str) -> &str {
    signature.splitn(3, ' ').last().unwrap_or_default()
}

impl Folder {
    /// Adds a verdict.
    pub fn record(&self, verdict: &Verdict) -> Result<()> {
        let digest = files::digest(serde_json::to_vec(verdict)?);
        files::write_json(&self.root.join(VERDICTS).join(digest + ".json"), verdict)
    }
}
