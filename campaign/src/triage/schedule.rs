//! Shares a job's time between fuzzing and triage. Pure arithmetic: the caller has the clock.
//!
//! Triage gets a third of the time as it passes, and may take over at the end of a timed run.
//! The more is waiting, the less time each reduction gets, so that all of it is written.

use std::time::Duration;

use crate::folder::Tier;

/// Triage's share of the time so far.
const SHARE: f64 = 1.0 / 3.0;
/// The most that the reserve at the end takes of a run.
const MAX_RESERVE: f64 = 0.25;
/// The reserve is this much larger than the estimate, as failures keep coming.
const RESERVE_MARGIN: f64 = 1.3;
/// Invalid output comes by the hundred, and waits while all but hangs have had more than this
/// share. That leaves hangs the rest.
const INVALID_OUTPUT_SHARE: f64 = 0.2;
/// A new hang waits out the full time cap when it is confirmed, reduced and shown. It starts only
/// with this many seconds of triage's share to spare, and twice as many left to run.
const SLOW_SECONDS: f64 = 25.0;
/// The cost of an item until some have been measured, in seconds.
const FIRST_ESTIMATE: f64 = 1.0;
/// The weight of the latest item in that estimate.
const SMOOTHING: f64 = 0.1;
/// In this many seconds the reducer makes its large cuts.
const LEAST_REDUCTION: f64 = 0.3;
/// The part of an item's time that may go into its reduction.
const REDUCTION_SHARE: f64 = 0.5;

/// Where a job stands, in seconds.
#[derive(Clone, Copy, Debug)]
pub struct Clock {
    /// Since it started.
    pub elapsed: f64,
    /// Until it ends; infinite if it runs until it is stopped.
    pub left: f64,
}

/// What one job has spent on triage.
#[derive(Clone, Debug)]
pub struct Schedule {
    /// How many jobs work on the queue.
    jobs: usize,
    spent: f64,
    spent_on_slow: f64,
    estimate: f64,
}

impl Schedule {
    /// For one of so many jobs.
    pub fn new(jobs: usize) -> Self {
        Schedule { jobs: jobs.max(1), spent: 0.0, spent_on_slow: 0.0, estimate: FIRST_ESTIMATE }
    }

    /// The seconds spent so far.
    pub fn spent(&self) -> f64 {
        self.spent
    }

    /// Notes the cost of an item.
    pub fn charge(&mut self, tier: Tier, seconds: f64) {
        self.spent += seconds;
        match tier {
            Tier::Slow => self.spent_on_slow += seconds,
            Tier::InvalidOutput => {}
            // An old cause under a new pass, which says nothing of what new ones cost.
            _ if seconds < LEAST_REDUCTION / 3.0 => {}
            _ => self.estimate += (seconds - self.estimate) * SMOOTHING,
        }
    }

    /// The time for reducing an item now, when `backlog` quick ones wait. Nothing: go on fuzzing.
    pub fn grant(&self, tier: Tier, backlog: usize, clock: Clock) -> Option<Duration> {
        let Clock { elapsed, left } = clock;
        let own_backlog = backlog.div_ceil(self.jobs).max(1) as f64;
        let credit = elapsed * SHARE - self.spent;
        let reserve =
            (own_backlog * self.estimate * RESERVE_MARGIN).min((elapsed + left) * MAX_RESERVE);
        let is_due = match tier {
            Tier::Slow => credit >= SLOW_SECONDS && left >= 2.0 * SLOW_SECONDS,
            Tier::InvalidOutput => {
                credit >= 0.0 && self.spent - self.spent_on_slow <= elapsed * INVALID_OUTPUT_SHARE
            }
            _ => credit >= 0.0 || left <= reserve,
        };
        let time_to_come = (left * SHARE).max(left.min(reserve));
        let fair = time_to_come / own_backlog * REDUCTION_SHARE;
        is_due.then(|| {
            Schedule::full(tier).min(Duration::from_secs_f64(fair.clamp(LEAST_REDUCTION, 1e6)))
        })
    }

    /// The time for a reduction when there is no hurry. Most need far less.
    pub fn full(tier: Tier) -> Duration {
        Duration::from_secs(match tier {
            Tier::Crash | Tier::Freed | Tier::WrongResult => 30,
            Tier::InvalidOutput => 5,
            // Each candidate that still hangs waits out the short time cap.
            Tier::Slow => 15,
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Plays a run in which `failures` come early and each needs `overhead` and all of its budget.
    /// Gives how many are left, and triage's share of the first three quarters.
    fn play(seconds: f64, failures: usize, overhead: f64) -> (usize, f64) {
        let (mut schedule, mut elapsed, mut backlog) = (Schedule::new(1), 0.0, failures);
        let mut share = 0.0;
        while elapsed < seconds && backlog > 0 {
            let clock = Clock { elapsed, left: seconds - elapsed };
            match schedule.grant(Tier::Crash, backlog, clock) {
                Some(budget) => {
                    schedule.charge(Tier::Crash, overhead + budget.as_secs_f64());
                    elapsed += overhead + budget.as_secs_f64();
                    backlog -= 1;
                }
                None => elapsed += 0.25,
            }
            if elapsed < seconds * 0.75 {
                share = schedule.spent() / (seconds * 0.75);
            }
        }
        (backlog, share)
    }

    #[test]
    fn five_minutes_see_a_long_queue_through() {
        assert_eq!(play(300.0, 150, 0.5).0, 0);
    }

    #[test]
    fn hangs_wait_until_there_is_time_to_spare() {
        let mut schedule = Schedule::new(1);
        let at = |elapsed, left| Clock { elapsed, left };
        assert!(schedule.grant(Tier::Slow, 0, at(10.0, f64::INFINITY)).is_none());
        assert!(schedule.grant(Tier::Slow, 0, at(100.0, 5.0)).is_none());
        assert!(schedule.grant(Tier::Slow, 0, at(100.0, f64::INFINITY)).is_some());
        schedule.charge(Tier::Crash, 30.0);
        assert!(schedule.grant(Tier::Slow, 0, at(100.0, f64::INFINITY)).is_none());
    }

    #[test]
    fn invalid_output_cannot_take_the_time_of_hangs() {
        let (mut schedule, clock) = (Schedule::new(1), Clock { elapsed: 600.0, left: 3000.0 });
        while schedule.grant(Tier::InvalidOutput, 0, clock).is_some() {
            schedule.charge(Tier::InvalidOutput, 1.0);
        }
        assert!(schedule.grant(Tier::Slow, 0, clock).is_some());
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 64,
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn triage_never_starves_fuzzing(
            seconds in 60.0..3600.0,
            failures in 10..5000usize,
            overhead in 0.0..2.0,
        ) {
            prop_assert!(play(seconds, failures, overhead).1 < 0.4);
        }
    }
}
