//! Picks the passes for a program, within the aim.

use anyhow::Result;
use arbitrary::Unstructured;
use generator::{Generator, Target, pass_options};
use ir::{Bump, Module, Pipeline, Step};
use passes::Catalog;
use rand::Rng;
use rand::rngs::SmallRng;

use super::Aim;
use super::pass_table::PassTable;
use super::strategy::Passes;

/// More than the options of any pass use up.
const OPTION_BYTES: usize = 96;
const SURVEY_LENGTH: usize = 6;

enum Freedom {
    /// The user's pipeline.
    Fixed(Pipeline),
    /// A named target's pass, with options that fit the program.
    Target(Generator),
    /// Any passes of the table, in any order.
    Free,
}

pub struct Pipelines {
    pub table: PassTable,
    freedom: Freedom,
}

impl Pipelines {
    pub fn new(aim: &Aim, generator: Generator, catalog: &Catalog) -> Result<Self> {
        let names = |pipeline: Pipeline| pipeline.steps.into_iter().map(|step| step.pass).collect();
        let sample = generator.pipeline(&Module::new(&Bump::new()), &mut Unstructured::new(&[]));
        let (named, freedom): (Vec<_>, _) = match (&aim.pipeline, sample) {
            (Some(fixed), _) => (names(fixed.clone()), Freedom::Fixed(fixed.clone())),
            (_, Some(own)) if aim.passes.is_empty() => (names(own), Freedom::Target(generator)),
            _ => (aim.passes.clone(), Freedom::Free),
        };
        Ok(Pipelines { table: PassTable::new(catalog, &named)?, freedom })
    }

    /// Whether steps may be picked, dropped and run on their own.
    pub fn is_free(&self) -> bool {
        matches!(self.freedom, Freedom::Free)
    }

    /// The named target, if its pass is all that runs.
    pub fn target(&self) -> Option<Target> {
        if let Freedom::Target(generator) = self.freedom { Some(generator.target) } else { None }
    }

    /// Whether a pipeline from outside is within the aim.
    pub fn admits(&self, pipeline: &Pipeline) -> bool {
        let is_ours = |step: &Step| {
            self.table.index_of(&step.pass).is_some_and(|pass| {
                // An option that holds a pipeline could bring in any pass.
                step.options
                    .iter()
                    .all(|set| pass_options::is_harmless(set, &self.table.get(pass).info))
            })
        };
        match &self.freedom {
            Freedom::Fixed(fixed) => fixed == pipeline,
            _ => !pipeline.steps.is_empty() && pipeline.steps.iter().all(is_ours),
        }
    }

    /// `own` is the pipeline that the program came with, if any.
    pub fn pick(
        &self,
        how: Passes,
        own: Option<Pipeline>,
        module: &Module,
        rng: &mut SmallRng,
    ) -> Pipeline {
        match &self.freedom {
            Freedom::Fixed(fixed) => return fixed.clone(),
            Freedom::Target(generator) => {
                let pipeline = with_bytes(rng, |u| generator.pipeline(module, u));
                return pipeline.unwrap_or_default();
            }
            Freedom::Free => {}
        }
        if let Some(mut own) = own.filter(|own| how == Passes::Own && self.admits(own)) {
            if rng.random_ratio(1, 6) {
                let place = rng.random_range(..own.steps.len());
                self.vary(&mut own.steps[place], rng);
            }
            return own;
        }
        let is_survey = how == Passes::Survey;
        let length =
            if is_survey { SURVEY_LENGTH } else { 1 + usize::from(rng.random_ratio(1, 4)) };
        let (ops, mut steps) = (module.live_ops(), Vec::<Step>::new());
        for _ in 0..length {
            let pass = match is_survey && rng.random() {
                true => self.table.pick(rng),
                false => self.table.pick_for(module, &ops, rng),
            };
            if steps.iter().all(|step| step.pass != self.table.get(pass).info.name) {
                steps.push(self.step(pass, rng));
            }
        }
        Pipeline { steps }
    }

    pub fn step(&self, pass: usize, rng: &mut SmallRng) -> Step {
        let info = &self.table.get(pass).info;
        let plain = |_| Step { anchors: info.anchors.clone(), ..Step::new(&info.name) };
        with_bytes(rng, |u| pass_options::step(info, u)).unwrap_or_else(plain)
    }

    fn vary(&self, step: &mut Step, rng: &mut SmallRng) {
        if let Some(pass) = self.table.index_of(&step.pass) {
            // A pass without options stays as it is.
            _ = with_bytes(rng, |u| pass_options::vary(step, &self.table.get(pass).info, u));
        }
    }
}

fn with_bytes<T>(rng: &mut SmallRng, draw: impl FnOnce(&mut Unstructured) -> T) -> T {
    let mut bytes = [0; OPTION_BYTES];
    rng.fill(&mut bytes[..]);
    draw(&mut Unstructured::new(&bytes))
}
