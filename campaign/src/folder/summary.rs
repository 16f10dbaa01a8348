//! A whole campaign at one moment, over all of its runs.

use std::collections::BTreeMap;

use anyhow::Result;
use itertools::Itertools;

use super::{Build, Fate, Folder, Ledger, Listed, Run, Tier, Totals, files};

/// What `status` and the page show.
#[derive(Debug)]
pub struct Summary {
    /// The MLIR under test.
    pub build: Build,
    /// Its runs, the oldest first.
    pub runs: Vec<Run>,
    /// What they have done together.
    pub totals: Totals,
    /// The number of cases in the corpus.
    pub corpus: usize,
    /// The findings, the most serious first.
    pub findings: Vec<Listed>,
    /// The tier of each failure that waits for triage.
    pub waiting: Vec<Tier>,
    /// How many causes met each fate other than becoming a finding.
    pub others: BTreeMap<Fate, usize>,
    /// A message for each file that could not be read.
    pub damage: Vec<String>,
    /// The stretches of time in which any run was at work, in order.
    stretches: Vec<(f64, f64)>,
}

impl Summary {
    /// Reads a campaign, running or not.
    pub fn of(folder: &Folder) -> Result<Self> {
        let ledger = Ledger::read(folder)?;
        let mut damage = ledger.damage.clone();
        let runs = folder.runs(&mut damage)?;
        let mut totals = Totals::default();
        runs.iter().for_each(|run| totals.add(&run.totals));
        let mut others = BTreeMap::new();
        for fate in [Fate::Unconfirmed, Fate::Flaky, Fate::BreaksInput] {
            others.insert(fate, folder.kept_apart(fate)?);
        }
        for fate in [Fate::LargeWork, Fate::FalseAlarm, Fate::Fixed] {
            let verdicts = ledger.all().iter().filter(|verdict| verdict.fate == fate);
            others.insert(fate, verdicts.unique_by(|verdict| &verdict.name).count());
        }
        let spans = runs.iter().map(|run| (run.started, run.started + run.seconds));
        let stretches =
            spans.coalesce(|a, b| if b.0 <= a.1 { Ok((a.0, a.1.max(b.1))) } else { Err((a, b)) });
        Ok(Summary {
            build: folder.build.clone(),
            totals,
            corpus: files::names(&folder.corpus())?.len(),
            findings: folder.findings(&ledger, &mut damage)?,
            waiting: folder.waiting()?.iter().map(|waiting| waiting.tier).collect(),
            others,
            damage,
            stretches: stretches.collect(),
            runs,
        })
    }

    /// How long the campaign has run, without its pauses.
    pub fn seconds(&self) -> f64 {
        self.seconds_until(f64::MAX)
    }

    /// How long it had run at a time given in seconds since 1970.
    pub fn seconds_until(&self, time: f64) -> f64 {
        let lengths = self.stretches.iter().map(|&(start, end)| (time.min(end) - start).max(0.0));
        lengths.fold(0.0, |sum, length| sum + length)
    }

    /// Tests for each second that it has run.
    pub fn rate(&self) -> f64 {
        self.totals.counts.tests as f64 / self.seconds().max(1.0)
    }

    /// How many jobs are at work, on all machines.
    pub fn running_jobs(&self) -> usize {
        self.runs.iter().filter(|run| run.is_live()).map(|run| run.jobs).sum()
    }

    /// Each rise in the blocks reached, with its time in the campaign.
    pub fn coverage_history(&self) -> Vec<(f64, u64)> {
        let samples = self.runs.iter().flat_map(|run| {
            let start = self.seconds_until(run.started);
            let history = run.history.iter().map(move |it| (start + it.seconds, it.blocks));
            history.chain([(start + run.seconds, run.totals.counts.blocks)])
        });
        let mut history = samples.sorted_by(|a, b| a.0.total_cmp(&b.0)).collect_vec();
        history.dedup_by(|next, best| next.1 <= best.1);
        history
    }

    /// Each rise in the number of findings, with its time in the campaign.
    pub fn finding_history(&self) -> Vec<(f64, u64)> {
        let times = self.findings.iter().map(|it| self.seconds_until(it.found.unwrap_or(0.0)));
        times.sorted_by(f64::total_cmp).zip(1..).collect()
    }

    /// A phrase for each kind of failure that is not, or not yet, among the findings.
    pub fn remarks(&self) -> Vec<String> {
        let slow = self.waiting.iter().filter(|&&tier| tier == Tier::Slow).count();
        let waiting = [
            (self.waiting.len() - slow, "waiting for triage"),
            (slow, "too slow or too large, and waiting for triage"),
        ];
        let others = self.others.iter().filter_map(|(fate, &count)| {
            let phrase = match fate {
                Fate::Unconfirmed => "not shown by the stock program, in unconfirmed/",
                Fate::Flaky => "flaky, in flaky/",
                Fate::BreaksInput => "in the parser or verifier, in input-crashes/",
                Fate::LargeWork => "dropped as large work that was asked for",
                Fate::Fixed => "from another build, and gone in this one",
                Fate::Finding | Fate::FalseAlarm => return None,
            };
            Some((count, phrase))
        });
        let counted = waiting.into_iter().chain(others).filter(|&(count, _)| count > 0);
        counted.map(|(count, phrase)| format!("{count} {phrase}")).collect()
    }
}
