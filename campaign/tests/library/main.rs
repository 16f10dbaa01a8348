//! The vocabulary, the primers and seed files, on the real MLIR.

mod primers;
mod seeds;
mod vocabulary;

use mlir_fuzz_campaign::library::Library;
use passes::Subject;

fn mlir(version: &str) -> Subject {
    Subject::find(Some(version), None).unwrap()
}

/// The library without outside seeds.
fn library(version: &str) -> Library {
    Library::load(&mlir(version), &[]).unwrap()
}
