//! Claims, which tell other writers that some work is in hand.
//!
//! A claim only saves effort. It ends with its process, or with age if that cannot be seen.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::files;

/// Longer than the triage of any one failure.
const LIFETIME: Duration = Duration::from_secs(600);
/// A claim that is still empty at this age was cut off by a kill.
const WRITTEN_WITHIN: Duration = Duration::from_secs(2);

/// A process on some machine.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Process {
    /// The machine's name.
    pub host: String,
    /// The process's number there.
    pub pid: u32,
}

impl Process {
    /// A process of this machine.
    pub fn local(pid: u32) -> Self {
        let host = fs::read_to_string("/proc/sys/kernel/hostname").unwrap_or_default();
        Process { host: host.trim().into(), pid }
    }

    /// This process.
    pub fn current() -> Self {
        Process::local(std::process::id())
    }

    /// Whether it is known to have ended. Of another machine's process, nothing is known.
    pub fn has_ended(&self) -> bool {
        let status = fs::read_to_string(format!("/proc/{}/status", self.pid));
        *self == Process::local(self.pid) && status.ok().is_none_or(|it| it.contains("(zombie)"))
    }
}

/// Held until it is dropped.
#[derive(Debug)]
pub(super) struct Claim(PathBuf);

impl Claim {
    /// Nothing if another process holds it.
    pub fn take(path: PathBuf) -> Result<Option<Claim>> {
        if has_expired(&path) {
            files::remove(&path)?;
        }
        let context = || format!("cannot write {}", path.display());
        // Exclusive creation is atomic on NFS too, from version 3 on.
        let mut file = match File::create_new(&path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => return Ok(None),
            file => file.with_context(context)?,
        };
        let claim = Claim(path.clone());
        file.write_all(&serde_json::to_vec(&Process::current())?).with_context(context)?;
        Ok(Some(claim))
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        // If it stays, it expires.
        files::remove(&self.0).ok();
    }
}

pub(super) fn holder(path: &Path) -> Option<Process> {
    files::read_json(path).ok().flatten()
}

pub(super) fn has_expired(path: &Path) -> bool {
    match holder(path) {
        Some(process) => process.has_ended() || files::age(path) > LIFETIME,
        None => files::age(path) > WRITTEN_WITHIN,
    }
}
