//! One job of a campaign: the fuzz loop, with triage between its tests, so that a job is one core.
//!
//! A job may be killed at any moment, so it has no orderly end to miss. It writes its totals to
//! stdout, one line of JSON at a time, for the supervisor to keep.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use ir::Case;
use itertools::Itertools;
use passes::Failure;
use serde::{Deserialize, Serialize};

use crate::engine::{self, Aim, Counts, Observer};
use crate::folder::{Build, Folder, Tier, Totals, Waiting, now};
use crate::known::Known;
use crate::triage::{Clock, Schedule, Triage};

/// How often a job reports, and looks for what others have queued.
const REPORT_EVERY: Duration = Duration::from_millis(500);

/// What a supervisor asks of its jobs. Its paths are absolute.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Orders {
    /// The campaign's folder.
    pub folder: PathBuf,
    /// The MLIR to test, as it is on this machine.
    pub build: Build,
    /// What to fuzz. Without it, the job ends when nothing waits for triage.
    pub aim: Option<Aim>,
    /// The file of known signatures.
    pub known: Option<PathBuf>,
    /// When to end, in seconds since 1970.
    pub deadline: Option<f64>,
    /// How many jobs there are.
    pub jobs: usize,
}

struct Job {
    orders: Orders,
    folder: Folder,
    known: Known,
    triage: Triage,
    schedule: Schedule,
    /// Failures that have turned out to be slow, and wait until there is as much time as for invalid output.
    put_off: BTreeSet<Waiting>,
    totals: Totals,
    started: Instant,
    last_report: Instant,
}

/// Carries out the orders. After fuzzing, it ends the process.
pub fn work(orders: Orders) -> Result<()> {
    let (folder, subject) = (Folder::open(&orders.folder)?, orders.build.subject()?);
    ensure!(
        Build::of(&subject)?.id == folder.build().id,
        "{} has been rebuilt while the campaign ran. Run again to carry on with the new build",
        orders.build
    );
    let mut job = Job {
        known: orders.known.as_deref().map(Known::read).transpose()?.unwrap_or_default(),
        triage: Triage::new(folder.clone(), subject.clone())?,
        schedule: Schedule::new(orders.jobs),
        put_off: BTreeSet::new(),
        totals: Totals::default(),
        started: Instant::now(),
        last_report: Instant::now(),
        folder,
        orders,
    };
    match job.orders.aim.clone() {
        Some(aim) => match engine::fuzz(&aim, &subject, &job.folder.corpus(), Box::new(job))? {},
        None => job.work_off_queue(),
    }
}

impl Job {
    fn clock(&self) -> Clock {
        let left = self.orders.deadline.map_or(f64::INFINITY, |deadline| deadline - now());
        Clock { elapsed: self.started.elapsed().as_secs_f64(), left }
    }

    /// Triages for as long as the schedule allows.
    fn work_off_queue(&mut self) -> Result<()> {
        while self.clock().left > 0.0 && self.triage_one()? {
            self.report()?;
        }
        Ok(())
    }

    /// False if nothing is both free and due.
    fn triage_one(&mut self) -> Result<bool> {
        let tier = |waiting: &Waiting| match self.put_off.contains(waiting) {
            true => Tier::InvalidOutput,
            false => waiting.tier,
        };
        let queue = self.folder.waiting()?.into_iter().map(|waiting| (tier(&waiting), waiting));
        let queue = queue.sorted().collect_vec();
        let queue_length = queue.len();
        let backlog = queue.iter().filter(|(tier, _)| *tier < Tier::InvalidOutput).count();
        for (tier, waiting) in queue {
            let budget = match self.orders.aim {
                Some(_) => self.schedule.grant(tier, backlog, self.clock()),
                None => Some(Schedule::full(tier)),
            };
            let Some(budget) = budget else { continue };
            if let Some(taken) = self.folder.take(&waiting)? {
                let (start, is_hurried) =
                    (Instant::now(), tier < Tier::InvalidOutput && queue_length > 1);
                match self.triage.judge(taken, budget, is_hurried)? {
                    Some(_) => self.put_off.remove(&waiting),
                    None => self.put_off.insert(waiting),
                };
                self.schedule.charge(tier, start.elapsed().as_secs_f64());
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn report(&mut self) -> Result<()> {
        self.totals.job_seconds = self.clock().elapsed;
        self.totals.triage_seconds = self.schedule.spent();
        self.last_report = Instant::now();
        Ok(writeln!(std::io::stdout(), "{}", serde_json::to_string(&self.totals)?)?)
    }
}

impl Observer for Job {
    fn failure(&mut self, case: &Case, failure: &Failure, seen: u64) -> Result<()> {
        if self.known.contains(failure) {
            self.totals.known += 1;
            return Ok(());
        }
        self.triage.offer(case, failure, seen)
    }

    fn tick(&mut self, counts: &Counts) -> Result<bool> {
        let has_time = self.clock().left > 0.0;
        if !has_time || self.last_report.elapsed() >= REPORT_EVERY {
            self.totals.counts = counts.clone();
            self.report()?;
            self.work_off_queue()?;
        }
        Ok(has_time)
    }
}
