//! One job's process, which cannot outlive the supervisor.
//!
//! It has a process group of its own. So Ctrl-C reaches only the supervisor, and no worker's
//! death by Ctrl-C is taken for a crash.

use std::io::{self, BufRead, BufReader, Read};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use campaign::folder::Totals;
use campaign::job::Orders;

/// How long to wait for the last lines of a job that has ended.
const LAST_WORDS: Duration = Duration::from_millis(200);

/// What a job has written.
#[derive(Default)]
pub struct Output {
    /// Its latest report.
    pub totals: Totals,
    /// Lines of its stderr that nobody has taken yet.
    pub lines: Vec<String>,
}

pub struct JobProcess {
    child: Child,
    output: Arc<Mutex<Output>>,
    readers: [JoinHandle<()>; 2],
    pub started: Instant,
}

impl JobProcess {
    /// Call it on the main thread: the job dies with the thread that started it.
    pub fn start(orders: &Orders, scratch: &Path) -> Result<Self> {
        let program = std::env::current_exe()?;
        // The link still works after an upgrade has replaced the file.
        let mut command =
            Command::new(if program.exists() { &program } else { Path::new("/proc/self/exe") });
        command.arg("job").arg(serde_json::to_string(orders)?);
        command.env("TMPDIR", scratch).process_group(0);
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let supervisor = std::process::id();
        // SAFETY: the closure makes only system calls, which are safe between fork and exec.
        unsafe {
            command.pre_exec(move || {
                libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
                // The supervisor may have died before that took effect.
                match libc::getppid() as u32 == supervisor {
                    true => Ok(()),
                    false => Err(io::ErrorKind::BrokenPipe.into()),
                }
            });
        }
        let mut child = command.spawn().context("cannot start a job")?;
        let output = Arc::default();
        let readers = [
            read_lines(child.stdout.take(), &output, |output, line| {
                if let Ok(totals) = serde_json::from_str(&line) {
                    output.totals = totals;
                }
            }),
            read_lines(child.stderr.take(), &output, |output, line| output.lines.push(line)),
        ];
        Ok(JobProcess { child, output, readers, started: Instant::now() })
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    pub fn output(&self) -> MutexGuard<'_, Output> {
        lock(&self.output)
    }

    /// How it ended, once it has. By then its output is whole.
    pub fn ending(&mut self) -> Result<Option<ExitStatus>> {
        let status = self.child.try_wait()?;
        let deadline = Instant::now() + LAST_WORDS;
        while status.is_some()
            && !self.readers.iter().all(JoinHandle::is_finished)
            && Instant::now() < deadline
        {
            std::thread::sleep(Duration::from_millis(1));
        }
        Ok(status)
    }

    /// Signals the job and its workers, if it still runs.
    pub fn signal(&mut self, signal: i32) {
        if matches!(self.child.try_wait(), Ok(None)) {
            // SAFETY: it takes plain numbers. The child is not reaped, so the group is still its own.
            unsafe { libc::killpg(self.pid() as i32, signal) };
        }
    }
}

impl Drop for JobProcess {
    fn drop(&mut self) {
        self.signal(libc::SIGKILL);
        self.child.wait().ok();
    }
}

fn lock(output: &Mutex<Output>) -> MutexGuard<'_, Output> {
    output.lock().unwrap_or_else(PoisonError::into_inner)
}

fn read_lines(
    pipe: Option<impl Read + Send + 'static>,
    output: &Arc<Mutex<Output>>,
    take: fn(&mut Output, String),
) -> JoinHandle<()> {
    let output = output.clone();
    std::thread::spawn(move || {
        let lines = pipe.into_iter().flat_map(|pipe| BufReader::new(pipe).split(b'\n'));
        for line in lines.map_while(Result::ok) {
            take(&mut lock(&output), String::from_utf8_lossy(&line).into());
        }
    })
}
