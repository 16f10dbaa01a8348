//! Keeps a campaign's jobs running, shows their progress, and writes the run's statistics.
//!
//! Each job is a process, as libFuzzer can run only once in one. All that matters is on disk at
//! every moment, so the way to stop a job is to kill it.

mod process;
mod scratch;
mod view;

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, bail, ensure};
use campaign::folder::{Folder, Ledger, Process, Run, Summary, Totals, now};
use campaign::job::Orders;
use campaign::page;
use signal_hook::consts::{SIGCONT, SIGHUP, SIGINT, SIGKILL, SIGSTOP, SIGTERM, SIGTSTP};

use process::JobProcess;
use scratch::Scratch;
use view::View;

const POLL: Duration = Duration::from_millis(50);
const SAVE_EVERY: Duration = Duration::from_secs(1);
const PAGE_EVERY: Duration = Duration::from_secs(60);
/// How long a job may overrun the time, to finish the failure in hand.
const GRACE_SECONDS: f64 = 2.0;
/// A job that fails this often in a row ends the run. Two failures may be one bad input's.
const MAX_FAILURES: u32 = 5;
/// A job that has run this long has broken any row of failures.
const HEALTHY_AFTER: Duration = Duration::from_secs(120);

struct Job {
    process: JobProcess,
    /// Its stderr from the first line that is no warning.
    complaint: Vec<String>,
    failures: u32,
}

struct Supervisor<'a> {
    folder: &'a Folder,
    orders: &'a Orders,
    jobs: Vec<Job>,
    /// What the jobs that have ended did.
    ended: Totals,
    run: Run,
    started: Instant,
    view: View,
    /// Dropped after the jobs.
    scratch: Scratch,
}

/// Runs the jobs until the time is up or a signal comes. No process is left when it returns.
pub fn supervise(folder: &Folder, orders: &Orders) -> Result<()> {
    let (stop, suspend) = (Arc::default(), Arc::default());
    let hangup = (!is_ignored(SIGHUP)).then_some(SIGHUP);
    for signal in [SIGINT, SIGTERM].into_iter().chain(hangup) {
        signal_hook::flag::register(signal, Arc::clone(&stop))?;
    }
    signal_hook::flag::register(SIGTSTP, Arc::clone(&suspend))?;
    let run = Run::start(orders.jobs);
    folder.save_run(&run)?;
    folder.sweep(&run)?;
    let mut supervisor = Supervisor {
        view: View::new(folder, orders.deadline)?,
        folder,
        orders,
        jobs: Vec::new(),
        ended: Totals::default(),
        run,
        started: Instant::now(),
        scratch: Scratch::new()?,
    };
    let watched = supervisor.watch(&stop, &suspend);
    watched.and(supervisor.finish()).map_err(|error| match format!("{error:#}") {
        message if is_disk_error(&message) => {
            anyhow!("{message}\nWhat was found so far is kept. Mend that, and run again to resume.")
        }
        _ => error,
    })
}

/// Whether a message tells of a full or unwritable disk, which no restart will mend.
fn is_disk_error(message: &str) -> bool {
    let codes = [libc::ENOSPC, libc::EDQUOT, libc::EROFS, libc::EACCES];
    codes.iter().any(|&code| message.contains(&std::io::Error::from_raw_os_error(code).to_string()))
}

/// Whether the signal is ignored, as `nohup` arranges for a hangup.
fn is_ignored(signal: i32) -> bool {
    // SAFETY: all zeroes is a valid sigaction, and without a new action the call only reads.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action);
        action.sa_sigaction == libc::SIG_IGN
    }
}

impl Supervisor<'_> {
    fn watch(&mut self, stop: &AtomicBool, suspend: &AtomicBool) -> Result<()> {
        for _ in 0..self.orders.jobs {
            self.start_job(0)?;
        }
        let (mut saved, mut page_written) = (Instant::now(), Instant::now());
        loop {
            std::thread::sleep(POLL);
            let is_overdue = self.orders.deadline.is_some_and(|it| now() > it + GRACE_SECONDS);
            if stop.load(Ordering::Relaxed) || is_overdue || self.jobs.is_empty() {
                return Ok(());
            }
            if suspend.swap(false, Ordering::Relaxed) {
                self.signal_jobs(SIGSTOP);
                signal_hook::low_level::raise(SIGSTOP)?;
                self.signal_jobs(SIGCONT);
            }
            self.tend_jobs()?;
            if saved.elapsed() >= SAVE_EVERY {
                saved = Instant::now();
                self.save()?;
                self.view.update(self.folder, &self.run)?;
            }
            if page_written.elapsed() >= PAGE_EVERY {
                page_written = Instant::now();
                page::write(self.folder, &Summary::of(self.folder)?)?;
            }
        }
    }

    fn start_job(&mut self, failures: u32) -> Result<()> {
        let process = JobProcess::start(self.orders, self.scratch.path())?;
        self.jobs.push(Job { process, complaint: Vec::new(), failures });
        Ok(())
    }

    fn signal_jobs(&mut self, signal: i32) {
        self.jobs.iter_mut().for_each(|job| job.process.signal(signal));
    }

    /// Passes on what the jobs have said, and replaces those that have died.
    fn tend_jobs(&mut self) -> Result<()> {
        for index in (0..self.jobs.len()).rev() {
            let job = &mut self.jobs[index];
            let ending = job.process.ending()?;
            for line in std::mem::take(&mut job.process.output().lines) {
                let is_last_words = line.starts_with("error: ") || line.contains("panicked at");
                if is_last_words || !job.complaint.is_empty() {
                    job.complaint.push(line.trim_start_matches("error: ").into());
                } else {
                    self.view.warn_once(&line);
                }
            }
            if let Some(status) = ending {
                let job = self.jobs.remove(index);
                self.ended.add(&job.process.output().totals);
                if !status.success() {
                    self.restart(&job, status)?;
                }
            }
        }
        Ok(())
    }

    fn restart(&mut self, job: &Job, status: ExitStatus) -> Result<()> {
        let complaint = match job.complaint.is_empty() {
            true => format!("it ended with {status}"),
            false => job.complaint.join("\n"),
        };
        ensure!(!is_disk_error(&complaint), complaint);
        let is_from_outside = matches!(status.signal(), Some(SIGKILL | SIGTERM | SIGINT | SIGHUP));
        let mut failures = job.failures;
        if job.process.started.elapsed() > HEALTHY_AFTER {
            failures = 0;
        }
        if !is_from_outside {
            self.folder.blame(&Process::local(job.process.pid()))?;
            failures += 1;
        }
        if failures >= MAX_FAILURES {
            bail!("a job failed {failures} times in a row: {complaint}");
        }
        self.view.warn_once(&format!("warning: a job died and is started again: {complaint}"));
        self.start_job(failures)
    }

    fn save(&mut self) -> Result<()> {
        let mut totals = self.ended.clone();
        self.jobs.iter().for_each(|job| totals.add(&job.process.output().totals));
        self.run.advance(self.started.elapsed().as_secs_f64(), totals);
        self.folder.save_run(&self.run)
    }

    fn finish(mut self) -> Result<()> {
        self.signal_jobs(SIGKILL);
        self.jobs.drain(..).for_each(|job| self.ended.add(&job.process.output().totals));
        self.view.clear();
        self.folder.release_claims()?;
        self.folder.sweep(&self.run)?;
        self.run.finished = true;
        self.save()?;
        let ledger = Ledger::read(self.folder)?;
        let names = self.folder.finding_names()?;
        names.iter().try_for_each(|name| self.folder.list_other_passes(name, &ledger))
    }
}
