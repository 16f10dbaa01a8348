//! Counts the ops and dialects in valid programs, and the share of programs that are valid:
//! `cargo run --release -p mlir-fuzz-campaign --example dialects -- VERSION PROGRAMS [SEEDS]...`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result};
use arbitrary::Unstructured;
use generator::Generator;
use ir::Bump;
use itertools::Itertools;
use mlir_fuzz_campaign::library::{Library, verify};
use passes::Subject;

/// How many times in a row a program is mutated.
const MUTATIONS: usize = 3;

#[derive(Default)]
struct Tally {
    valid: u32,
    total: u32,
    seconds: f64,
}

fn main() -> Result<()> {
    let mut arguments = std::env::args().skip(1);
    let version = arguments.next();
    let programs: u64 = arguments.next().map_or(Ok(25_000), |n| n.parse()).context("PROGRAMS")?;
    let seed_dirs = arguments.map(PathBuf::from).collect_vec();
    let subject = Subject::find(version.as_deref(), None)?;

    let start = Instant::now();
    let Library { mut vocabulary, seeds, counts } = Library::load(&subject, &seed_dirs)?;
    let seconds = start.elapsed().as_secs_f64();
    println!("Loaded examples of {} ops in {seconds:.2} s", vocabulary.ops().count());
    if !seed_dirs.is_empty() {
        println!("{} seeds, with the primers: {counts}", seeds.len());
    }

    let mut runner = subject.runner()?;
    let (mut tallies, mut ops) = (BTreeMap::<_, Tally>::new(), BTreeSet::new());
    for number in 0..programs {
        let (arena, bytes) = (Bump::new(), Generator::input(number));
        let mut u = Unstructured::new(&bytes);
        let seed = u.choose(&seeds).ok().filter(|_| number % 2 == 1);
        let mut parent = seed.map(|seed| ir::parse(&arena, &seed.program)).transpose()?;
        for _ in 0..=MUTATIONS {
            let start = Instant::now();
            let (kind, module) = match parent.clone() {
                None => ("composed", vocabulary.program(&arena, &[], &mut u)),
                Some(mut module) => match vocabulary.mutate(&mut module, &mut u) {
                    true if seed.is_some() => ("mutated seeds", module),
                    true => ("mutated", module),
                    false => continue,
                },
            };
            let tally = tallies.entry(kind).or_default();
            tally.seconds += start.elapsed().as_secs_f64();
            tally.total += 1;
            let verdict = verify(&mut runner, &module.to_string())?;
            let token = vocabulary.take_token();
            vocabulary.judge(token, verdict.error());
            if verdict.error().is_none() {
                tally.valid += 1;
                ops.extend(module.live_ops().into_iter().map(|op| module[op].name.to_owned()));
                parent = Some(module);
            }
        }
    }

    for (kind, Tally { valid, total, seconds }) in tallies {
        let [share, micros] = [f64::from(valid) * 1e2, seconds * 1e6].map(|x| x / f64::from(total));
        println!("{kind}: {share:.1}% of {total} valid, {micros:.0} µs each to make");
    }
    let dialects =
        ops.iter().filter_map(|op| op.split('.').next()).dedup_with_count().collect_vec();
    println!("Valid programs hold {} ops of {} dialects:", ops.len(), dialects.len());
    println!("{}", dialects.iter().map(|(count, name)| format!("{name} {count}")).format(", "));
    Ok(())
}
