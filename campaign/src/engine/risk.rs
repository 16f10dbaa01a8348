//! Steers away from failures that are already known.
//!
//! For each pass and each trait of a program, it keeps the mean time lost to failures. A step is
//! let through just often enough to keep its expected loss within an allowance, so a known bug
//! never shuts off the programs behind it. Only the likeliest traits take the blame for a failure:
//! otherwise one early hang would count against `func.func`, and starve the pass.

use std::hash::BuildHasher;
use std::time::Duration;

use ir::Module;
use rand::Rng;
use rustc_hash::FxBuildHasher;

const ANY_PASS: usize = usize::MAX;
const SLOTS: usize = 1 << 20;
/// The loss allowed for each test, as a share of a test's mean time.
const ALLOWANCE: f32 = 0.3;
/// How many traits take the blame for one failure.
const SUSPECTS: usize = 2;
/// Clean runs are many, so only one in this many is counted, at that weight.
const SAMPLING: u32 = 4;

/// The ops of a program, each with its parent and whether it has results.
#[derive(Clone, Default)]
pub struct Traits(Vec<u64>);

impl Traits {
    pub fn of(module: &Module) -> Self {
        let describe = |op| {
            let parent = module.parent_op(op).map(|parent| module[parent].name);
            FxBuildHasher.hash_one((module[op].name, parent, module[op].results.is_empty()))
        };
        let mut traits: Vec<_> = module.live_ops().into_iter().map(describe).collect();
        traits.sort_unstable();
        traits.dedup();
        Traits(traits)
    }

    fn slots(&self, pass: usize) -> impl Iterator<Item = usize> {
        self.0.iter().map(move |item| FxBuildHasher.hash_one((item, pass)) as usize % SLOTS)
    }
}

#[derive(Clone, Copy, Default)]
struct Slot {
    runs: f32,
    failures: f32,
    lost_seconds: f32,
}

pub struct Risk {
    slots: Vec<Slot>,
    /// How often each trait has been seen, under any pass.
    sightings: Vec<f32>,
    /// For each pass, whether it has lost any time.
    has_lost: Vec<bool>,
    mean_test_seconds: f32,
}

impl Risk {
    pub fn new(passes: usize) -> Self {
        let slots = vec![Slot::default(); SLOTS];
        Risk {
            slots,
            sightings: vec![0.0; SLOTS],
            has_lost: vec![false; passes],
            mean_test_seconds: 1e-4,
        }
    }

    pub fn allows(&self, pass: usize, traits: &Traits, rng: &mut impl Rng) -> bool {
        if !self.has_lost[pass] {
            return true;
        }
        let slots = traits.slots(pass).map(|slot| self.slots[slot]);
        let loss = slots.map(|slot| slot.lost_seconds / (slot.runs + 1.0)).fold(0.0, f32::max);
        rng.random::<f32>() * loss <= ALLOWANCE * self.mean_test_seconds
    }

    /// Notes the time of a test that did not fail.
    pub fn time_test(&mut self, time: Duration) {
        self.mean_test_seconds += (time.as_secs_f32() - self.mean_test_seconds) / 4096.0;
    }

    pub fn record_clean(&mut self, pass: usize, traits: &Traits, rng: &mut impl Rng) {
        if rng.random_ratio(1, SAMPLING) {
            traits.slots(pass).for_each(|slot| self.slots[slot].runs += SAMPLING as f32);
            traits.slots(ANY_PASS).for_each(|slot| self.sightings[slot] += SAMPLING as f32);
        }
    }

    pub fn record_loss(&mut self, pass: usize, traits: &Traits, time: Duration) {
        self.has_lost[pass] = true;
        let mut suspects = Vec::new();
        for (index, anywhere) in traits.slots(pass).zip(traits.slots(ANY_PASS)) {
            let slot = &mut self.slots[index];
            (slot.runs, slot.failures) = (slot.runs + 1.0, slot.failures + 1.0);
            let commonness = (self.sightings[anywhere] + 2.0).ln();
            suspects.push((slot.failures / (slot.runs + 1.0) / commonness, index));
        }
        suspects.sort_by(|one, other| other.0.total_cmp(&one.0));
        for &(_, index) in suspects.iter().take(SUSPECTS) {
            self.slots[index].lost_seconds += time.as_secs_f32();
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    #[test]
    fn the_trait_behind_a_repeat_becomes_rare_and_others_do_not() {
        let (mut risk, rng) = (Risk::new(2), &mut rand::rngs::SmallRng::seed_from_u64(1));
        let (harmless, harmful) = (Traits(vec![1, 2]), Traits(vec![1, 3, 4]));
        let mut runs = [0; 2];
        for _ in 0..50_000 {
            if risk.allows(0, &harmless, rng) {
                risk.record_clean(0, &harmless, rng);
                runs[0] += 1;
            }
            if risk.allows(0, &harmful, rng) {
                risk.record_loss(0, &harmful, Duration::from_millis(2));
                runs[1] += 1;
            }
        }
        assert!(runs[0] > 45_000 && (200..1500).contains(&runs[1]), "{runs:?}");
        assert!(risk.allows(1, &harmful, rng));
    }

    #[test]
    fn one_early_hang_does_not_starve_a_pass() {
        let (mut risk, rng) = (Risk::new(2), &mut rand::rngs::SmallRng::seed_from_u64(1));
        let usual = Traits(vec![1, 2]);
        (0..100).for_each(|_| risk.record_clean(1, &usual, rng));
        risk.record_loss(0, &Traits(vec![1, 2, 3, 4]), Duration::from_secs(1));
        assert!((0..100).all(|_| risk.allows(0, &usual, rng)));
    }
}
