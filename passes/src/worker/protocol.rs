//! What a worker and its owner say to each other.
//!
//! Each message is two little-endian lengths, a `postcard` body, and a tail of raw bytes: the
//! program in a request, newly reached blocks in an answer. A signal handler can send one
//! without allocating.

use std::io::{self, IoSlice, Read, Write};
use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{Effort, Syntax};

/// Holds the folder of cached files. Its presence turns a process into a worker.
pub const FOLDER_VARIABLE: &str = "MLIR_FUZZ_WORKER_FOLDER";
/// Present if the worker is to measure coverage.
pub const COVERAGE_VARIABLE: &str = "MLIR_FUZZ_WORKER_COVERAGE";

/// The CPU time that parsing, or one pass with its checks, may take.
pub fn time_cap(effort: Effort, program_size: usize) -> Duration {
    // A typical test takes a thousandth of the quick cap. MLIR needs about 0.1 µs for each byte.
    let base = if effort == Effort::Confirm { 10_000 } else { 100 };
    Duration::from_millis(base) + Duration::from_micros(5 * program_size as u64)
}

/// The heap that a worker may hold, which keeps a job under 1 GiB on generated programs.
pub fn memory_cap(program_size: usize) -> u64 {
    (384 << 20) + 200 * program_size as u64
}

/// A library or program in the worker's address space.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Loaded {
    pub path: PathBuf,
    /// What is added to the file's addresses.
    pub bias: u64,
    pub code: Range<u64>,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Order {
    Run(Job),
    /// End this process, so that the next order meets a new one.
    Retire,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    pub steps: Vec<ir::Step>,
    pub allow_unregistered: bool,
    pub effort: Effort,
    pub print: Option<Syntax>,
    /// The next job has the same program, so what was parsed is worth keeping.
    pub is_followed: bool,
    /// Record the stacks of frees like this one.
    pub trace: Option<FreeSite>,
}

/// Picks out one `free` of a run, closely enough to catch it in the next.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct FreeSite {
    pub size: usize,
    /// How many blocks of that size were freed before.
    pub ordinal: usize,
}

/// Return addresses, innermost first. Zeros fill the rest.
pub type Stack = [[u64; 32]; 3];

/// Freed memory that was used again.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Freed {
    pub site: FreeSite,
    /// The step that freed it.
    pub step: usize,
    /// `None` unless the job traced this free.
    pub stack: Option<Stack>,
}

/// Why a process could not go on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stop {
    Signal(i32),
    StackOverflow,
    TimeCap,
    DoubleFree,
    /// MLIR called `exit`.
    Exit,
}

#[allow(clippy::large_enum_variant, reason = "a signal handler cannot allocate a box")]
#[derive(Debug, Serialize, Deserialize)]
pub enum Verdict {
    Passed { output: Option<String> },
    Declined { diagnostics: String },
    InvalidProgram(String),
    InvalidPipeline(String),
    InvalidOutput { diagnostics: String, violation: Option<String> },
    Dangling { violation: String, holder: String, pass_failed: bool, freed: Option<Freed> },
    WroteFreed { pass_failed: bool, freed: Freed },
    Stopped { stop: Stop, stack: Stack, freed: Option<Freed> },
}

/// What one pass did.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct StepActivity {
    /// Whether it changed the IR.
    pub changed: bool,
    /// How long it took, with its checks.
    pub time: Duration,
    /// How many blocks of code it was the first to reach.
    pub blocks: usize,
    /// How many of its rewrites were new.
    pub rewrites: usize,
}

/// What a run did, beyond its verdict. "New" means new to this worker.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Activity {
    /// The steps that were started. Empty if the process died.
    pub steps: Vec<StepActivity>,
    /// Stable hashes of new rewrites: a pass, an op that it made, changed or erased, and where.
    pub rewrites: Vec<u32>,
    /// Steps, with the names of ops that their pass replaced for the first time.
    pub acted_on: Vec<(usize, String)>,
    /// Whether a pass made, for the first time, an op of a dialect that its input lacked.
    pub brought_dialect: bool,
    /// Stable hashes of the blocks of MLIR's code that were reached for the first time.
    #[serde(skip)]
    pub blocks: Vec<u32>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Answer {
    pub verdict: Verdict,
    /// The last step that was started.
    pub step: Option<usize>,
    pub activity: Activity,
    /// Whether the process ends after this answer.
    pub retiring: bool,
}

pub fn send(mut stream: impl Write, body: &[u8], tail: &[u8]) -> io::Result<()> {
    let lengths = [body.len(), tail.len()].map(|length| (length as u64).to_le_bytes());
    let mut parts = [lengths.as_flattened(), body, tail].map(IoSlice::new);
    let mut rest = &mut parts[..];
    while !rest.is_empty() {
        match stream.write_vectored(rest) {
            Ok(written) => IoSlice::advance_slices(&mut rest, written),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

/// Reads a message, leaving its tail in `tail`.
pub fn receive<T: serde::de::DeserializeOwned>(
    mut stream: impl Read,
    tail: &mut Vec<u8>,
) -> io::Result<T> {
    let mut lengths = [[0; 8]; 2];
    stream.read_exact(lengths.as_flattened_mut())?;
    let mut read_part = |length: [u8; 8], part: &mut Vec<u8>| {
        let length = u64::from_le_bytes(length);
        part.clear();
        match stream.by_ref().take(length).read_to_end(part)? as u64 == length {
            true => Ok(()),
            false => Err(io::Error::from(io::ErrorKind::UnexpectedEof)),
        }
    };
    read_part(lengths[0], tail)?;
    let body = postcard::from_bytes(tail).map_err(io::Error::other)?;
    read_part(lengths[1], tail)?;
    Ok(body)
}
