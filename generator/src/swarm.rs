//! The feature mix of one program, drawn from the input.
//!
//! Most features are off in any one program. That keeps a shallow failure from hiding the rest of
//! a pass, and makes the features that are on meet each other.

use crate::dice::Dice;
use crate::table::{Family, Mix};
use crate::{Generator, Target, types};

pub(crate) struct Swarm {
    pub mix: Mix,
    /// How many rows to draw.
    pub size: usize,
    /// The scalar types in use. They are few, so that results fit later operands.
    pub integers: [&'static str; 2],
    pub float: &'static str,
    /// The fixed extents in use, few for the same reason.
    pub extents: [u64; 3],
    /// The rank of most `scf.parallel` loops: collapsing takes one rank for the whole module.
    pub parallel_rank: usize,
    /// Whether function bodies have several blocks.
    pub branches: bool,
    /// Whether a function may hold the terminators of another dialect.
    pub foreign_terminators: bool,
    pub unreachable_blocks: bool,
    /// Whether ops in graph regions and unreachable blocks may use their own or later results.
    pub cycles: bool,
    /// Whether `scf.parallel` may have results.
    pub reductions: bool,
    pub declarations: bool,
    pub recursion: bool,
    pub dynamic_shapes: bool,
    /// Whether arithmetic also works on whole vectors and tensors.
    pub elementwise: bool,
    /// Whether unusual widths, shapes, layouts and memory spaces appear.
    pub odd_types: bool,
    /// Whether ops also stand outside `func.func`.
    pub odd_settings: bool,
}

impl Swarm {
    pub fn draw(generator: Generator, dice: &Dice) -> Self {
        let Generator { target, well_defined, .. } = generator;
        let wild = |n| !well_defined && dice.one_in(n);
        // The named targets need their own pass's ops far more than odd surroundings.
        let rarity = if target == Target::All { 1 } else { 3 };
        // Before MLIR 20 that pass refuses a module with a branch, or a symbol that is no function.
        let refusal = if target == Target::DeadValues && generator.version < 20 { 8 } else { 1 };
        let odd_types = wild(4 * rarity);
        let integer = || match (odd_types && dice.one_in(2), well_defined) {
            (true, _) => dice.pick(types::ODD_INTEGERS),
            (_, true) => dice.pick(&["i32", "i64", "i8", "i16", "index", "i32", "i64", "i1"]),
            _ => dice.pick(&["i32", "i32", "i64", "index", "i8", "i16", "i1", "i32"]),
        };
        Swarm {
            mix: draw_mix(generator, dice),
            // Tests a second fall with size, and most bugs need under ten ops.
            size: if dice.one_in(32) { 16 + dice.below(24) } else { 2 + dice.few(9) },
            integers: [integer(), integer()],
            float: match odd_types && dice.one_in(2) {
                true => dice.pick(types::ODD_FLOATS),
                false if wild(6) => dice.pick(&["f16", "bf16"]),
                false => dice.pick(&["f32", "f32", "f64"]),
            },
            extents: match well_defined {
                true => [(); 3].map(|()| dice.pick(&[4, 2, 3, 1, 5, 6])),
                false => [(); 3].map(|()| dice.pick(&[4, 2, 1, 8, 3, 16, 4, 1, 2, 5, 32, 7])),
            },
            parallel_rank: dice.pick(&[2, 1, 2, 3, 2, 3, 1, 4]),
            branches: target == Target::LiftCf || dice.one_in(6 * refusal),
            foreign_terminators: wild(8),
            unreachable_blocks: dice.one_in(5),
            // Cycles make many passes hang, and each hang costs a whole time cap.
            cycles: wild(24),
            reductions: dice.one_in(if target == Target::Collapse { 6 } else { 2 }),
            declarations: wild(4 * rarity),
            recursion: wild(6),
            dynamic_shapes: wild(2),
            elementwise: wild(3),
            odd_types,
            odd_settings: wild(4 * rarity * refusal),
        }
    }
}

fn draw_mix(generator: Generator, dice: &Dice) -> Mix {
    use Family::*;
    let mut mix = Mix::default();
    let mut add = |families: &[Family], count: usize, weight: u8| {
        for _ in 0..count {
            mix[dice.pick(families) as usize] += weight;
        }
    };
    let core = [Integer, Float, Index, Loop, Branch, Parallel, Forall, Call, MemRef, Tensor];
    match generator.target {
        Target::Collapse => add(&[Parallel], 1, 4),
        Target::DeadValues => add(&[Call, Loop, Branch, Call, Loop, Forall, Linalg], 2, 2),
        Target::Visitors => add(&[Loop, Branch, Parallel, Forall, Linalg], 1, 2),
        Target::LiftCf => {}
        Target::All if generator.well_defined => {
            add(&[Affine, Idiom, Nest, Affine, Idiom, Loop, MemRef, Tensor, Linalg], 1, 4)
        }
        // The dialects with the most passes of their own.
        Target::All => add(&[Affine, Linalg, Vector, MemRef, Tensor, Loop, Bufferization], 1, 2),
    }
    add(&core, 1 + dice.below(4), 1);
    if generator.well_defined {
        add(&[Integer], 1, 1);
    } else if generator.target == Target::All {
        let others = [Affine, Linalg, Vector, Bufferization, Opaque, Llvm, Spirv];
        add(&others, dice.few(4), 1);
    } else {
        add(&[Opaque, Linalg, Llvm, Spirv], dice.few(2), 1);
    }
    mix
}
