//! What the verifier thought of past choices, and so which to make again.
//!
//! Doubtful choices are paid for from a credit that valid programs earn and invalid ones spend.
//! That bounds the share of invalid programs however little is known.

use std::hash::{BuildHasher, Hash};

use rand::Rng;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Serialize};

/// What a valid program earns, where an invalid one costs 1. It allows about 7% to be invalid.
const EARNING: f32 = 0.075;
/// Savings and debts stop here, so that the share holds over any few thousand programs.
const MAX_CREDIT: f32 = 30.0;
/// Without credit, choices must be at least this likely to verify.
const SAFE: f32 = 0.94;
/// Counts are halved when one gets here, so that old verdicts fade.
const MAX_COUNT: u8 = 64;
/// About 10 MB. When it is reached, the counts that rest on few verdicts are dropped.
const MAX_COUNTERS: usize = 900_000;
/// Bounds the record of a caller that never takes a token.
const MAX_PENDING: usize = 256;

pub(super) fn hash(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

/// One thing done to one op.
#[derive(Clone, Copy, Debug)]
pub(super) struct Choice {
    /// Its counters: for the op's dialect, for the op, and for this very case.
    keys: [u32; 3],
    /// How likely it is to verify before anything is known.
    prior: f32,
    /// A Bloom filter of the ops that the verifier would name if the choice was bad.
    suspects: u64,
}

fn suspect(op: &str) -> u64 {
    1 << (hash(op) % 64)
}

impl Choice {
    /// A change that may well be invalid.
    pub fn new(op: &str, change: impl Hash, detail: impl Hash) -> Self {
        let (dialect, change) = (op.split('.').next(), hash(change));
        let keys = [hash((dialect, change)), hash((op, change)), hash((op, change, detail))];
        Choice { keys: keys.map(|key| key as u32), prior: 0.75, suspects: suspect(op) }
    }

    /// Marks a choice that is valid unless something unforeseen stands against it.
    pub fn likely(self) -> Self {
        Choice { prior: 0.99, ..self }
    }

    /// Also takes the blame for errors in `op`.
    pub fn answering_for(self, op: &str) -> Self {
        Choice { suspects: self.suspects | suspect(op), ..self }
    }
}

/// The choices behind one program, for [`Vocabulary::judge`](super::Vocabulary::judge).
#[derive(Clone, Debug, Default)]
pub struct Token(Vec<Choice>);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Odds {
    /// Valid and invalid verdicts.
    counts: FxHashMap<u32, [u8; 2]>,
    #[serde(skip)]
    credit: f32,
    #[serde(skip)]
    pending: Vec<Choice>,
}

impl Odds {
    /// Each level's counts refine the estimate of the more general level before it.
    fn chance(&self, choice: &Choice) -> f32 {
        let counts = choice.keys.iter().filter_map(|key| self.counts.get(key));
        counts.fold(choice.prior, |prior, &[valid, invalid]| {
            (f32::from(valid) + prior) / (f32::from(valid + invalid) + 1.0)
        })
    }

    /// Decides whether to make all of `choices`, and if so records them.
    pub fn dare(&mut self, choices: &[Choice], rng: &mut impl Rng) -> Option<()> {
        let chance: f32 = choices.iter().map(|choice| self.chance(choice)).product();
        let affordable = chance >= SAFE || self.credit >= 0.0;
        (affordable && rng.random::<f32>() < chance * chance.max(0.2)).then(|| {
            if self.pending.len() > MAX_PENDING {
                self.pending.clear();
            }
            self.pending.extend(choices);
        })
    }

    /// Lets the next doubtful choice be made, whatever came before.
    pub fn forgive(&mut self) {
        self.credit = 0.0;
    }

    pub fn take_token(&mut self) -> Token {
        Token(std::mem::take(&mut self.pending))
    }

    pub fn judge(&mut self, Token(mut choices): Token, error: Option<&str>) {
        if choices.is_empty() {
            return;
        }
        let earned = if error.is_some() { -1.0 } else { EARNING };
        self.credit = (self.credit + earned).clamp(-MAX_CREDIT, MAX_CREDIT);
        let named = error.and_then(|error| error.split_once("' op ")?.0.rsplit('\'').next());
        let is_named = |choice: &Choice| named.is_some_and(|op| choice.suspects & suspect(op) != 0);
        if choices.iter().any(is_named) {
            choices.retain(is_named);
        }
        if error.is_some() {
            // Choices that have often been valid are not at fault while a doubtful one may be.
            let lowest = choices.iter().map(|choice| self.chance(choice)).fold(1.0, f32::min);
            choices.retain(|choice| 1.0 - self.chance(choice) >= (1.0 - lowest) / 4.0);
        }
        if self.counts.len() >= MAX_COUNTERS {
            self.counts.retain(|_, counts| {
                *counts = counts.map(|count| count / 2);
                *counts != [0, 0]
            });
        }
        for key in choices.iter().flat_map(|choice| choice.keys) {
            let counts = self.counts.entry(key).or_default();
            counts[usize::from(error.is_some())] += 1;
            if counts.contains(&MAX_COUNT) {
                *counts = counts.map(|count| count / 2);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    #[test]
    fn the_op_that_the_verifier_names_takes_the_blame() {
        let (mut odds, mut rng) = (Odds::default(), rand::rngs::SmallRng::seed_from_u64(1));
        let [good, bad] = ["a.good", "b.bad"].map(|op| Choice::new(op, "retype", ()));
        for _ in 0..5 {
            odds.judge(Token(vec![good, bad]), Some("3:1: 'b.bad' op is wrong"));
        }
        odds.forgive();
        let mut dared = |choice| (0..100).filter_map(|_| odds.dare(&[choice], &mut rng)).count();
        assert!(dared(good) > 30);
        assert_eq!(dared(bad), 0);
    }
}
