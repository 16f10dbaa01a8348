//! Decides what to test next.

use std::collections::VecDeque;

use anyhow::Result;
use generator::long_tail::Token;
use generator::{Generator, Target};
use ir::{Bump, Case, Module};
use passes::{Effort, Subject};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use super::Aim;
use super::bandit::Bandit;
use super::pipelines::Pipelines;
use super::programs::{Draft, Programs};
use super::risk::{Risk, Traits};
use super::strategy::{Passes, STRATEGIES, Source};
use crate::library::Library;
use crate::wrong_result::is_comparable;

/// Drafts are cheap, but where every one is refused the loop must still come round to its clock.
const ATTEMPTS: usize = 32;
/// Comparing results doubles the cost of a test, and most programs that are not made to be well
/// defined get no verdict. So one in this many of those is compared.
const COMPARISON_ODDS: u32 = 8;
/// Making and parsing a program is half the cost of a test, so each gets this many draws of a
/// pipeline. Equal ones are run once.
const PIPELINES_PER_PROGRAM: usize = 5;
/// A tool that does not give LLVM's version is taken to be this recent.
const NEWEST_VERSION: u32 = 22;

/// A case, with what is needed to learn from its run.
pub struct Plan {
    pub case: Case,
    pub effort: Effort,
    /// Whether the wrong-result oracle looks at it.
    pub compares: bool,
    /// Whether the next plan has the same program.
    pub is_followed: bool,
    pub traits: Traits,
    pub origin: Origin,
}

pub enum Origin {
    /// Made now, by this strategy and with these choices of the vocabulary.
    Made { strategy: usize, token: Token },
    /// Taken from a corpus.
    Stored,
    /// A seed, or a second look at an earlier case.
    Given,
}

pub struct Planner {
    pub pipelines: Pipelines,
    pub programs: Programs,
    pub strategies: Bandit,
    pub risk: Risk,
    pub rng: SmallRng,
    pub queue: VecDeque<Plan>,
    /// The other pipelines for the program that was made last, the next one last.
    pub siblings: Vec<Plan>,
    arena: Bump,
}

impl Planner {
    pub fn new(aim: &Aim, subject: &Subject, seed: u64) -> Result<Self> {
        let version = subject.tool().major().unwrap_or(NEWEST_VERSION);
        let generator = Generator { target: aim.target, version, well_defined: false };
        let pipelines = Pipelines::new(aim, generator, &subject.catalog()?)?;
        // The builders know all that the pass of a named target acts on.
        let library = match pipelines.target().is_some() && aim.seeds.is_empty() {
            true => Library::default(),
            false => Library::load(subject, &aim.seeds)?,
        };
        if !aim.seeds.is_empty() {
            eprintln!("note: seeds: {}", library.counts);
        }
        let mut rng = SmallRng::seed_from_u64(seed);
        let programs = Programs::new(generator, library, &mut rng);
        let biases = STRATEGIES.map(|strategy| {
            let is_useful = match strategy.source {
                source if source.needs_feedback() && !aim.feedback => false,
                Source::Lowered => pipelines.is_free(),
                // That pass changes nothing.
                Source::WellDefined => pipelines.target() != Some(Target::Visitors),
                _ => true,
            };
            if is_useful && programs.offers(strategy.source) { strategy.bias } else { 0.0 }
        });
        Ok(Planner {
            risk: Risk::new(pipelines.table.len()),
            strategies: Bandit::new(biases),
            queue: VecDeque::new(),
            siblings: Vec::new(),
            arena: Bump::new(),
            pipelines,
            programs,
            rng,
        })
    }

    /// `base` is libFuzzer's pick from its corpus.
    pub fn next(&mut self, base: &[u8]) -> Option<Plan> {
        if let Some(plan) = self.siblings.pop().or_else(|| self.queue.pop_front()) {
            return Some(plan);
        }
        if self.rng.random()
            && let Some(case) = self.programs.sweep()
        {
            return self.adopt(case, Origin::Given);
        }
        let mut arena = std::mem::take(&mut self.arena);
        let plan = (0..ATTEMPTS).find_map(|_| {
            arena.reset();
            self.make(base, &arena)
        });
        self.arena = arena;
        plan
    }

    /// A plan for a case in the generic form. It gets new passes if its own are outside the aim.
    pub fn adopt(&mut self, mut case: Case, mut origin: Origin) -> Option<Plan> {
        let arena = Bump::new();
        let module = ir::parse(&arena, &case.program).ok()?;
        let traits = Traits::of(&module);
        if !self.pipelines.admits(&case.pipeline) {
            case.pipeline = self.pipelines.pick(Passes::Fitting, None, &module, &mut self.rng);
            origin = Origin::Given;
        }
        Some(Plan {
            case,
            effort: Effort::Quick,
            compares: true,
            is_followed: false,
            traits,
            origin,
        })
    }

    fn make(&mut self, base: &[u8], arena: &Bump) -> Option<Plan> {
        let strategy = self.strategies.pick(&mut self.rng);
        let (source, how) = (STRATEGIES[strategy].source, STRATEGIES[strategy].passes);
        let draft = self.programs.draft(source, base, &self.pipelines, arena, &mut self.rng);
        let mut token = self.programs.vocabulary.take_token();
        let Draft { module, own } = draft?;
        let traits = Traits::of(&module);
        let mut drawn = Vec::new();
        for _ in 0..PIPELINES_PER_PROGRAM {
            let mut pipeline = self.pipelines.pick(how, own.clone(), &module, &mut self.rng);
            if source == Source::WellDefined && self.pipelines.is_free() {
                pipeline = self.comparable(pipeline, &module);
            }
            if !drawn.contains(&pipeline) {
                drawn.push(pipeline);
            }
        }
        drawn.retain_mut(|pipeline| self.spare_known_failures(pipeline, &traits));
        let first = drawn.len().checked_sub(1)?;

        let mut program = String::new();
        module.print_into(&mut program);
        for (index, pipeline) in drawn.into_iter().enumerate() {
            let compares = (source == Source::WellDefined
                || self.rng.random_ratio(1, COMPARISON_ODDS))
                && is_comparable(&module, &pipeline);
            // The vocabulary hears only once whether the program is valid.
            let token = if index == first { std::mem::take(&mut token) } else { Token::default() };
            self.siblings.push(Plan {
                case: Case::new(pipeline, &program),
                effort: Effort::Quick,
                compares,
                is_followed: index > 0,
                traits: traits.clone(),
                origin: Origin::Made { strategy, token },
            });
        }
        self.siblings.pop()
    }

    /// Drops steps that are likely to fail as before. False if what is left is not worth a run.
    fn spare_known_failures(&mut self, pipeline: &mut ir::Pipeline, traits: &Traits) -> bool {
        let needed = if self.pipelines.is_free() { 1 } else { pipeline.steps.len() };
        pipeline.steps.retain(|step| {
            let pass = self.pipelines.table.index_of(&step.pass);
            pass.is_some_and(|pass| self.risk.allows(pass, traits, &mut self.rng))
        });
        pipeline.steps.len() >= needed
    }

    /// Passes under which the program can get a verdict, if a few draws find some.
    fn comparable(&mut self, mut pipeline: ir::Pipeline, module: &Module) -> ir::Pipeline {
        for _ in 0..4 {
            if is_comparable(module, &pipeline) {
                break;
            }
            pipeline = self.pipelines.pick(Passes::Fitting, None, module, &mut self.rng);
        }
        pipeline
    }
}
