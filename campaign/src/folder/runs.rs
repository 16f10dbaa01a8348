//! Statistics. Each `mlir-fuzz run` writes one file of its own, whose size has a bound.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Folder, Process, RUNS, files};
use crate::engine::Counts;

/// About one sample for every two pixels of a plot.
const MAX_SAMPLES: u64 = 256;
/// A run writes every few seconds. The rest allows for NFS's caches and for clocks that differ.
const SILENT_AFTER_SECONDS: f64 = 120.0;

/// What some jobs have done.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Totals {
    /// The fuzz loop's counts.
    pub counts: Counts,
    /// The time that the jobs have run, added up.
    pub job_seconds: f64,
    /// The part of it that went into triage.
    pub triage_seconds: f64,
    /// Failures that were left alone because the file of known signatures has them.
    pub known: u64,
}

impl Totals {
    /// Adds what other jobs have done. They share a corpus, so their blocks are much the same.
    pub fn add(&mut self, other: &Totals) {
        let (sum, more) = (&mut self.counts, &other.counts);
        sum.tests += more.tests;
        sum.valid += more.valid;
        sum.verdicts += more.verdicts;
        sum.blocks = sum.blocks.max(more.blocks);
        sum.repeats += more.repeats;
        sum.repeat_seconds += more.repeat_seconds;
        for (pass, more) in &more.passes {
            let sum = sum.passes.entry(pass.clone()).or_default();
            sum.runs += more.runs;
            sum.changes += more.changes;
            sum.failures += more.failures;
        }
        self.job_seconds += other.job_seconds;
        self.triage_seconds += other.triage_seconds;
        self.known += other.known;
    }
}

/// The state of a run at one moment.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Sample {
    /// Seconds since the start.
    pub seconds: f64,
    /// Cases run.
    pub tests: u64,
    /// Blocks reached.
    pub blocks: u64,
}

/// One start of a campaign, on one machine.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Run {
    /// Its supervisor.
    pub process: Process,
    /// How many jobs it has.
    pub jobs: usize,
    /// When it began, in seconds since 1970.
    pub started: f64,
    /// How long it has run.
    pub seconds: f64,
    /// Whether it came to an orderly end.
    pub finished: bool,
    /// What its jobs have done.
    pub totals: Totals,
    /// Its course, at about even steps.
    pub history: Vec<Sample>,
}

impl Run {
    /// A run of this process, starting now.
    pub fn start(jobs: usize) -> Self {
        Run {
            process: Process::current(),
            jobs,
            started: files::now(),
            seconds: 0.0,
            finished: false,
            totals: Totals::default(),
            history: Vec::new(),
        }
    }

    /// Notes the state after `seconds`. The history grows coarser as the run grows longer.
    pub fn advance(&mut self, seconds: f64, totals: Totals) {
        let Counts { tests, blocks, .. } = totals.counts;
        (self.seconds, self.totals) = (seconds, totals);
        self.history.push(Sample { seconds, tests, blocks });
        // Each doubling of the step joins neighbours, so the steps stay even.
        let step = (seconds as u64 / MAX_SAMPLES + 1).next_power_of_two();
        self.history.dedup_by_key(|sample| sample.seconds as u64 / step);
    }

    /// Whether it seems to be running still.
    pub fn is_live(&self) -> bool {
        let silence = files::now() - (self.started + self.seconds);
        !self.finished && silence < SILENT_AFTER_SECONDS && !self.process.has_ended()
    }
}

impl Folder {
    /// Writes a run's statistics, over its earlier ones.
    pub fn save_run(&self, run: &Run) -> Result<()> {
        let writer = files::digest(format!("{} {}", run.process.host, run.process.pid));
        let file = format!("{}-{writer}.json", run.started as u64);
        files::write_json(&self.root.join(RUNS).join(file), run)
    }

    /// Every run, the oldest first. One that cannot be read adds a message to `damage`.
    pub fn runs(&self, damage: &mut Vec<String>) -> Result<Vec<Run>> {
        let folder = self.root.join(RUNS);
        let mut runs = Vec::<Run>::new();
        for file in files::names(&folder)? {
            match files::read_json(&folder.join(file)) {
                Ok(run) => runs.extend(run),
                Err(error) => damage.push(format!("{error:#}")),
            }
        }
        runs.sort_by(|a, b| a.started.total_cmp(&b.started));
        Ok(runs)
    }

    pub(super) fn live_runs(&self) -> Result<Vec<Run>> {
        Ok(self.runs(&mut Vec::new())?.into_iter().filter(Run::is_live).collect())
    }
}
