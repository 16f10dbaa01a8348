//! Generation and mutation of valid programs and their pipelines, driven by [`arbitrary`].

pub mod long_tail;

use arbitrary::Unstructured;
use ir::{Bump, Case, Module, Pipeline};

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

/// Makes programs that one version of MLIR accepts.
#[derive(Clone, Copy, Debug)]
pub struct Generator {
    /// What the programs are for.
    pub target: Target,
    /// MLIR's major version.
    pub version: u32,
    /// Whether programs must be free of undefined behaviour, and show what they compute.
    pub well_defined: bool,
}

impl Generator {
    /// A new program.
    pub fn program<'a>(&self, arena: &'a Bump, _u: &mut Unstructured) -> Module<'a> {
        Module::new(arena)
    }

    /// Changes any valid program a little, perhaps with parts of `donor`. False if it could not.
    pub fn mutate<'a>(
        &self,
        _module: &mut Module<'a>,
        _donor: Option<&Module<'a>>,
        _u: &mut Unstructured,
    ) -> bool {
        false
    }

    /// The target's pass, with options that fit the program. `None` for [`Target::All`].
    pub fn pipeline(&self, _module: &Module, _u: &mut Unstructured) -> Option<Pipeline> {
        None
    }

    /// A new program with its pipeline, which for [`Target::All`] is a general clean-up pass.
    pub fn case(&self, _u: &mut Unstructured) -> Case {
        Case::default()
    }
}
