//! Makes programs from each source, and mutates them.

use anyhow::Result;
use arbitrary::Unstructured;
use generator::Generator;
use generator::long_tail::Vocabulary;
use ir::{Bump, Case, Module, Pipeline};
use rand::Rng;
use rand::rngs::SmallRng;
use rand::seq::{IndexedRandom, SliceRandom};
use rustc_hash::FxHashMap;

use super::pipelines::Pipelines;
use super::strategy::Source;
use crate::library::{Library, Seed};

/// Outputs of passes that are kept to feed other passes.
const MAX_LOWERED: usize = 4096;
/// A longer text runs at under a tenth of the usual rate, so it is not bred from.
pub const MAX_PARENT_SIZE: usize = 8 << 10;
/// Random bytes for one mutation.
const MUTATION_BYTES: usize = 768;

/// A program, and the passes that it came with.
pub struct Draft<'a> {
    pub module: Module<'a>,
    pub own: Option<Pipeline>,
}

pub struct Programs {
    generator: Generator,
    pub vocabulary: Vocabulary,
    has_vocabulary: bool,
    seeds: Vec<Seed>,
    /// For each pass, the seeds and hints that run it.
    hinted: FxHashMap<String, Vec<(usize, usize)>>,
    /// Seeds and their hints that have not yet been run as they are.
    unswept: Vec<(usize, usize)>,
    lowered: Vec<String>,
}

impl Programs {
    pub fn new(generator: Generator, library: Library, rng: &mut SmallRng) -> Self {
        let Library { vocabulary, seeds, .. } = library;
        let hints = |(seed, it): (usize, &Seed)| (0..it.hints.len()).map(move |hint| (seed, hint));
        let mut unswept: Vec<_> = seeds.iter().enumerate().flat_map(hints).collect();
        let mut hinted = FxHashMap::<_, Vec<_>>::default();
        for &(seed, hint) in &unswept {
            for step in &seeds[seed].hints[hint].steps {
                hinted.entry(step.pass.clone()).or_default().push((seed, hint));
            }
        }
        unswept.shuffle(rng);
        let has_vocabulary = vocabulary.ops().next().is_some();
        Programs {
            generator,
            vocabulary,
            has_vocabulary,
            seeds,
            hinted,
            unswept,
            lowered: Vec::new(),
        }
    }

    pub fn offers(&self, source: Source) -> bool {
        match source {
            Source::Composed | Source::Lowered => self.has_vocabulary,
            Source::Seed | Source::Hinted => !self.seeds.is_empty(),
            _ => true,
        }
    }

    /// The next seed under one of its own RUN lines, which shows what each pass acts on.
    pub fn sweep(&mut self) -> Option<Case> {
        let (seed, hint) = self.unswept.pop()?;
        let seed = &self.seeds[seed];
        Some(Case::new(seed.hints[hint].clone(), seed.program.clone()))
    }

    /// Keeps a verified output of a pass, and learns its ops.
    pub fn keep_lowered(&mut self, program: &str, rng: &mut SmallRng) -> Result<()> {
        self.vocabulary.learn(&ir::parse(&Bump::new(), program)?);
        if program.len() <= MAX_PARENT_SIZE {
            if self.lowered.len() == MAX_LOWERED {
                self.lowered.swap_remove(rng.random_range(..MAX_LOWERED));
            }
            self.lowered.push(program.into());
        }
        Ok(())
    }

    /// `base` is libFuzzer's pick. `None` if the source has nothing to give just now.
    pub fn draft<'a>(
        &mut self,
        source: Source,
        base: &[u8],
        pipelines: &Pipelines,
        arena: &'a Bump,
        rng: &mut SmallRng,
    ) -> Option<Draft<'a>> {
        let table = &pipelines.table;
        let parse = |program: &str| ir::parse(arena, arena.alloc_str(program)).ok();
        let (mut module, own) = match source {
            Source::Generated | Source::WellDefined => {
                let generator =
                    Generator { well_defined: source == Source::WellDefined, ..self.generator };
                let input = Generator::input(rng.random());
                let mut module = generator.program(arena, &mut Unstructured::new(&input));
                if source == Source::Generated && self.has_vocabulary && rng.random_ratio(1, 3) {
                    self.mutate(&mut module, pipelines, rng);
                }
                return Some(Draft { module, own: None });
            }
            Source::Composed => {
                let pass = table.pick(rng);
                let subjects = table.get(pass).subjects.choose_multiple(rng, 3);
                let focus: Vec<_> = subjects.map(String::as_str).collect();
                let seed: [u8; 8] = rng.random();
                let module = self.vocabulary.program(arena, &focus, &mut Unstructured::new(&seed));
                return Some(Draft { module, own: Some(pipelines.step(pass, rng).into()) });
            }
            Source::Pooled => {
                let case = table.pooled(table.pick(rng), rng)?;
                (parse(&case.program)?, Some(case.pipeline.clone()))
            }
            Source::Corpus => {
                let is_small = base.len() <= rng.random_range(..MAX_PARENT_SIZE);
                let text = str::from_utf8(base).ok().filter(|_| is_small)?;
                let case: Case = text.parse().ok()?;
                (parse(&case.program)?, Some(case.pipeline))
            }
            Source::Lowered => (parse(self.lowered.choose(rng)?)?, None),
            // The pass comes first, or those with the most tests would get most of the time.
            Source::Hinted => {
                let hinted =
                    (0..8).find_map(|_| self.hinted.get(&table.get(table.pick(rng)).info.name))?;
                let drawn = hinted.choose_multiple(rng, 2);
                let &(seed, hint) =
                    drawn.min_by_key(|(seed, _)| self.seeds[*seed].program.len())?;
                (parse(&self.seeds[seed].program)?, Some(self.seeds[seed].hints[hint].clone()))
            }
            Source::Seed => {
                let seeds = self.seeds.choose_multiple(rng, 2);
                let seed = seeds.min_by_key(|seed| seed.program.len())?;
                (parse(&seed.program)?, None)
            }
        };
        for _ in 0..*[1, 1, 2, 2, 3, 4].choose(rng)? {
            self.mutate(&mut module, pipelines, rng);
        }
        Some(Draft { module, own })
    }

    fn mutate(&mut self, module: &mut Module, pipelines: &Pipelines, rng: &mut SmallRng) {
        if self.has_vocabulary && rng.random_ratio(3, 4) {
            let seed: [u8; 8] = rng.random();
            if self.vocabulary.mutate(module, &mut Unstructured::new(&seed)) {
                return;
            }
        }
        let (arena, table) = (module.arena(), &pipelines.table);
        let donor = rng.random_ratio(1, 4).then(|| table.pooled(table.pick(rng), rng)).flatten();
        let donor = donor.and_then(|case| ir::parse(arena, arena.alloc_str(&case.program)).ok());
        let mut bytes = [0; MUTATION_BYTES];
        rng.fill(&mut bytes[..]);
        self.generator.mutate(module, donor.as_ref(), &mut Unstructured::new(&bytes));
    }
}
