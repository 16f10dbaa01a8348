//! The real passes in a persistent worker, with every oracle and block coverage.
//!
//! A worker is a copy of this program with the install's libraries preloaded. It warms a context,
//! then forks one child at a time; a child runs cases until one of them breaks it.

mod evidence;
mod process;
mod protocol;
mod server;
mod shim;

use std::ffi::CStr;
use std::fs::File;
use std::os::fd::FromRawFd;
use std::path::PathBuf;

use anyhow::{Context, Result};
use ir::Case;
use object::{Object, ObjectSymbol};

use crate::elf::Elf;
use crate::{Install, Outcome, Request, Runner, symbols};
use process::Process;
pub(crate) use protocol::memory_cap;
pub use protocol::{Activity, StepActivity};
use protocol::{Answer, Job};

/// Builds what workers for this install need, unless it is cached. Gives the folder that holds it.
pub fn prepare(install: &Install) -> Result<PathBuf> {
    let folder = shim::folder(install)?;
    symbols::stripped::learn(&folder, || shim::archives(install, "libMLIR"))?;
    Ok(folder)
}

/// Runs cases on the libraries of an install.
pub struct Worker {
    install: Install,
    folder: PathBuf,
    coverage: bool,
    process: Process,
    has_assertions: bool,
    activity: Activity,
    is_followed: bool,
}

impl Worker {
    /// A worker that only judges.
    pub fn start(install: &Install) -> Result<Self> {
        Self::new(install, false)
    }

    /// A worker that also reports new blocks and rewrites.
    pub fn with_coverage(install: &Install) -> Result<Self> {
        Self::new(install, true)
    }

    fn new(install: &Install, coverage: bool) -> Result<Self> {
        let folder = prepare(install)?;
        let process = Process::start(install, &folder, coverage)?;
        let opt = Elf::open(&install.opt().path)?;
        let has_assertions =
            opt.parsed()?.dynamic_symbols().any(|s| s.name() == Ok("__assert_fail"));
        let (install, activity, is_followed) = (install.clone(), Activity::default(), false);
        Ok(Worker { install, folder, coverage, process, has_assertions, activity, is_followed })
    }

    /// Says that the next case's program will be run again. Copying it costs a tenth of parsing it.
    pub fn expect_repeat(&mut self) {
        self.is_followed = true;
    }

    /// What the last run did.
    pub fn take_activity(&mut self) -> Activity {
        std::mem::take(&mut self.activity)
    }

    /// A worker that was killed from outside says nothing about the case, so it gets more tries.
    fn ask(&mut self, job: &Job, program: &str) -> Result<Answer> {
        let mut answer = self.process.ask(job, program);
        for _ in 0..3 {
            if answer.is_err() {
                answer =
                    Process::start(&self.install, &self.folder, self.coverage).and_then(|new| {
                        self.process = new;
                        self.process.ask(job, program)
                    });
            }
        }
        answer.context("the worker keeps dying without an answer; is the machine out of memory?")
    }
}

impl Runner for Worker {
    fn run(&mut self, case: &Case, request: Request) -> Result<Outcome> {
        let mut job = Job {
            steps: case.pipeline.steps.clone(),
            allow_unregistered: case.allow_unregistered,
            effort: request.effort,
            print: request.print,
            is_followed: std::mem::take(&mut self.is_followed),
            trace: None,
        };
        let mut answer = self.ask(&job, &case.program)?;
        self.activity = std::mem::take(&mut answer.activity);
        // Unwinding at every free would cost more than the pass, so a second run finds the stack.
        if let Some(freed) = evidence::freed(&answer.verdict) {
            job.trace = Some(freed.site);
            let again = self.ask(&job, &case.program)?;
            if evidence::freed(&again.verdict).is_some() {
                answer = again;
            }
        }
        let scene = evidence::Scene { case, request, process: &self.process };
        let mut outcome = scene.outcome(answer, &self.activity.steps);
        if let Outcome::Failed(failure) = &mut outcome {
            failure.restored_assertion =
                failure.kind == crate::Kind::Assertion && !self.has_assertions;
        }
        Ok(outcome)
    }
}

fn memory_file(name: &CStr) -> std::io::Result<File> {
    // SAFETY: the name is a C string, and a descriptor that comes back belongs to nobody else.
    match unsafe { libc::memfd_create(name.as_ptr(), libc::MFD_CLOEXEC) } {
        -1 => Err(std::io::Error::last_os_error()),
        // SAFETY: as above.
        descriptor => Ok(unsafe { File::from_raw_fd(descriptor) }),
    }
}
