//! Shares time among choices by what each has lately paid.
//!
//! A choice's share of *time* grows with the square root of its reward for each second, so
//! nothing starves, and a slow choice is picked less often than a quick one that pays as much.

use std::time::Duration;

use rand::Rng;
use rand::distr::weighted::WeightedIndex;

/// An untried choice counts as one reward in this time, which is generous, so it gets tried.
const PRIOR_SECONDS: f64 = 0.02;
const PRIOR_COST_SECONDS: f64 = 2e-4;
/// Weights are worked out anew after this many pulls.
const REFRESH_PULLS: u32 = 2048;
/// What is left of the record at each refresh: a half-life of some ten seconds.
const DECAY: f64 = 0.98;

#[derive(Clone, Default)]
struct Arm {
    reward: f64,
    seconds: f64,
    pulls: f64,
    /// Scales its share.
    bias: f64,
}

pub struct Bandit {
    arms: Vec<Arm>,
    weights: Option<WeightedIndex<f64>>,
    pulls_since_refresh: u32,
}

impl Bandit {
    /// One arm for each bias. An arm with bias 0 is never picked, unless all have that.
    pub fn new(biases: impl IntoIterator<Item = f64>) -> Self {
        let arms = biases.into_iter().map(|bias| Arm { bias, ..Arm::default() }).collect();
        let mut bandit = Bandit { arms, weights: None, pulls_since_refresh: 0 };
        bandit.refresh();
        bandit
    }

    pub fn pick(&self, rng: &mut impl Rng) -> usize {
        self.weights.as_ref().map_or(0, |weights| rng.sample(weights))
    }

    pub fn set_bias(&mut self, arm: usize, bias: f64) {
        self.arms[arm].bias = bias;
    }

    pub fn record(&mut self, arm: usize, reward: f64, time: Duration) {
        let arm = &mut self.arms[arm];
        arm.reward += reward;
        arm.seconds += time.as_secs_f64();
        arm.pulls += 1.0;
        self.pulls_since_refresh += 1;
        if self.pulls_since_refresh == REFRESH_PULLS {
            self.refresh();
        }
    }

    fn refresh(&mut self) {
        self.pulls_since_refresh = 0;
        let weights = self.arms.iter_mut().map(|arm| {
            for record in [&mut arm.reward, &mut arm.seconds, &mut arm.pulls] {
                *record *= DECAY;
            }
            let pay = (arm.reward + 1.0) / (arm.seconds + PRIOR_SECONDS);
            let cost = (arm.seconds + PRIOR_COST_SECONDS) / (arm.pulls + 1.0);
            arm.bias * pay.sqrt() / cost
        });
        self.weights = WeightedIndex::new(weights).ok();
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    /// The share of time that each of (reward, microseconds) gets.
    fn shares<const N: usize>(arms: [(f64, u64); N]) -> [f64; N] {
        let (mut bandit, mut time) = (Bandit::new([1.0; N]), [0.0; N]);
        let mut rng = rand::rngs::SmallRng::seed_from_u64(1);
        for _ in 0..200_000 {
            let arm = bandit.pick(&mut rng);
            bandit.record(arm, arms[arm].0, Duration::from_micros(arms[arm].1));
            time[arm] += arms[arm].1 as f64;
        }
        time.map(|spent| spent / time.iter().sum::<f64>())
    }

    #[test]
    fn time_goes_where_it_pays_and_nothing_starves() {
        let [rich, poor] = shares([(0.05, 200), (0.0, 200)]);
        assert!(rich > 0.8 && poor > 0.02, "{rich} {poor}");
    }

    #[test]
    fn a_slow_choice_does_not_take_all_the_time() {
        let [_, slow] = shares([(0.0, 100), (0.0, 10_000)]);
        assert!(slow < 0.7, "{slow}");
    }
}
