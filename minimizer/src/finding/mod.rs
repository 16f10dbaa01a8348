//! The folder that holds one bug: `repro.mlir`, `original.mlir`, `report.md` and `finding.json`.

use std::path::Path;

use anyhow::Result;
use ir::Case;
use passes::Subject;

use crate::reduce::Failing;

/// One reduced bug and all that its report says.
#[derive(Clone, Debug)]
pub struct Finding {
    /// The input before reduction.
    pub original: Case,
    /// The reproducer and its failure.
    pub reduced: Failing,
    /// Other passes that fail from the same cause.
    pub other_passes: Vec<String>,
    /// Whether the stock program shows the fault, with malloc tunables or valgrind if need be.
    pub shown_by_stock: bool,
}

impl Finding {
    /// Runs the reproducer on the stock program and on the other installed versions.
    pub fn investigate(_original: Case, _reduced: Failing, _subject: &Subject) -> Result<Self> {
        anyhow::bail!("not built yet")
    }

    /// The title of its report.
    pub fn title(&self) -> String {
        self.reduced.failure.signature()
    }

    /// Writes the four files into a folder, each atomically.
    pub fn write(&self, _folder: &Path) -> Result<()> {
        anyhow::bail!("not built yet")
    }

    /// Reads what [`Finding::write`] wrote.
    pub fn read(_folder: &Path) -> Result<Self> {
        anyhow::bail!("not built yet")
    }
}
