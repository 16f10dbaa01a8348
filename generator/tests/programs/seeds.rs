//! The starting corpus.

use ir::Case;
use passes::{Effort, Outcome};

use crate::{VERSIONS, runner};

#[test]
fn every_seed_passes_on_both_versions() {
    let folder =
        std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../seeds/corpus")).unwrap();
    let paths: Vec<_> = folder.map(|entry| entry.unwrap().path()).collect();
    assert!(paths.len() >= 24);
    for mut runner in VERSIONS.map(runner) {
        for path in &paths {
            let case: Case = std::fs::read_to_string(path).unwrap().parse().unwrap();
            let outcome = runner.run(&case, Effort::Quick.into()).unwrap();
            assert!(matches!(outcome, Outcome::Passed { .. }), "{}: {outcome:?}", path.display());
        }
    }
}
