//! What a campaign draws on: a vocabulary of the install's ops, and programs as seeds.

mod primers;
mod seeds;
mod vocabulary;

use std::path::PathBuf;

use anyhow::Result;
use generator::long_tail::{Verdict, Vocabulary};
use ir::{Case, Pipeline};
use passes::{Outcome, Request, Runner, Subject, Syntax};

pub use primers::primers;
pub use seeds::{Counts, Seed, Skip};

/// Programs and ops to start from.
#[derive(Clone, Debug, Default)]
pub struct Library {
    /// Examples of the ops that the install defines, and of those in the seeds.
    pub vocabulary: Vocabulary,
    /// Distinct programs: the primers, then the user's in the order of their files' names.
    pub seeds: Vec<Seed>,
    /// What became of the seed files.
    pub counts: Counts,
}

impl Library {
    /// Reads the install's vocabulary, the primers, and the `.mlir` files under `seed_dirs`.
    ///
    /// That vocabulary is derived on first use and then cached. A tool has only the files.
    pub fn load(subject: &Subject, seed_dirs: &[PathBuf]) -> Result<Library> {
        let files = seeds::files_under(seed_dirs)?;
        let catalog = subject.catalog()?;
        let mut vocabulary = match subject {
            Subject::Install(install) => vocabulary::of(install, &catalog)?,
            Subject::Tool(_) => Vocabulary::default(),
        };
        vocabulary::weigh(&mut vocabulary, &catalog);
        let mut library = Library { vocabulary, ..Library::default() };
        let mut reader = seeds::Reader::new(&mut library, subject, &catalog)?;
        if let Subject::Install(_) = subject {
            primers().try_for_each(|primer| reader.primer(&primer))?;
        }
        files.iter().try_for_each(|file| reader.file(file))?;
        Ok(library)
    }
}

/// Parses and verifies a program in any syntax, and converts it to the generic form.
pub fn verify(runner: &mut dyn Runner, program: &str) -> Result<Verdict> {
    verify_case(runner, &Case::new(Pipeline::default(), program))
}

fn verify_case(runner: &mut dyn Runner, case: &Case) -> Result<Verdict> {
    let request = Request { print: Some(Syntax::Generic), ..Request::default() };
    Ok(match runner.run(case, request)? {
        Outcome::Passed { output, .. } => Verdict::Valid(output.unwrap_or_default()),
        Outcome::InvalidProgram(error) | Outcome::InvalidPipeline(error) => Verdict::Invalid(error),
        Outcome::Declined { diagnostics, .. } => Verdict::Invalid(diagnostics),
        Outcome::Failed(_) => Verdict::Crashed,
    })
}
