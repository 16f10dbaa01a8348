//! The passes of a tool, where each nests, and its options.

use anyhow::Result;
use ir::{PassInfo, Pipeline};

use crate::tool::Tool;

/// What a tool can run.
#[derive(Clone, Debug, Default)]
pub struct Catalog {
    /// Passes and named pipelines, in order of name.
    pub passes: Vec<PassInfo>,
}

impl Catalog {
    /// Asks the tool. The answer is cached.
    pub fn of(_tool: &Tool) -> Result<Self> {
        anyhow::bail!("not built yet")
    }

    /// The pass of this name. The error offers a close match.
    pub fn get(&self, _name: &str) -> Result<&PassInfo> {
        anyhow::bail!("not built yet")
    }

    /// The pipeline that `mlir-opt` would build from these pass flags, or `--pass-pipeline`.
    pub fn pipeline_of_flags(&self, _flags: &[String]) -> Result<Pipeline> {
        anyhow::bail!("not built yet")
    }
}
