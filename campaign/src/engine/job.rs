//! The front end of a campaign's job, which goes on through every failure.

use std::convert::Infallible;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use include_dir::{Dir, include_dir};
use passes::Subject;

use super::corpus::Corpus;
use super::fuzzer::Fuzzer;
use super::libfuzzer::{self, FrontEnd};
use super::planner::Origin;
use super::{Aim, Observer};

/// The project's starting corpus.
static SEEDS: Dir = include_dir!("$CARGO_MANIFEST_DIR/seeds");
const TICK_INTERVAL: Duration = Duration::from_millis(50);
/// libFuzzer holds its whole corpus in memory, so it gets ever fewer cases as it nears this size.
/// The folder and the pools of the passes still get them all.
const MAX_HELD_BYTES: usize = 24 << 20;
/// The supervisor shows progress, deals with signals and watches memory.
const FLAGS: [&str; 8] = [
    "-verbosity=0",
    "-timeout=0",
    "-rss_limit_mb=0",
    "-report_slow_units=2000000000",
    "-handle_int=0",
    "-handle_term=0",
    "-handle_xfsz=0",
    "-artifact_prefix=/dev/",
];

struct Job {
    fuzzer: Fuzzer,
    corpus: Corpus,
    observer: Box<dyn Observer>,
    next_tick: Instant,
    held_bytes: usize,
}

/// Fuzzes until the observer says no more, then ends the process. An error in setting up is
/// returned; a later one is printed, and the process ends with status 2.
///
/// Reads `corpus`, also while running, and adds to it atomically under names made from content.
pub fn fuzz(
    aim: &Aim,
    subject: &Subject,
    corpus: &Path,
    observer: Box<dyn Observer>,
) -> Result<Infallible> {
    let mut fuzzer = Fuzzer::new(aim, subject, rand::random())?;
    for seed in SEEDS.files() {
        fuzzer
            .import(seed.contents(), Origin::Given)
            .with_context(|| format!("seed {}", seed.path().display()))?;
    }
    let corpus = Corpus::open(corpus)?;
    let job = Job { fuzzer, corpus, observer, next_tick: Instant::now(), held_bytes: 0 };
    libfuzzer::silence_start();
    libfuzzer::drive(job, "mlir-fuzz".as_ref(), &FLAGS.map(Into::into))?;
    bail!("libFuzzer did not start")
}

impl FrontEnd for Job {
    fn propose(&mut self, base: &[u8]) -> Result<&[u8]> {
        if !self.fuzzer.has_queued()
            && let Some(path) = self.corpus.next_unread()?
        {
            let read = std::fs::read(&path).map_err(Into::into);
            if let Err(error) = read.and_then(|file| self.fuzzer.import(&file, Origin::Stored)) {
                eprintln!(
                    "warning: skipping the damaged corpus file {}: {error:#}",
                    path.display()
                );
            }
        }
        Ok(self.fuzzer.propose(base))
    }

    fn test(&mut self, input: &[u8]) -> Result<Vec<u32>> {
        let tested = self.fuzzer.test(input)?;
        if let Some(failed) = &tested.failed {
            self.observer.failure(&failed.case, &failed.failure, failed.seen)?;
        } else if !tested.features.is_empty() && !tested.is_stored {
            self.corpus.add(input)?;
        }
        if Instant::now() >= self.next_tick {
            if !self.observer.tick(&self.fuzzer.counts())? {
                libfuzzer::exit(0);
            }
            self.next_tick = Instant::now() + TICK_INTERVAL;
        }
        if tested.features.is_empty() || rand::random_range(..MAX_HELD_BYTES) < self.held_bytes {
            return Ok(Vec::new());
        }
        self.held_bytes += input.len();
        Ok(tested.features)
    }
}
