//! Finding valid instances of defined ops by trial.
//!
//! Much of what makes an op valid is C++ that cannot be read here. So the search is led by the
//! verifier's complaints: a candidate that draws a new one has got further, and is varied next.

mod candidate;
mod pool;

use anyhow::Result;
use arbitrary::Unstructured;
use ir::Bump;
use itertools::Itertools;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use rustc_hash::FxHashSet;

use super::definitions::{Definitions, OpDefinition, Trait};
use super::{Vocabulary, words};
use candidate::{Candidate, Guesser};
use pool::Pool;

/// Trials for an op of a dialect that no pass is named after. Others get up to `MAX_EFFORT` times that.
const TRIALS: usize = 24;
const MAX_EFFORT: usize = 8;
/// Valid instances to find, for each step of effort. Mutation supplies more variety later.
const INSTANCES: usize = 2;
/// A crash costs as much as hundreds of trials.
const MAX_CRASHES: usize = 2;
/// Dialects' types taken from examples. The pool is searched for every draw.
const MAX_SEEN_TYPES: usize = 200;

/// What MLIR makes of a program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It verifies. Holds its generic form as MLIR prints it.
    Valid(String),
    /// It does not. Holds the error.
    Invalid(String),
    /// The parser or the verifier did not survive it.
    Crashed,
}

impl Verdict {
    /// What [`Vocabulary::judge`] takes: `None` if the program is valid.
    pub fn error(&self) -> Option<&str> {
        match self {
            Verdict::Valid(_) => None,
            Verdict::Invalid(error) => Some(error),
            Verdict::Crashed => Some(""),
        }
    }
}

/// Asks MLIR about a program. An error means that MLIR could not be asked.
pub type Verifier<'v> = &'v mut dyn FnMut(&str) -> Result<Verdict>;

impl Vocabulary {
    /// Searches for examples of every defined op.
    ///
    /// What was learned before lends its types and attributes. The result depends only on that, on
    /// the definitions and on the verdicts.
    pub fn derive(&mut self, verify: Verifier) -> Result<()> {
        let definitions = self.store.definitions.clone();
        let types = self.pool_types(verify)?;
        let mut search = Search {
            definitions: &definitions,
            pool: Pool::new(&types, &definitions.constraints),
            rng: SmallRng::seed_from_u64(0),
            verify,
        };
        // Terminators come with the ops that they end, and other ops after the parents they need.
        let ops =
            definitions.ops.iter().sorted_by_key(|(name, op)| (!op.parents.is_empty(), *name));
        for (name, op) in ops {
            if !op.has(Trait::Terminator) && !op.has(Trait::Branch) {
                search.op(self, name, op)?;
            }
        }
        Ok(())
    }

    /// Makes and mutates `rounds` programs, and learns from the verdicts what tends to be valid.
    pub fn rehearse(&mut self, verify: Verifier, rounds: u64) -> Result<()> {
        let mut arena = Bump::new();
        for round in 0..rounds {
            arena.reset();
            let bytes = [round.to_le_bytes(), (!round).to_le_bytes()].concat();
            let mut u = Unstructured::new(&bytes);
            self.odds.forgive();
            let mut module = self.program(&arena, &[], &mut u);
            if round % 2 == 0 {
                self.mutate(&mut module, &mut u);
            }
            let token = self.take_token();
            self.judge(token, verify(&module.to_string())?.error());
        }
        self.odds.forgive();
        Ok(())
    }

    fn pool_types(&self, verify: Verifier) -> Result<Vec<String>> {
        let (arena, mut seen) = (Bump::new(), Vec::new());
        let examples = self.store.entries.iter().flat_map(|entry| entry.examples.first());
        for instance in examples.filter_map(|example| example.parse(&arena)) {
            let op = &instance.module[instance.op];
            let types = instance.module.types_of(&[&op.operands[..], &op.results].concat());
            seen.extend(types.into_iter().filter(|ty| ty.starts_with('!')).map(str::to_owned));
        }
        let seen = seen.into_iter().unique().take(MAX_SEEN_TYPES);
        let plain = self.store.definitions.plain_types.iter().cloned();
        let mut types = pool::builtin_types();
        for ty in plain.chain(pool::sample_types()).chain(seen).unique() {
            if let Verdict::Valid(_) = verify(&format!("func.func private @uses({ty})"))? {
                types.push(ty);
            }
        }
        Ok(types.into_iter().unique().collect())
    }
}

struct Search<'d, 'v> {
    definitions: &'d Definitions,
    pool: Pool<'d>,
    rng: SmallRng,
    verify: Verifier<'v>,
}

impl<'d> Search<'d, '_> {
    fn terminators(&self, parent: &str, dialect: &str) -> Vec<&'d str> {
        let ops = self.definitions.ops.iter().filter(|(name, op)| {
            op.has(Trait::Terminator)
                && !op.has(Trait::Branch)
                && name.split('.').next() == Some(dialect)
                && (op.parents.is_empty() || op.parents.iter().any(|name| name == parent))
        });
        ops.map(|(name, _)| name.as_str()).sorted().collect()
    }

    fn op(
        &mut self,
        vocabulary: &mut Vocabulary,
        name: &'d str,
        op: &'d OpDefinition,
    ) -> Result<()> {
        let store = &vocabulary.store;
        let dialect = name.split('.').next().unwrap_or(name);
        let effort = store.weight_of(name).min(MAX_EFFORT);
        let terminators = if op.regions > 0 { self.terminators(name, dialect) } else { Vec::new() };
        let kin = store.entries.iter().filter(|entry| entry.name.starts_with(dialect));
        let seen = kin
            .flat_map(|entry| &entry.attributes)
            .filter(|(_, value, _)| !value.starts_with("dense<"));
        let seen =
            seen.map(|(name, value, _)| (name.clone(), value.clone())).unique().collect_vec();
        let (pool, rng) = (&mut self.pool, &mut self.rng);
        let mut guesser =
            Guesser { name, op, store, pool, terminators: &terminators, seen: &seen, rng };

        let mut leads: Vec<(Candidate, String)> = Vec::new();
        let (mut complaints, mut tried) = (FxHashSet::default(), FxHashSet::default());
        let (mut found, mut crashes) = (Vec::new(), 0);
        let is_known = store.entry(name).is_some_and(|entry| !entry.examples.is_empty());
        let mut budget = TRIALS * if is_known { 1 } else { effort };
        for attempt in 0..TRIALS * effort * 2 {
            if found.len() >= INSTANCES * effort || crashes >= MAX_CRASHES || tried.len() >= budget
            {
                break;
            }
            // The latest leads have mostly got furthest.
            let age = guesser.rng.random_range(0..=leads.len()).min(guesser.rng.random_range(0..4));
            let lead = leads.iter().rev().nth(age).filter(|_| guesser.rng.random_ratio(3, 5));
            let candidate = match lead.cloned() {
                Some((mut candidate, complaint)) => {
                    (0..1 + attempt % 2).for_each(|_| guesser.vary(&mut candidate, &complaint));
                    Some(candidate)
                }
                None => guesser.guess([0, 0, 10, 50][attempt % 4]),
            };
            let Some(candidate) = candidate else { continue };
            let Some(program) = guesser.program(&candidate) else { continue };
            if !tried.insert(super::odds::hash(&program)) {
                continue;
            }
            match (self.verify)(&program)? {
                Verdict::Valid(printed) => {
                    found.push(printed);
                    leads.push((candidate, String::new()));
                    budget = budget.min(tried.len() + TRIALS);
                }
                // The dialect has definitions, but is not part of this build.
                Verdict::Invalid(error)
                    if error.contains("unregistered") && error.contains(name) =>
                {
                    break;
                }
                Verdict::Invalid(error) => {
                    if guesser.note(&candidate, &error).is_none() && complaints.insert(gist(&error))
                    {
                        leads.push((candidate, error));
                    }
                }
                Verdict::Crashed => crashes += 1,
            }
        }
        let arena = Bump::new();
        for module in found.iter().filter_map(|program| ir::parse(&arena, program).ok()) {
            vocabulary.learn(&module);
        }
        Ok(())
    }
}

/// A complaint without its numbers and types.
fn gist(error: &str) -> String {
    let line = error.lines().next().unwrap_or(error);
    let line = words::replace(line, words::shaped_types(line), |_| Some(""))
        .unwrap_or_else(|| line.into());
    let line = words::replace(&line, words::scalars(&line), |_| Some("")).unwrap_or(line);
    line.replace(|c: char| !c.is_alphabetic(), "")
}
