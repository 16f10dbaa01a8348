//! One child process under limits.
//!
//! The child has a process group of its own, so a Ctrl-C at the terminal is never mistaken for a
//! crash. It dies with its parent, and what it started is ended with it.

use std::io::{self, Read};
use std::os::fd::AsRawFd;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, ChildStderr, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

/// How much of each end of stderr is kept. A stack dump has at most 256 frames, and a catalog's
/// batch of probes writes a few hundred kilobytes.
const KEPT_BYTES: usize = 4 << 20;
/// How often a child is looked at while something else holds its stderr open.
const TICK: Duration = Duration::from_millis(20);
/// Stops a pass that writes without end: four times the largest input.
const FILE_SIZE_LIMIT: u64 = 4 * ir::MAX_FILE_SIZE as u64;

/// What a child may use.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    /// CPU time does not grow when the machine is busy, so it is what defines a hang.
    pub cpu_seconds: Option<u64>,
    /// Catches a child that sleeps or is deadlocked.
    pub wall: Duration,
    pub address_space: Option<u64>,
    /// Memory of its own that it has filled. Threads and libraries reserve far more than that.
    pub resident: Option<u64>,
}

/// How a child ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum End {
    Exited(i32),
    Signalled(i32),
    TimedOut,
    TooLarge,
}

/// Runs `command` to its end, and returns that with its stderr. Its stdout is discarded.
pub(super) fn run(mut command: Command, limits: Limits) -> Result<(End, String)> {
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped()).process_group(0);
    // SAFETY: between fork and exec, `confine` only makes system calls; it takes no lock and
    // does not allocate.
    unsafe { command.pre_exec(move || confine(limits)) };
    let child = command.spawn();
    let mut child =
        child.with_context(|| format!("cannot start {}", command.get_program().display()))?;

    let mut stderr = Stderr { pipe: child.stderr.take(), bytes: Vec::new() };
    let started = Instant::now();
    let mut is_too_large = false;
    while !has_ended(&child) && started.elapsed() < limits.wall && !is_too_large {
        if stderr.pipe.is_none() {
            // The pipe closes just before the process ends, so the first naps are short.
            std::thread::sleep((started.elapsed() / 200).min(TICK));
        }
        stderr.read(TICK);
        is_too_large = limits.resident.is_some_and(|cap| resident_bytes(&child) > Some(cap));
    }
    let timed_out = !has_ended(&child);
    // SAFETY: no memory is involved. The child is not reaped yet, so the id is still its group's.
    unsafe { libc::killpg(child.id() as i32, libc::SIGKILL) };
    let status = child.wait()?;
    while stderr.read(Duration::ZERO) && started.elapsed() < limits.wall + TICK {}

    let end = match status.code() {
        _ if is_too_large => End::TooLarge,
        _ if timed_out => End::TimedOut,
        Some(code) => End::Exited(code),
        None => End::Signalled(status.signal().unwrap_or_default()),
    };
    Ok((end, String::from_utf8_lossy(&stderr.bytes).into()))
}

fn confine(limits: Limits) -> io::Result<()> {
    let caps = [
        (libc::RLIMIT_CORE, Some(0)),
        (libc::RLIMIT_CPU, limits.cpu_seconds),
        (libc::RLIMIT_AS, limits.address_space),
        (libc::RLIMIT_FSIZE, limits.cpu_seconds.and(Some(FILE_SIZE_LIMIT))),
    ];
    for (resource, cap) in caps {
        let Some(cap) = cap else { continue };
        let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        // SAFETY: `limit` is a valid rlimit for both calls.
        unsafe {
            libc::getrlimit(resource, &mut limit);
            limit.rlim_cur = cap.min(limit.rlim_max);
            libc::setrlimit(resource, &limit);
        }
    }
    // SAFETY: this option takes one integer.
    match unsafe { libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

fn resident_bytes(child: &Child) -> Option<u64> {
    let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).ok()?;
    let kib = status.split_once("RssAnon:")?.1.split_whitespace().next()?;
    Some(kib.parse::<u64>().ok()? << 10)
}

/// Whether the child has ended, without reaping it.
fn has_ended(child: &Child) -> bool {
    let options = libc::WEXITED | libc::WNOHANG | libc::WNOWAIT;
    // SAFETY: all zeroes is a valid siginfo_t, and waitid leaves `si_pid` zero for a running child.
    unsafe {
        let mut info: libc::siginfo_t = std::mem::zeroed();
        libc::waitid(libc::P_PID, child.id(), &mut info, options) != 0 || info.si_pid() != 0
    }
}

/// The start and the end of what a child writes.
struct Stderr {
    pipe: Option<ChildStderr>,
    bytes: Vec<u8>,
}

impl Stderr {
    /// Takes what arrives within `patience`, and says whether there was anything.
    fn read(&mut self, patience: Duration) -> bool {
        let Some(pipe) = &mut self.pipe else { return false };
        let mut watched = libc::pollfd { fd: pipe.as_raw_fd(), events: libc::POLLIN, revents: 0 };
        // SAFETY: `watched` is one valid pollfd.
        if unsafe { libc::poll(&mut watched, 1, patience.as_millis() as i32) } <= 0 {
            return false;
        }
        let mut buffer = [0; 1 << 16];
        match pipe.read(&mut buffer) {
            Ok(0) | Err(_) => self.pipe = None,
            Ok(count) => self.bytes.extend_from_slice(&buffer[..count]),
        }
        if self.bytes.len() > 3 * KEPT_BYTES {
            self.bytes.drain(KEPT_BYTES..2 * KEPT_BYTES);
        }
        self.pipe.is_some()
    }
}
