//! Runs a tool as a person would from a report, to tell them truthfully what they will see.
//!
//! Nothing is added to the command but limits, and an end to LLVM's slow symbolizer.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result};
use tempfile::TempDir;

use super::launch::{Launch, OUTPUT, limits, real_end};
use super::process::{self, End, Limits};
use super::{Tool, crash, diagnostics};
use crate::Failure;

/// A command line around a tool.
#[derive(Clone, Copy, Debug)]
pub struct Invocation<'a> {
    /// The name to give the input file.
    pub file_name: &'a str,
    /// Its text.
    pub input: &'a str,
    /// A variable to set.
    pub variable: Option<(&'a str, &'a str)>,
    /// A program to run the tool under, with its flags.
    pub under: &'a [&'a str],
    /// The tool's flags.
    pub flags: &'a [&'a str],
    /// The CPU time after which it counts as hung.
    pub cpu_seconds: u64,
    /// The most address space that it may take.
    pub memory: Option<u64>,
}

/// What a person would see.
#[derive(Clone, Debug)]
pub struct Transcript {
    /// The exit status, unless a signal or the time limit ended it.
    pub status: Option<i32>,
    /// The crash, assertion or hang. Its frames have names, but no reliable offsets.
    pub failure: Option<Failure>,
    /// Its stderr up to LLVM's stack dump.
    pub said: String,
    /// The IR that it printed, if it succeeded.
    pub output: Option<String>,
}

impl Tool {
    /// Runs the tool once, in a scratch folder.
    pub fn run_by_hand(&self, invocation: Invocation) -> Result<Transcript> {
        let Invocation { file_name, input, variable, under, flags, cpu_seconds, memory } =
            invocation;
        let scratch = TempDir::with_prefix("mlir-fuzz-").context("cannot make a scratch folder")?;
        fs::write(scratch.path().join(file_name), input)?;
        let mut command = self.command();
        if let [program, its_flags @ ..] = under {
            let inner = std::mem::replace(&mut command, Command::new(program));
            command.args(its_flags).arg(inner.get_program()).args(inner.get_args());
            command.envs(inner.get_envs().filter_map(|(name, value)| Some((name, value?))));
        }
        command.current_dir(&scratch).arg(file_name).args(flags).args(["-o", OUTPUT]);
        command.env_remove("GLIBC_TUNABLES").envs(variable);
        command.env("LLVM_DISABLE_SYMBOLIZATION", "1").env("TMPDIR", scratch.path());
        let resident = memory.and(self.resident_cap(input.len())).filter(|_| under.is_empty());
        let limits = Limits { resident, ..limits(cpu_seconds, memory) };
        let (end, stderr) = process::run(command, limits)?;
        let end = real_end(end);
        let launch = Launch { end, stderr, addresses: String::new(), cpu_seconds };
        let output = launch.succeeded().then(|| fs::read(scratch.path().join(OUTPUT)).ok());
        Ok(Transcript {
            status: if let End::Exited(status) = end { Some(status) } else { None },
            failure: crash::failure_of(&launch),
            said: diagnostics::said(&launch.stderr),
            output: output.flatten().map(|bytes| String::from_utf8_lossy(&bytes).into()),
        })
    }
}
