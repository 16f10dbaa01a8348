//! Starts a tool on one input, in a scratch folder and under limits.
//!
//! Whatever a pass writes to a relative or temporary path lands in the scratch folder.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::Tool;
use super::process::{self, End, Limits};
use crate::Effort;
use crate::install::cache;

/// The name that the tool's diagnostics give to its input.
pub(super) const INPUT: &str = "input.mlir";
pub(super) const OUTPUT: &str = "output.mlir";
const ADDRESSES: &str = "addresses";
const ADDRESS_RECORDER: &str = "record-addresses";

/// LLVM's own dump has only addresses that vary from run to run. It gives a symbolizer each
/// frame's file and offset, so this stands in for one: it keeps them and declines.
const ADDRESS_RECORDER_SCRIPT: &str = "#!/bin/sh\ncat > \"${0%/*}/addresses\"\nexit 1\n";
/// Scribbles over freed memory, so that a use after free crashes in a release build.
const MALLOC_TUNABLES: &str = "glibc.malloc.tcache_count=0:glibc.malloc.perturb=221";

/// Most runs take milliseconds. A report's hang must outlast a patient person.
const QUICK_SECONDS: u64 = 2;
const CONFIRM_SECONDS: u64 = 10;
/// Passes handle several megabytes a second, so this leaves a wide margin.
const BYTES_PER_EXTRA_SECOND: u64 = 512 << 10;
/// The wall-clock limit is this many times the CPU limit, to allow for a crowded machine.
const WALL_FACTOR: u32 = 10;
/// A tool's own libraries map up to half a gigabyte.
const QUICK_MEMORY: u64 = 2 << 30;
const CONFIRM_MEMORY: u64 = 4 << 30;
/// IR in memory is some ten times its text, and lowering multiplies it again.
const MEMORY_PER_INPUT_BYTE: u64 = 100;

/// What a tool says of itself.
#[derive(Serialize, Deserialize)]
struct Manual {
    help: String,
    /// A sanitizer reserves terabytes of address space, and cannot start under a cap.
    starts_under_memory_cap: bool,
}

/// A tool with a scratch folder.
pub(crate) struct Launcher {
    pub(crate) tool: Tool,
    manual: Manual,
    scratch: TempDir,
}

/// One finished run.
pub(crate) struct Launch {
    pub(super) end: End,
    pub(crate) stderr: String,
    /// After a fatal signal, `file 0xOFFSET` for each frame.
    pub(super) addresses: String,
    pub(super) cpu_seconds: u64,
}

impl Launch {
    pub(crate) fn succeeded(&self) -> bool {
        self.end == End::Exited(0)
    }
}

impl Launcher {
    pub(crate) fn new(tool: &Tool) -> Result<Self> {
        let scratch = TempDir::with_prefix("mlir-fuzz-").context("cannot make a scratch folder")?;
        let recorder = scratch.path().join(ADDRESS_RECORDER);
        fs::write(&recorder, ADDRESS_RECORDER_SCRIPT)?;
        fs::set_permissions(&recorder, fs::Permissions::from_mode(0o700))?;
        let manual = cache::remembered(&tool.path, "manual-1", || read_manual(tool))?;
        Ok(Launcher { tool: tool.clone(), manual, scratch })
    }

    /// What `--help` prints.
    pub(crate) fn help(&self) -> &str {
        &self.manual.help
    }

    /// `flag`, if the tool has it.
    pub(crate) fn optional_flag(&self, flag: &'static str) -> Option<&'static str> {
        self.help().contains(flag).then_some(flag)
    }

    /// Runs the tool on `input`, and discards the IR that it prints.
    pub(crate) fn run(&self, input: &[u8], flags: &[&str], effort: Effort) -> Result<Launch> {
        let folder = self.scratch.path();
        fs::write(folder.join(INPUT), input).context("cannot write to the scratch folder")?;
        let (seconds, memory) = match effort {
            Effort::Quick | Effort::FreshContext => (QUICK_SECONDS, QUICK_MEMORY),
            Effort::Confirm => (CONFIRM_SECONDS, CONFIRM_MEMORY),
        };
        let cpu_seconds = seconds + input.len() as u64 / BYTES_PER_EXTRA_SECOND;
        let memory = memory + input.len() as u64 * MEMORY_PER_INPUT_BYTE;

        let mut command = self.tool.command();
        command.current_dir(folder).args([INPUT, "--mlir-disable-threading"]).args(flags);
        command.env("TMPDIR", folder).env("GLIBC_TUNABLES", MALLOC_TUNABLES);
        command.env("LLVM_SYMBOLIZER_PATH", folder.join(ADDRESS_RECORDER));
        command
            .env_remove("LLVM_DISABLE_SYMBOLIZATION")
            .env_remove("LLVM_ENABLE_SYMBOLIZER_MARKUP");
        let sanitizer = format!("symbolize=0:detect_leaks=0:hard_rss_limit_mb={}", memory >> 20);
        command.env("ASAN_OPTIONS", sanitizer);
        let address_space = self.manual.starts_under_memory_cap.then_some(memory);
        let resident = address_space.and(self.tool.resident_cap(input.len()));
        let limits = Limits { resident, ..limits(cpu_seconds, address_space) };
        let (end, stderr) = process::run(command, limits)?;

        let end = match real_end(end) {
            End::Signalled(
                signal @ (libc::SIGINT | libc::SIGTERM | libc::SIGHUP | libc::SIGKILL),
            ) => {
                bail!("{} was stopped from outside, by signal {signal}", self.tool.path.display())
            }
            End::Exited(126 | 127) => {
                bail!("{} cannot start: {}", self.tool.path.display(), stderr.trim())
            }
            end => end,
        };
        let addresses = self.take(ADDRESSES).unwrap_or_default();
        Ok(Launch { end, stderr, addresses, cpu_seconds })
    }

    /// Like [`Launcher::run`], and also returns the IR if the run succeeded.
    pub(super) fn run_and_print(
        &self,
        input: &[u8],
        flags: &[&str],
        effort: Effort,
    ) -> Result<(Launch, Option<String>)> {
        let launch = self.run(input, &[flags, &["-o", OUTPUT]].concat(), effort)?;
        let output = launch.succeeded().then(|| self.take(OUTPUT)).transpose();
        Ok((
            launch,
            output.with_context(|| format!("{} wrote no output", self.tool.path.display()))?,
        ))
    }

    /// Reads a file of the scratch folder and removes it, so that no later run finds it.
    fn take(&self, name: &str) -> std::io::Result<String> {
        let path = self.scratch.path().join(name);
        let bytes = fs::read(&path)?;
        fs::remove_file(path)?;
        Ok(String::from_utf8_lossy(&bytes).into())
    }
}

pub(super) fn limits(cpu_seconds: u64, address_space: Option<u64>) -> Limits {
    let wall = Duration::from_secs(cpu_seconds) * WALL_FACTOR;
    Limits { cpu_seconds: Some(cpu_seconds), wall, address_space, resident: None }
}

/// Looks through a wrapper script, and through the signals by which the kernel enforces limits.
pub(super) fn real_end(end: End) -> End {
    match end {
        // A shell passes signal N on as status 128 + N.
        End::Exited(code @ 129..=159) => real_end(End::Signalled(code - 128)),
        // Python passes it on as 256 - N; but 254 and 255 are also a program's own -2 and -1.
        End::Exited(code @ 225..=253) => real_end(End::Signalled(256 - code)),
        End::Signalled(libc::SIGXCPU | libc::SIGXFSZ) => End::TimedOut,
        end => end,
    }
}

fn read_manual(tool: &Tool) -> Result<Manual> {
    let help = super::version::output_for(&tool.path, "--help")?;
    let mut command = tool.command();
    command.arg("--version");
    let (end, _) = process::run(command, limits(CONFIRM_SECONDS, Some(QUICK_MEMORY)))?;
    Ok(Manual { help, starts_under_memory_cap: end == End::Exited(0) })
}
