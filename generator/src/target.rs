//! The fuzz targets and the pipeline of each.

use std::fmt;
use std::str::FromStr;

use ir::{Module, Pipeline, Step};
use itertools::Itertools;

use crate::dice::Dice;

/// What to fuzz. Parses from and prints as its name on the command line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Target {
    /// `test-scf-parallel-loop-collapsing`.
    Collapse,
    /// `lift-cf-to-scf`.
    LiftCf,
    /// `remove-dead-values`.
    DeadValues,
    /// `test-ir-visitors`.
    Visitors,
    /// Every pass.
    All,
}

impl Target {
    /// Every target.
    pub const EVERY: [Target; 5] =
        [Target::Collapse, Target::LiftCf, Target::DeadValues, Target::Visitors, Target::All];

    pub(crate) fn pipeline(self, module: &Module, dice: &Dice) -> Option<Pipeline> {
        let step = match self {
            Target::Collapse => collapse_step(module, dice),
            Target::LiftCf => Step::new("lift-cf-to-scf"),
            Target::DeadValues => Step::new("remove-dead-values"),
            Target::Visitors => Step::new("test-ir-visitors"),
            Target::All => return None,
        };
        Some(step.into())
    }
}

/// The pass wants the dimensions of a loop dealt into one to three groups, none of them empty.
fn collapse_step(module: &Module, dice: &Dice) -> Step {
    let loops = module.live_ops().into_iter().filter(|&op| module[op].name == "scf.parallel");
    let bodies = loops.flat_map(|op| module.blocks_of(op));
    let rank = dice.choose(bodies.map(|body| module[body].arguments.len())).unwrap_or(1).max(1);
    let mut groups = vec![Vec::new(); 1 + dice.few(rank.min(3))];
    for (place, dimension) in dice.permutation(rank).into_iter().enumerate() {
        let group = if place < groups.len() { place } else { dice.below(groups.len()) };
        groups[group].push(dimension);
    }
    let step = Step::new("test-scf-parallel-loop-collapsing");
    groups.iter().enumerate().fold(step, |step, (number, group)| {
        step.with_option(format!("collapsed-indices-{number}"), group.iter().join(","))
    })
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        serde::Serialize::serialize(self, f)
    }
}

impl FromStr for Target {
    type Err = anyhow::Error;

    /// Dashes may stand for underscores.
    fn from_str(name: &str) -> anyhow::Result<Self> {
        let wanted = name.replace('-', "_");
        Target::EVERY.into_iter().find(|target| target.to_string() == wanted).ok_or_else(|| {
            let targets = Target::EVERY.iter().join(", ");
            anyhow::anyhow!("no target is called `{}`; try {targets}", name.escape_debug())
        })
    }
}
