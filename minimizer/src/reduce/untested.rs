//! Smaller cases without a runner, for those who do their own testing.
//!
//! Each keeps the use-def rules. MLIR's verifier may still reject it.

use ir::{Bump, Case};
use itertools::Itertools;

use super::order::Candidate;
use super::plan::{Source, module_of};
use super::steps::{self, Schedule};

/// The case as the steps see it, and its steps, the flags' among the bulk.
fn prepare(case: &Case) -> (Candidate, Schedule) {
    let (best, mut schedule) = match Candidate::parse(case, &case.program, |_| ()) {
        Some(best) => (best, steps::of_structure()),
        None => (Candidate::text(case.clone()), steps::of_text()),
    };
    schedule.bulk.extend(steps::of_flags());
    (best, schedule)
}

/// Every simpler case that one step at one site gives. Meant for small cases: each is a full copy.
pub fn smaller_candidates(case: &Case) -> Vec<Case> {
    let (best, Schedule { bulk, fine }) = prepare(case);
    let arena = Bump::new();
    let module = module_of(&arena, &best);
    let candidates = bulk.iter().chain(&fine).flat_map(|step| {
        let plan = step(Source { best: &best, module: &module });
        (0..plan.sites).filter_map(move |site| plan.candidate(site..site + 1))
    });
    candidates.filter(|c| c.is_simpler_than(&best)).map(|c| c.case).unique().collect()
}
