//! The one stored form of a test: a program under a RUN line that names its pipeline.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Pipeline, PipelineError};

const RUN_PREFIX: &str = "// RUN: mlir-opt %s ";
const ALLOW_UNREGISTERED: &str = "--allow-unregistered-dialect";

/// A program and the passes to run on it. Parses from and prints as a case file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Case {
    /// The passes.
    pub pipeline: Pipeline,
    /// Whether ops of unknown dialects are accepted.
    pub allow_unregistered: bool,
    /// MLIR text in any syntax, without the RUN line.
    pub program: String,
}

/// Text that is not a case.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CaseError {
    /// The first line is not a case's RUN line.
    #[error("1:1: a case starts with `{RUN_PREFIX}--pass-pipeline='builtin.module(...)'`")]
    NoRunLine,
    /// The RUN line's pipeline does not parse.
    #[error("1:1: {0}")]
    Pipeline(#[from] PipelineError),
}

impl Case {
    /// A case in registered dialects.
    pub fn new(pipeline: impl Into<Pipeline>, program: impl Into<String>) -> Self {
        Case { pipeline: pipeline.into(), allow_unregistered: false, program: program.into() }
    }

    /// The same passes on another program.
    pub fn with_program(&self, program: impl Into<String>) -> Self {
        Case { pipeline: self.pipeline.clone(), program: program.into(), ..*self }
    }

    /// The flags of `mlir-opt` that run this case, quoted for a shell.
    pub fn quoted_flags(&self) -> String {
        let pipeline = self.pipeline.to_string().replace('\'', r"'\''");
        match self.allow_unregistered {
            true => format!("--pass-pipeline='{pipeline}' {ALLOW_UNREGISTERED}"),
            false => format!("--pass-pipeline='{pipeline}'"),
        }
    }
}

impl FromStr for Case {
    type Err = CaseError;

    fn from_str(source: &str) -> Result<Self, CaseError> {
        let (line, program) = source.split_once('\n').unwrap_or((source, ""));
        let flags = line.trim_end().strip_prefix(RUN_PREFIX).and_then(shlex::split);
        let mut flags = flags.ok_or(CaseError::NoRunLine)?;
        let allow_unregistered = flags.iter().any(|flag| flag == ALLOW_UNREGISTERED);
        flags.retain(|flag| flag != ALLOW_UNREGISTERED);
        let [flag] = &flags[..] else { return Err(CaseError::NoRunLine) };
        let pipeline =
            flag.strip_prefix("--pass-pipeline=").ok_or(CaseError::NoRunLine)?.parse()?;
        Ok(Case { pipeline, allow_unregistered, program: program.into() })
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{RUN_PREFIX}{}\n{}", self.quoted_flags(), self.program)
    }
}
