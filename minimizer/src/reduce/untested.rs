//! Smaller cases without a runner, for those who do their own testing.
//!
//! Each keeps the use-def rules. MLIR's verifier may still reject it.

use ir::{Bump, Case};
use itertools::Itertools;
use rand::rngs::SmallRng;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};

use super::order::Candidate;
use super::plan::{Source, Step, module_of};
use super::steps::{self, Schedule};

/// How many sites of one step to try before the next: each try copies the whole program.
const TRIES_PER_STEP: usize = 8;
/// How often ops and passes go first. Those steps gain the most, and are the most often valid.
const BULK_FIRST: f64 = 0.7;

/// The case as the steps see it, and its steps, the flags' among the bulk.
fn prepare(case: &Case) -> (Candidate, Schedule) {
    let (best, mut schedule) = match Candidate::parse(case, &case.program, |_| ()) {
        Some(best) => (best, steps::of_structure()),
        None => (Candidate::text(case.clone()), steps::of_text()),
    };
    schedule.bulk.extend(steps::of_flags());
    (best, schedule)
}

/// A case that is one step simpler and also shorter, chosen by `seed`; `None` if none is found.
///
/// A program that is not in the generic form is shrunk as text.
pub fn shrink_once(case: &Case, seed: u64) -> Option<Case> {
    let (best, Schedule { mut bulk, mut fine }) = prepare(case);
    let mut rng = SmallRng::seed_from_u64(seed);
    bulk.shuffle(&mut rng);
    fine.shuffle(&mut rng);
    let order: [Vec<Step>; 2] =
        if rng.random_bool(BULK_FIRST) { [bulk, fine] } else { [fine, bulk] };
    let (arena, length) = (Bump::new(), case.to_string().len());
    let module = module_of(&arena, &best);
    order.iter().flatten().find_map(|step| {
        let plan = step(Source { best: &best, module: &module });
        (0..TRIES_PER_STEP.min(plan.sites)).find_map(|_| {
            let size = if plan.chunked { 1 << rng.random_range(0..=plan.sites.ilog2()) } else { 1 };
            let start = rng.random_range(0..=plan.sites - size);
            let candidate = plan.candidate(start..start + size)?;
            let is_shorter = candidate.case.to_string().len() < length;
            (is_shorter && candidate.is_simpler_than(&best)).then_some(candidate.case)
        })
    })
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
