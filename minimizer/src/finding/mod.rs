//! The folder that holds one bug: `repro.mlir`, `original.mlir`, `report.md` and `finding.json`.
//!
//! A report says only what a run has shown. `finding.json` is written last, so a folder that has
//! it is whole, and with `original.mlir` it holds all that the other two files are made from.

mod explain;
mod markdown;
mod report;
mod stock;
mod versions;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use ir::Case;
use passes::tool::Tool;
use passes::{Failure, Kind, Subject};
use serde::{Deserialize, Serialize};

use crate::input::lit;
use crate::reduce::Failing;
use crate::write_atomically;
pub use explain::explain;
pub use stock::{Aid, Observation, Stock};
pub use versions::{OtherVersion, Others, Verdict, other_subjects};

/// The name of the reduced case in a finding's folder.
pub const REPRODUCER_FILE: &str = "repro.mlir";
/// The name of the case before reduction.
pub const ORIGINAL_FILE: &str = "original.mlir";
/// The name of the report.
pub const REPORT_FILE: &str = "report.md";
/// The name of the facts, for programs.
pub const RECORD_FILE: &str = "finding.json";

/// The version of `finding.json`. It goes up when an older release would misread the file.
const FORMAT: u32 = 1;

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

/// What [`Finding::investigate`] learned.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Evidence {
    /// The file name of the stock program.
    pub program: String,
    /// Its version or commit.
    pub version: String,
    /// The processor and operating system.
    pub platform: String,
    /// Whether it was built with assertions, if that is known.
    pub assertions: Option<bool>,
    /// What it does with the reproducer.
    pub stock: Stock,
    /// What the other installed versions do.
    pub other_versions: Vec<OtherVersion>,
    /// The file name of the user's test script, if only that objects to the reproducer.
    pub test_script: Option<String>,
    /// What a campaign takes to be the root of this and other failures, as a phrase.
    pub root: Option<String>,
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
    /// What the stock program and the other versions do.
    pub evidence: Evidence,
}

/// `finding.json`. The title, kind and signature follow from the rest, and are there for scripts.
#[derive(Serialize, Deserialize)]
struct Record {
    format: u32,
    title: String,
    kind: Kind,
    signature: String,
    shown_by_stock: bool,
    other_passes: Vec<String>,
    case: String,
    failure: Failure,
    proof: Option<Proof>,
    #[serde(flatten)]
    evidence: Evidence,
}

impl Evidence {
    fn about(subject: &Subject) -> Self {
        let tool = subject.tool();
        Evidence {
            program: tool.path.file_name().unwrap_or_default().to_string_lossy().into(),
            version: tool.version,
            platform: format!("{} {}", std::env::consts::ARCH, std::env::consts::OS),
            assertions: match subject {
                Subject::Install(install) => Some(install.was_built_with("LLVM_ENABLE_ASSERTIONS")),
                Subject::Tool(_) => None,
            },
            ..Evidence::default()
        }
    }
}

impl Finding {
    /// A finding of which nothing more is known yet.
    pub fn new(original: Case, reduced: Failing) -> Self {
        Finding {
            original,
            reduced,
            other_passes: Vec::new(),
            shown_by_stock: false,
            proof: None,
            evidence: Evidence::default(),
        }
    }

    /// Runs the reproducer on the stock program and on the other installed versions.
    pub fn investigate(self, subject: &Subject, others: &mut Others) -> Result<Self> {
        self.investigate_unless_slow(subject, others, false)?
            .context("the stock program was not run")
    }

    /// The same. In a hurry it gives nothing where it would take valgrind, which needs seconds.
    pub fn investigate_unless_slow(
        mut self,
        subject: &Subject,
        others: &mut Others,
        is_hurried: bool,
    ) -> Result<Option<Self>> {
        let has_worker_memory = matches!(subject, Subject::Install(_));
        let (tool, reduced) = (Tool { has_worker_memory, ..subject.tool() }, &self.reduced);
        let (stock, other_versions) =
            others.trying(reduced, || Stock::of(&tool, reduced, is_hurried));
        let Some(stock) = stock? else { return Ok(None) };
        self.shown_by_stock = stock.accepts_input && stock.sighting().is_some();
        self.evidence = Evidence { stock, other_versions, ..Evidence::about(subject) };
        Ok(Some(self))
    }

    /// Names the MLIR that fails, without running anything.
    pub fn on(self, subject: &Subject) -> Self {
        Finding { evidence: Evidence::about(subject), ..self }
    }

    /// Adds the proof of a wrong result, which is how stock programs show one.
    pub fn with_proof(mut self, proof: Option<Proof>) -> Self {
        self.shown_by_stock |= proof.is_some();
        Finding { proof, ..self }
    }

    /// The case that `repro.mlir` holds.
    pub fn reproducer(&self) -> &Case {
        self.proof.as_ref().map_or(&self.reduced.case, |proof| &proof.case)
    }

    /// Writes the four files into a folder, each atomically.
    pub fn write(&self, folder: &Path) -> Result<()> {
        fs::create_dir_all(folder)
            .with_context(|| format!("cannot create {}", folder.display()))?;
        let failure = &self.reduced.failure;
        let record = Record {
            format: FORMAT,
            title: self.title(),
            kind: failure.kind,
            signature: failure.signature(),
            shown_by_stock: self.shown_by_stock || self.proof.is_some(),
            other_passes: self.other_passes.clone(),
            case: self.reduced.case.to_string(),
            failure: failure.clone(),
            proof: self.proof.clone(),
            evidence: self.evidence.clone(),
        };
        write_atomically(folder.join(ORIGINAL_FILE), lit_test(&self.original))?;
        write_atomically(folder.join(REPRODUCER_FILE), lit_test(self.reproducer()))?;
        write_atomically(folder.join(REPORT_FILE), self.report())?;
        write_atomically(folder.join(RECORD_FILE), serde_json::to_string_pretty(&record)? + "\n")
    }

    /// The report or reproducer in `folder`, if it is not what [`Finding::write`] would put there.
    pub fn edited_file(&self, folder: &Path) -> Option<&'static str> {
        let files = [(REPORT_FILE, self.report()), (REPRODUCER_FILE, lit_test(self.reproducer()))];
        let differs =
            |name, text: &str| fs::read(folder.join(name)).is_ok_and(|it| it != text.as_bytes());
        files.into_iter().find_map(|(name, text)| differs(name, &text).then_some(name))
    }

    /// Reads what [`Finding::write`] wrote.
    pub fn read(folder: &Path) -> Result<Self> {
        let record = read_with(&folder.join(RECORD_FILE), |text| {
            let value: serde_json::Value = serde_json::from_str(text)?;
            let format = value["format"].as_u64().context("it has no format version")?;
            ensure!(format <= FORMAT.into(), "its format, {format}, needs a newer mlir-fuzz");
            Ok(serde_json::from_value::<Record>(value)?)
        })?;
        let case =
            record.case.parse().with_context(|| format!("bad case in {}", folder.display()))?;
        Ok(Finding {
            original: read_with(&folder.join(ORIGINAL_FILE), |text| Ok(text.parse()?))?,
            reduced: Failing { case, failure: record.failure },
            other_passes: record.other_passes,
            shown_by_stock: record.shown_by_stock,
            proof: record.proof,
            evidence: record.evidence,
        })
    }
}

/// The text of a case file, in which the case's own RUN line is all that lit will find.
fn lit_test(case: &Case) -> String {
    case.with_program(lit::without_keywords(&case.program)).to_string()
}

fn read_with<T>(path: &Path, parse: impl Fn(&str) -> Result<T>) -> Result<T> {
    let parsed = fs::read_to_string(path).map_err(Into::into).and_then(|text| parse(&text));
    parsed.with_context(|| format!("cannot read {}", path.display()))
}
