//! Passes that are built from the same patterns, such as the many lowerings to LLVM.
//!
//! Where a cause names only the pass, one bug of those patterns has a cause for each of them.

use anyhow::Result;
use ir::Case;
use itertools::Itertools;
use minimizer::finding::Finding;
use minimizer::reduce::Failing;
use passes::{Effort, Failure, Runner};

use crate::folder::{Folder, finding_name};

/// The finding whose passes fail on this reduced program just as its own do.
pub fn finding_of_twin(
    reduced: &Failing,
    folder: &Folder,
    runner: &mut dyn Runner,
) -> Result<Option<String>> {
    if !reduced.failure.has_vague_cause() {
        return Ok(None);
    }
    // A name starts with the cause's words, which spares reading the other findings.
    let own_name = finding_name(&reduced.failure);
    let first_word = own_name.split_inclusive('-').next().unwrap_or_default();
    for name in folder.finding_names()?.into_iter().filter(|name| name.starts_with(first_word)) {
        // `status` reports a damaged finding.
        let Ok(Finding { reduced: old, .. }) = Finding::read(&folder.finding_path(&name)) else {
            continue;
        };
        // Its passes may have been nested in an op that this program lacks.
        let mut unnested = old.case.pipeline.clone();
        unnested.steps.iter_mut().for_each(|step| step.anchors.clear());
        for pipeline in [old.case.pipeline, unnested].into_iter().dedup() {
            let case = Case { pipeline, ..reduced.case.clone() };
            if let Some(failure) = runner.run(&case, Effort::Quick.into())?.into_failure()
                && failure.cause() == old.failure.cause()
                && (Failure { pass: reduced.failure.pass.clone(), ..failure }).cause()
                    == reduced.failure.cause()
            {
                return Ok(Some(name));
            }
        }
    }
    Ok(None)
}
