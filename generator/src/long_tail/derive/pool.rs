//! The types that candidates are made from.
//!
//! Builtin shapes come with every common element type, so that an op's types can be varied one part
//! at a time. `types.txt` has instances of types whose syntax is written in C++; in it, `T` stands
//! for an integer and a float. A line that an install does not accept is left out.

use ir::types::Dim;
use itertools::Itertools;
use rand::Rng;
use rand::seq::IndexedRandom;
use rustc_hash::FxHashMap;

use crate::long_tail::definitions::{Predicate, TypeView};

/// With how often each is drawn.
const ELEMENTS: [(&str, u32); 10] = [
    ("f32", 8),
    ("i32", 8),
    ("index", 3),
    ("i1", 2),
    ("i64", 2),
    ("i8", 2),
    ("f16", 2),
    ("i16", 1),
    ("bf16", 1),
    ("f64", 1),
];
const SHAPES: [&str; 11] =
    ["", "1x", "4x", "?x", "4x4x", "2x4x", "1x4x", "?x?x", "4x4x4x", "1x4x4x4x", "*x"];
const VECTOR_SHAPES: [&str; 16] = [
    "", "1x", "2x", "3x", "4x", "8x", "16x", "32x", "4x4x", "2x4x", "[2]x", "[4]x", "[8]x",
    "[16]x", "[4]x[4]x", "[8]x[8]x",
];

/// Types that every version has.
pub(super) fn builtin_types() -> Vec<String> {
    let shapes = ["tensor", "memref"].into_iter().cartesian_product(SHAPES);
    let shapes = shapes.chain(VECTOR_SHAPES.map(|shape| ("vector", shape)));
    let shaped = shapes.cartesian_product(ELEMENTS);
    let shaped =
        shaped.map(|((container, shape), (element, _))| format!("{container}<{shape}{element}>"));
    ELEMENTS.iter().map(|(element, _)| (*element).to_owned()).chain(shaped).collect()
}

/// Types that some versions have.
pub(super) fn sample_types() -> impl Iterator<Item = String> {
    let lines = include_str!("types.txt").lines().cartesian_product(["f32", "i32"]);
    lines
        .map(|(line, element)| {
            line.replace("T>", &format!("{element}>"))
                .replace("T,", &format!("{element},"))
                .replace("(T) -> T", &format!("({element}) -> {element}"))
        })
        .dedup()
}

/// How a type is to resemble another.
#[derive(Clone, Copy)]
enum Likeness {
    Same,
    Shape,
    Element,
    None,
}

pub(super) struct Pool<'t> {
    pub types: Vec<TypeView<'t>>,
    constraints: &'t [Predicate],
    /// For each constraint met so far, the types that are not known to break it.
    allowed: FxHashMap<usize, Vec<usize>>,
}

impl<'t> Pool<'t> {
    pub fn new(types: &'t [String], constraints: &'t [Predicate]) -> Self {
        let types = types.iter().map(|ty| TypeView::new(ty)).collect();
        Pool { types, constraints, allowed: FxHashMap::default() }
    }

    /// Notes that the verifier found `ty` to break a constraint.
    pub fn rule_out(&mut self, constraint: usize, ty: &str) {
        self.allowed.entry(constraint).and_modify(|all| all.retain(|&t| self.types[t].text != ty));
    }

    /// A type for an op of `dialect`. Most ops want their types alike, so it is mostly `like` one.
    pub fn draw(
        &mut self,
        constraint: usize,
        dialect: &str,
        like: Option<usize>,
        rng: &mut impl Rng,
    ) -> Option<usize> {
        let types = &self.types;
        let allowed = self.allowed.entry(constraint).or_insert_with(|| {
            types.iter().positions(|ty| self.constraints[constraint].allows(ty)).collect()
        });
        let order = [Likeness::Same, Likeness::Shape, Likeness::Element, Likeness::None];
        let skipped = match rng.random_range(0..20) {
            _ if like.is_none() => 3,
            0..11 => 0,
            11..14 => 1,
            14..18 => 2,
            _ => 3,
        };
        order[skipped..].iter().find_map(|likeness| {
            let model = &types[like.unwrap_or(0)];
            let is_alike = |ty: &TypeView| match likeness {
                Likeness::Same => ty.text == model.text,
                Likeness::Shape => ty.text != model.text && outline(ty) == outline(model),
                Likeness::Element => ty.element == model.element,
                Likeness::None => true,
            };
            let alike = allowed.iter().copied().filter(|&ty| is_alike(&types[ty])).collect_vec();
            alike.choose_weighted(rng, |&ty| weight(&types[ty], dialect)).ok().copied()
        })
    }
}

/// A type apart from its element. A memref counts as a tensor, and all scalars as one.
fn outline<'v>(ty: &'v TypeView) -> (bool, Option<Option<&'v [Dim]>>) {
    (ty.text.starts_with(['!', 'v']), ty.shaped().map(|shaped| shaped.shape.as_deref()))
}

/// Scalars and the op's own dialect have few types, which together are drawn as often as the rest.
fn weight(ty: &TypeView, dialect: &str) -> u32 {
    let element = ELEMENTS.iter().find(|(name, _)| *name == ty.element).map_or(1, |(_, w)| *w);
    match ty.text.strip_prefix('!') {
        Some(name) if name.starts_with(dialect) || name == "llvm.ptr" => 200,
        Some(_) => 1,
        None if ty.text == ty.element => 20 * element,
        None => element,
    }
}
