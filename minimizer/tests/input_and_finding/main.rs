//! Reading inputs and writing findings, against the real MLIR's passes.

mod finding;
mod input;
mod safety;

use std::sync::LazyLock;

use anyhow::Result;
use ir::Case;
use mlir_fuzz_minimizer::input::{Input, Search};
use passes::{Catalog, Install, Outcome, Request, Runner, Subject};

static SUBJECT: LazyLock<Subject> =
    LazyLock::new(|| Subject::Install(Install::find(Some("22")).unwrap()));
static CATALOG: LazyLock<Catalog> = LazyLock::new(|| SUBJECT.catalog().unwrap());

/// Keeps the cases that it is given, and passes them all.
struct Recorder(Vec<Case>);

impl Runner for Recorder {
    fn run(&mut self, case: &Case, _: Request) -> Result<Outcome> {
        self.0.push(case.clone());
        Ok(Outcome::Passed { changed: Vec::new(), output: None })
    }
}

/// The cases that a file stands for, and what was said of it.
fn read(name: &str, bytes: impl AsRef<[u8]>, flags: &[&str]) -> Result<(Vec<Case>, Search)> {
    let input = Input::from_reader(name, bytes.as_ref(), &SUBJECT.tool())?;
    let flags: Vec<String> = flags.iter().map(|flag| flag.to_string()).collect();
    let mut recorder = Recorder(Vec::new());
    let search = input.search(&flags, &CATALOG, &mut recorder)?;
    Ok((recorder.0, search))
}

fn case(pipeline: &str, program: &str) -> Case {
    Case::new(pipeline.parse::<ir::Pipeline>().unwrap(), program)
}
