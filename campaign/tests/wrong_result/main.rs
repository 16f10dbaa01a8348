//! The interpreter and the wrong-result oracle, against the real MLIR.

mod agreement;
mod grouping;
mod known_bugs;
mod planted;

use ir::{Case, Pipeline};
use passes::{Effort, Outcome, Request, Runner, Subject, Syntax};

const VERSIONS: [u32; 2] = [19, 22];

fn subject(version: u32) -> Subject {
    Subject::find(Some(&version.to_string()), None).unwrap()
}

/// A program in the generic form, if MLIR accepts it.
fn generic(runner: &mut dyn Runner, program: &str) -> Option<String> {
    let request = Request { effort: Effort::Quick, print: Some(Syntax::Generic) };
    match runner.run(&Case::new(Pipeline::default(), program), request).unwrap() {
        Outcome::Passed { output, .. } => output,
        _ => None,
    }
}

/// The `.mlir` files under a folder of `MLIR_FUZZ_SHARED`, with their text.
fn shared_files(folder: &str) -> Option<Vec<(String, String)>> {
    let root = std::path::PathBuf::from(std::env::var_os("MLIR_FUZZ_SHARED")?).join(folder);
    let paths = walkdir::WalkDir::new(root).sort_by_file_name().into_iter();
    let paths = paths.map(|entry| entry.unwrap().into_path());
    let files = paths.filter(|path| path.extension().is_some_and(|end| end == "mlir"));
    Some(files.map(|p| (p.display().to_string(), std::fs::read_to_string(&p).unwrap())).collect())
}
