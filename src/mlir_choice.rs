//! The flags that pick the MLIR under test.

use std::path::PathBuf;

use anyhow::Result;
use passes::{Install, Subject};

#[derive(clap::Args, Clone)]
pub struct MlirChoice {
    /// The MLIR to test: a version, or the prefix of an install or build [default: the newest]
    #[arg(long, value_name = "VERSION|PREFIX", env = "MLIR_FUZZ_MLIR")]
    pub mlir: Option<String>,
    /// Run this *-opt program, once for each test, in place of an install
    #[arg(long, value_name = "PATH", env = "MLIR_FUZZ_TOOL")]
    pub tool: Option<PathBuf>,
}

impl MlirChoice {
    pub fn subject(&self) -> Result<Subject> {
        Subject::find(self.mlir.as_deref(), self.tool.as_deref())
    }

    /// For the commands that start fuzzing, which unpack a packaged MLIR if the machine has none.
    pub fn subject_or_set_up(&self) -> Result<Subject> {
        match self.tool {
            Some(_) => self.subject(),
            None => Install::find_or_set_up(self.mlir.as_deref()).map(Subject::Install),
        }
    }
}
