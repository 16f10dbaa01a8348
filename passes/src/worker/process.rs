//! Starting, talking to and ending a worker process.

use std::fs::File;
use std::io::{BufReader, Seek};
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::fs::FileExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};

use super::protocol::{self, Answer, Job, Loaded, Order};
use super::shim;
use crate::{Effort, Install};

/// A worker that neither answers nor uses CPU time for this long is stuck.
const STUCK_AFTER: Duration = Duration::from_secs(600);

/// The warm parent, and through it whichever of its children is serving.
pub struct Process {
    parent: Child,
    stream: BufReader<UnixStream>,
    /// Its standard error. The file position is shared, and marks the end of this run's text.
    log: File,
    tail: Vec<u8>,
    /// Whether the serving child has run a case.
    used: bool,
    pub loaded: Vec<Loaded>,
}

impl Process {
    pub fn start(install: &Install, folder: &Path, coverage: bool) -> Result<Self> {
        let (ours, theirs) = UnixStream::pair()?;
        ours.set_read_timeout(Some(STUCK_AFTER))?;
        let log = super::memory_file(c"worker-log")?;
        let search = std::iter::once(folder).chain(install.library_dirs.iter().map(|d| &**d));
        // This name still works after an upgrade has replaced the file.
        let mut command = Command::new("/proc/self/exe");
        command
            .arg0("mlir-fuzz-worker")
            .env(protocol::FOLDER_VARIABLE, folder)
            .env("LD_LIBRARY_PATH", std::env::join_paths(search)?)
            .env("LD_PRELOAD", shim::FILE_NAME)
            // Otherwise each child would look up the same symbols again.
            .env("LD_BIND_NOW", "1")
            .stdin(OwnedFd::from(theirs))
            .stdout(Stdio::null())
            .stderr(log.try_clone()?)
            // Ctrl-C must not reach it, or it would look like a failure.
            .process_group(0);
        if coverage {
            command.env(protocol::COVERAGE_VARIABLE, "1");
        }
        let parent = command.spawn().context("starting a worker")?;
        drop(command);
        let stream = BufReader::with_capacity(1 << 16, ours);
        let mut process =
            Process { parent, stream, log, tail: Vec::new(), used: false, loaded: Vec::new() };
        process.loaded =
            protocol::receive(&mut process.stream, &mut process.tail).map_err(|_| {
                anyhow!("the worker for MLIR {} did not start: {}", install.version, process.log())
            })?;
        Ok(process)
    }

    /// After an error the process is of no more use.
    pub fn ask(&mut self, job: &Job, program: &str) -> Result<Answer> {
        let stream = self.stream.get_ref();
        if job.effort == Effort::Confirm && self.used {
            protocol::send(stream, &postcard::to_stdvec(&Order::Retire)?, &[])?;
            protocol::receive::<()>(&mut self.stream, &mut self.tail)?;
        }
        let order = postcard::to_stdvec(&Order::Run(job.clone()))?;
        protocol::send(self.stream.get_ref(), &order, program.as_bytes())?;
        let mut answer: Answer = protocol::receive(&mut self.stream, &mut self.tail)?;
        let blocks = self.tail.as_chunks().0.iter();
        answer.activity.blocks = blocks.map(|&block| u32::from_ne_bytes(block)).collect();
        self.used = !answer.retiring;
        Ok(answer)
    }

    /// The end of what the last run wrote to standard error.
    pub fn log(&self) -> String {
        let end = (&self.log).stream_position().unwrap_or(0);
        let mut text = vec![0; end.min(4096) as usize];
        let start = end - text.len() as u64;
        let length = self.log.read_at(&mut text, start).unwrap_or(0);
        String::from_utf8_lossy(&text[..length]).trim().into()
    }
}

impl Drop for Process {
    /// The parent answers a closed socket by killing its child and clearing up.
    fn drop(&mut self) {
        let _ = self.stream.get_ref().shutdown(Shutdown::Both);
        let _ = self.parent.wait();
    }
}
