//! The folder that holds one bug: `repro.mlir`, `original.mlir`, `report.md` and `finding.json`.

use std::path::Path;

use anyhow::Result;
use ir::Case;
use passes::{Failure, Subject};
use serde::{Deserialize, Serialize};

use crate::reduce::Failing;

/// A wrong result, shown with stock programs alone.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Proof {
    /// The reproducer, with a `@main` that prints the result.
    pub case: Case,
    /// Shell commands on `repro.mlir` that print the result without the pass, then with it.
    pub commands: Vec<String>,
    /// What it prints without the pass.
    pub expected: String,
    /// What it prints with the pass.
    pub actual: String,
}

/// A failure in a few lines, for a terminal.
pub fn explain(failure: &Failure) -> String {
    format!("{} in {}: {}", failure.kind, failure.pass, failure.message)
}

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
    /// For a wrong result, the commands that show it. Without them it is unconfirmed.
    pub proof: Option<Proof>,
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
