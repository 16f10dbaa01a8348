//! What went wrong in a run, with the evidence.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The kinds of failure, the most serious first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// A fatal signal, or one of LLVM's fatal errors.
    Crash,
    /// An op still refers to a value or block that the pass took out of the IR.
    DanglingUse,
    /// The pass read or wrote memory that it had freed.
    UseAfterFree,
    /// An assertion fired.
    Assertion,
    /// The program computes something else after the pass.
    WrongResult,
    /// The pass reported success, and left IR that the verifier rejects.
    InvalidOutput,
    /// The pass ran past the time cap.
    Hang,
    /// The pass ran past the memory cap.
    OutOfMemory,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// One frame of a stack.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Frame {
    /// The demangled name. Packaged libraries are stripped of their local symbols.
    pub function: Option<String>,
    /// The file name of the library or program, without its folder.
    pub object: String,
    /// The address in that file.
    pub offset: u64,
    /// The address in that file at which the function starts, if that is known.
    pub function_start: Option<u64>,
}

impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.function.iter().try_for_each(|function| write!(f, "{function} "))?;
        write!(f, "({}+{:#x})", self.object, self.offset)
    }
}

/// A fault of the MLIR under test.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failure {
    /// Which oracle objected.
    pub kind: Kind,
    /// The pipeline's step at fault. `None` if the input itself broke the parser or verifier.
    pub step: Option<usize>,
    /// That step's pass, or empty.
    pub pass: String,
    /// One line: the signal, the assertion as it fired, the broken rule or the verifier's error.
    pub message: String,
    /// The name of the op that holds a dangling use.
    pub holder: Option<String>,
    /// Where the process stopped, innermost frame first. Empty if it did not stop.
    pub stack: Vec<Frame>,
    /// Where the memory in question was freed, innermost frame first.
    pub freed_by: Vec<Frame>,
    /// MLIR's diagnostics or, for a wrong result, the call with its expected and actual effects.
    pub details: String,
    /// Whether the pass had also reported failure.
    pub pass_failed: bool,
    /// Whether this is a header assertion that the install's own binaries were built without.
    pub restored_assertion: bool,
}

impl Failure {
    /// A failure without a step or evidence.
    pub fn new(kind: Kind, message: impl Into<String>) -> Self {
        Failure {
            kind,
            step: None,
            pass: String::new(),
            message: message.into(),
            holder: None,
            stack: Vec::new(),
            freed_by: Vec::new(),
            details: String::new(),
            pass_failed: false,
            restored_assertion: false,
        }
    }
}
