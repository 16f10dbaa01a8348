//! Generation and mutation of valid programs and their pipelines, driven by [`arbitrary`].
//!
//! A program is a function of the input bytes alone. `swarm` draws its feature mix, `program`
//! lays out the module, and `builder` fills blocks from the tables in `dialects`.

/// Formats text into a builder's arena.
macro_rules! text {
    ($builder:expr, $($format:tt)*) => { $builder.module.text(format_args!($($format)*)) };
}

mod builder;
mod cfg;
mod constants;
mod dialects;
mod dice;
mod functions;
pub mod long_tail;
mod mutate;
pub mod pass_options;
mod program;
mod shaped;
mod site;
mod slice;
mod swarm;
mod table;
mod target;
mod types;

use arbitrary::Unstructured;
use ir::{Bump, Case, Module, Pipeline, Step};
use rand::rngs::SmallRng;
use rand::{RngCore, SeedableRng};

use builder::Builder;
use dice::Dice;
use site::Site;
pub use target::Target;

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
    /// So many random bytes are enough for the largest programs.
    pub const INPUT_SIZE: usize = 4096;
    /// Earlier versions of MLIR spell too many ops in another way.
    pub const OLDEST_VERSION: u32 = 19;

    /// A new program.
    pub fn program<'a>(&self, arena: &'a Bump, u: &mut Unstructured) -> Module<'a> {
        let mut module = Module::new(arena);
        let site = Site::at(&module, module.body(), 0);
        program::build(&mut Builder::new(*self, &mut module, site, Dice::new(u)));
        module
    }

    /// Changes any valid program a little, perhaps with parts of `donor`. False if it could not.
    pub fn mutate<'a>(
        &self,
        module: &mut Module<'a>,
        donor: Option<&Module<'a>>,
        u: &mut Unstructured,
    ) -> bool {
        mutate::mutate(*self, module, donor, u)
    }

    /// The target's pass, with options that fit the program. `None` for [`Target::All`].
    pub fn pipeline(&self, module: &Module, u: &mut Unstructured) -> Option<Pipeline> {
        self.target.pipeline(module, &Dice::new(u))
    }

    /// A new program with its pipeline, which for [`Target::All`] is a general clean-up pass.
    pub fn case(&self, u: &mut Unstructured) -> Case {
        let arena = Bump::new();
        let module = self.program(&arena, u);
        let pipeline = self.pipeline(&module, u);
        let mut program = String::new();
        module.print_into(&mut program);
        Case::new(pipeline.unwrap_or_else(|| Step::new("canonicalize").into()), program)
    }

    /// The case that a number stands for.
    pub fn case_from_seed(&self, seed: u64) -> Case {
        self.case(&mut Unstructured::new(&Generator::input(seed)))
    }

    /// Random bytes for one program or mutation.
    pub fn input(seed: u64) -> [u8; Generator::INPUT_SIZE] {
        let mut bytes = [0; Generator::INPUT_SIZE];
        SmallRng::seed_from_u64(seed).fill_bytes(&mut bytes);
        bytes
    }
}
