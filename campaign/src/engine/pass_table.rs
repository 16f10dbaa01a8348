//! The passes under test, and what has been learnt of each.

use std::rc::Rc;
use std::time::Duration;

use anyhow::{Result, ensure};
use ir::{Case, Module, PassInfo};
use itertools::Itertools;
use passes::Catalog;
use rand::Rng;
use rand::seq::IndexedRandom;
use rustc_hash::FxHashMap;

use super::bandit::Bandit;

/// Cases kept for each pass. With some 300 passes, this bounds them to about 100 MiB.
const POOL_SIZE: usize = 160;
/// The first case of a pass also gets the blocks that every case would have reached.
const MOST_BLOCKS_COUNTED: usize = 100;
/// A pass that has crashed keeps this much of its share: its next failure is most often the same
/// bug again, and time is better spent on passes with a clean record.
const BIAS_AFTER_CRASH: f64 = 0.1;
/// What a test costs beside its passes, for parsing and planning.
const OVERHEAD: Duration = Duration::from_micros(400);
/// One hang would otherwise make a pass look slow for minutes. Steering deals with those.
const LONGEST_COUNTED: Duration = Duration::from_millis(4);

pub struct Pass {
    pub info: PassInfo,
    /// Dialects that its name mentions, and ops that it has erased.
    pub subjects: Vec<String>,
    /// Cases that took it somewhere new, each with its worth.
    pool: Vec<(Rc<Case>, f32)>,
}

pub struct PassTable {
    passes: Vec<Pass>,
    by_name: FxHashMap<String, usize>,
    /// From an op or dialect to the passes that have it as a subject.
    by_subject: FxHashMap<String, Vec<usize>>,
    bandit: Bandit,
}

impl PassTable {
    /// The passes named or, if none is, all that are safe and meant for use.
    pub fn new(catalog: &Catalog, named: &[String]) -> Result<Self> {
        let usual =
            |pass: &&PassInfo| !(pass.is_test || pass.has_outside_effects || pass.is_pipeline);
        let infos: Vec<_> = match named {
            [] => catalog.passes.iter().filter(usual).collect(),
            _ => named.iter().unique().map(|name| catalog.get(name)).collect::<Result<_>>()?,
        };
        ensure!(!infos.is_empty(), "the tool lists no passes");
        let mut table = PassTable {
            passes: Vec::new(),
            by_name: infos.iter().map(|info| info.name.clone()).zip(0..).collect(),
            by_subject: FxHashMap::default(),
            bandit: Bandit::new(infos.iter().map(|_| 1.0)),
        };
        for (index, info) in infos.into_iter().enumerate() {
            table.passes.push(Pass { info: info.clone(), subjects: Vec::new(), pool: Vec::new() });
            for word in likely_dialects(&info.name) {
                table.add_subject(index, word);
            }
        }
        Ok(table)
    }

    pub fn len(&self) -> usize {
        self.passes.len()
    }

    pub fn get(&self, pass: usize) -> &Pass {
        &self.passes[pass]
    }

    pub fn index_of(&self, name: &str) -> Option<usize> {
        self.by_name.get(name).copied()
    }

    /// A pass, the more likely the more it has paid.
    pub fn pick(&self, rng: &mut impl Rng) -> usize {
        self.bandit.pick(rng)
    }

    /// A pass that is likely to act on something in the module.
    pub fn pick_for(&self, module: &Module, ops: &[ir::OpId], rng: &mut impl Rng) -> usize {
        let op = ops.choose(rng).map(|&op| &module[op]);
        let subject = op.map(|op| if rng.random() { op.name } else { op.dialect() });
        let Some(fitting) = subject.and_then(|subject| self.by_subject.get(subject)) else {
            return self.pick(rng);
        };
        // Drawing from the bandit first keeps its weights among the fitting passes.
        let weighted = (0..32).map(|_| self.pick(rng)).find(|pass| fitting.contains(pass));
        weighted.unwrap_or_else(|| fitting[rng.random_range(..fitting.len())])
    }

    pub fn pooled(&self, pass: usize, rng: &mut impl Rng) -> Option<Rc<Case>> {
        let chosen = self.passes[pass].pool.choose_weighted(rng, |entry| entry.1);
        chosen.ok().map(|entry| entry.0.clone())
    }

    /// A case that was the first to reach many blocks has set off a pattern, and its neighbours
    /// try what that pattern takes for granted. A test's cost goes with its size.
    pub fn add_to_pool(&mut self, pass: usize, case: Case, blocks: usize, rng: &mut impl Rng) {
        let pool = &mut self.passes[pass].pool;
        if pool.len() == POOL_SIZE {
            let drawn = [(); 3].map(|()| rng.random_range(..POOL_SIZE));
            let poorest = drawn.into_iter().min_by(|&a, &b| pool[a].1.total_cmp(&pool[b].1));
            pool.swap_remove(poorest.unwrap_or(0));
        }
        let worth =
            (1 + blocks.min(MOST_BLOCKS_COUNTED)) as f32 / (case.program.len() + 500) as f32;
        pool.push((Rc::new(case), worth));
    }

    pub fn add_subject(&mut self, pass: usize, subject: String) {
        let passes = self.by_subject.entry(subject.clone()).or_default();
        if !passes.contains(&pass) {
            passes.push(pass);
            self.passes[pass].subjects.push(subject);
        }
    }

    pub fn record(&mut self, pass: usize, reward: f64, time: Duration) {
        self.bandit.record(pass, reward, time.min(LONGEST_COUNTED) + OVERHEAD);
    }

    pub fn note_crash(&mut self, pass: usize) {
        self.bandit.set_bias(pass, BIAS_AFTER_CRASH);
    }
}

/// Words of a pass's name that may be the dialect it works on: `convert-arm-sme-to-scf` gives
/// `arm`, `sme` and `arm_sme`. A word that is no dialect matches nothing.
fn likely_dialects(pass: &str) -> Vec<String> {
    let source = pass.split("-to-").next().unwrap_or(pass);
    let words: Vec<_> = source.split('-').filter(|&word| word != "convert").collect();
    let pairs = words.windows(2).map(|pair| pair.join("_"));
    let spelt_out = words.iter().filter_map(|&word| match word {
        "openacc" => Some("acc"),
        "openmp" => Some("omp"),
        "sparse" | "sparsification" => Some("sparse_tensor"),
        "buffer" | "bufferize" | "buffers" => Some("bufferization"),
        "mlprogram" => Some("ml_program"),
        _ => None,
    });
    words.iter().copied().chain(spelt_out).map(String::from).chain(pairs).collect()
}
