//! Changing types throughout a program, so that those that agreed still agree.

use ir::types::{Container, Dim, Shaped, Type};
use ir::{Module, OpId};
use itertools::Itertools;
use rand::Rng;
use rand::seq::IndexedRandom;
use rustc_hash::FxHashMap;

use crate::long_tail::definitions::TypeView;
use crate::long_tail::editor::{Editor, pick};
use crate::long_tail::example::{self, Instance};
use crate::long_tail::literal::literal;
use crate::long_tail::odds::Choice;
use crate::long_tail::words;

use Dim::{Dynamic, Fixed, Scalable};

const INTEGERS: &[&str] = &[
    "i0", "i1", "i1", "i2", "i4", "i7", "i8", "i16", "i32", "i48", "i64", "i65", "i128", "index",
    "index", "si8", "si32", "ui8", "ui32", "ui64",
];
const FLOATS: &[&str] = &[
    "f16",
    "bf16",
    "f32",
    "f64",
    "f80",
    "f128",
    "tf32",
    "f8E5M2",
    "f8E4M3FN",
    "f8E4M3FNUZ",
    "f8E8M0FNU",
    "f6E2M3FN",
    "f4E2M1FN",
];
/// Element types on which `getIntOrFloatBitWidth` and its like have no answer.
const COMPOUNDS: &[&str] = &[
    "complex<f32>",
    "complex<f64>",
    "complex<i32>",
    "vector<4xf32>",
    "vector<2x2xi32>",
    "memref<2xf32>",
    "!llvm.ptr",
    "!quant.uniform<i8:f32, 0.5:1>",
];
const EXTENTS: &[Dim] = &[
    Fixed(0),
    Fixed(0),
    Fixed(1),
    Fixed(1),
    Fixed(2),
    Fixed(3),
    Fixed(8),
    Fixed(17),
    Dynamic,
    Dynamic,
    Dynamic,
];
const VECTOR_EXTENTS: &[Dim] =
    &[Fixed(1), Fixed(1), Fixed(2), Fixed(3), Fixed(16), Scalable(1), Scalable(4), Scalable(4)];
const MEMORY_SPACES: &[&str] = &[
    "1",
    "3",
    "\"other\"",
    "#gpu.address_space<workgroup>",
    "#gpu.address_space<private>",
    "#spirv.storage_class<StorageBuffer>",
    "#spirv.storage_class<Workgroup>",
];
const LIFTS: &[&str] = &[
    "vector<",
    "vector<1x",
    "vector<4x",
    "vector<2x3x",
    "vector<[4]x",
    "vector<2x[4]x",
    "tensor<",
    "tensor<4x",
    "tensor<0x",
    "tensor<?x",
    "tensor<2x?x",
    "tensor<*x",
];

/// A rule that maps types to types.
#[derive(Clone, Debug)]
enum Rule<'a> {
    Element {
        from: &'a str,
        to: &'a str,
    },
    /// Every extent `from`, in any shape.
    Extent {
        from: Dim,
        to: Dim,
    },
    /// Every shape equal to `from`.
    Shape {
        from: Option<Vec<Dim>>,
        to: Option<Vec<Dim>>,
    },
    /// The encoding, or the layout and memory space, of the types shaped like `of`.
    Extra {
        of: Shaped<'a>,
        to: String,
    },
    Container {
        from: Container,
        to: Container,
    },
    /// Scalars become what this text opens. Indices stay unless `indices` is set.
    Lift {
        opening: &'a str,
        indices: bool,
    },
    /// Tensors and vectors become their elements.
    Lower,
}

impl Rule<'_> {
    fn apply(&self, text: &str) -> Option<String> {
        match (self, Type::parse(text)) {
            (Rule::Element { from, to }, _) => {
                words::replace(text, words::scalars(text), |name| (name == *from).then_some(to))
            }
            (_, Type::Function { inputs, results }) => {
                let new = |ty: &&str| self.apply(ty).unwrap_or_else(|| (*ty).to_owned());
                let [inputs, results] =
                    [inputs, results].map(|types| types.iter().map(new).collect_vec());
                let [inputs, results] =
                    [&inputs, &results].map(|t| t.iter().map(String::as_str).collect());
                Some(Type::Function { inputs, results }.to_string()).filter(|new| new != text)
            }
            (Rule::Lift { indices: false, .. }, Type::Index) => None,
            (Rule::Lift { opening, .. }, Type::Index | Type::Integer { .. } | Type::Float(_)) => {
                Some(format!("{opening}{text}>"))
            }
            _ => words::replace(text, words::shaped_types(text), |ty| {
                self.reshape(Shaped::parse(ty)?)
            }),
        }
    }

    fn reshape(&self, old: Shaped) -> Option<String> {
        let mut new = old.clone();
        match self {
            Rule::Extent { from, to } => {
                new.shape
                    .iter_mut()
                    .flatten()
                    .filter(|dim| *dim == from)
                    .for_each(|dim| *dim = *to);
            }
            Rule::Shape { from, to } if old.shape == *from => new.shape.clone_from(to),
            Rule::Extra { of, to } if old == *of => new.extra = to,
            Rule::Container { from, to } if old.container == *from => {
                (new.container, new.extra) = (*to, "");
            }
            Rule::Lower if old.container != Container::MemRef => return Some(old.element.into()),
            _ => {}
        }
        let is_vector = new.container == Container::Vector;
        let suits = |dim: &Dim| match dim {
            Fixed(0) | Dynamic => !is_vector,
            Fixed(_) => true,
            Scalable(_) => is_vector,
        };
        let is_type = new.shape.as_ref().map_or(!is_vector, |dims| dims.iter().all(suits));
        (is_type && new != old).then(|| new.to_string())
    }

    /// Sizes are also written in attributes, such as those of slices and reshapes.
    fn apply_to_sizes(&self, text: &str) -> Option<String> {
        let Rule::Extent { from: Fixed(from @ 2..), to: Fixed(to) } = self else { return None };
        let is_list = text.starts_with("array<i64")
            || text.ends_with("xindex>") && text.starts_with("dense<");
        let new = |number: &str| (is_list && number.parse() == Ok(*from)).then(|| to.to_string());
        words::replace(text, words::integers(text), new)
    }
}

/// A rule with what the verifier's verdicts on it are filed under.
struct Proposal<'a> {
    rule: Rule<'a>,
    kind: (&'static str, u64),
}

fn proposal<'a>(rule: Rule<'a>, name: &'static str, variant: impl std::hash::Hash) -> Proposal<'a> {
    Proposal { rule, kind: (name, crate::long_tail::odds::hash(variant)) }
}

fn element_change<'a>(from: &'a str, to: &'a str) -> Proposal<'a> {
    proposal(Rule::Element { from, to }, "element", (from, to))
}

fn propose<'a>(ty: &'a str, rng: &mut impl Rng) -> Option<Proposal<'a>> {
    let shaped = words::shaped_types(ty).next().and_then(|range| Shaped::parse(&ty[range]));
    let kind = rng.random_range(0..100);
    let Some(shaped) = shaped.filter(|_| kind >= 35) else {
        if kind >= 65 {
            let (opening, indices) = (pick(rng, LIFTS), ty == "index");
            return Some(proposal(Rule::Lift { opening, indices }, "lift", (opening, indices)));
        }
        let from = &ty[words::scalars(ty).last()?];
        let is_float = matches!(Type::parse(from), Type::Float(_));
        let family = match rng.random_range(0..10) {
            0..2 => COMPOUNDS,
            roll if (roll < 4) != is_float => FLOATS,
            _ => INTEGERS,
        };
        return Some(element_change(from, pick(rng, family)));
    };
    let (container, from) = (shaped.container, shaped.shape.clone());
    let mut dims = from.clone().unwrap_or_default();
    Some(match kind {
        35..60 => {
            let from = *dims.choose(rng)?;
            let to =
                pick(rng, if container == Container::Vector { VECTOR_EXTENTS } else { EXTENTS });
            let was = if let Fixed(size) = from { Fixed(size.min(2)) } else { from };
            proposal(Rule::Extent { from, to }, "extent", (was, to))
        }
        60..80 => {
            let variant = rng.random_range(0..7);
            match variant {
                0 | 1 => dims.clear(),
                2 => dims.insert(0, Fixed(1)),
                3 => dims.insert(0, Fixed(2)),
                4 => dims.truncate(dims.len().checked_sub(1)?),
                5 => dims.fill(if container == Container::Vector { Fixed(1) } else { Dynamic }),
                _ => {
                    *dims.last_mut()? =
                        if container == Container::Vector { Scalable(4) } else { Dynamic }
                }
            }
            proposal(Rule::Shape { from, to: (variant != 0).then_some(dims) }, "shape", variant)
        }
        80..93 => {
            let (variant, to) = extra(&shaped, rng)?;
            proposal(Rule::Extra { of: shaped, to }, "extra", (container, variant))
        }
        93..98 => {
            let to = pick(rng, &[Container::Tensor, Container::MemRef, Container::Vector]);
            proposal(Rule::Container { from: container, to }, "container", (container, to))
        }
        _ => proposal(Rule::Lower, "lower", ()),
    })
}

/// An encoding for a tensor, or a layout or memory space for a memref, and which kind it is.
fn extra(shaped: &Shaped, rng: &mut impl Rng) -> Option<(usize, String)> {
    let rank = shaped.shape.as_ref()?.len();
    let dims = || (0..rank).map(|dim| format!("d{dim}"));
    let map = |results: String| format!("({}) -> ({results})", dims().format(", "));
    let variant = rng.random_range(0..8);
    let text = match (shaped.container, variant) {
        (Container::Vector, _) => return None,
        (_, 0) => String::new(),
        (Container::Tensor, 1) => "\"other\"".into(),
        (Container::Tensor, _) if rank > 0 => {
            let formats =
                ["dense", "compressed", "compressed", "loose_compressed", "compressed(nonunique)"];
            let mut levels =
                dims().map(|dim| format!("{dim} : {}", pick(rng, &formats))).collect_vec();
            levels.rotate_left(usize::from(variant == 2));
            let widths = if variant == 3 { ", posWidth = 8, crdWidth = 16" } else { "" };
            format!("#sparse_tensor.encoding<{{ map = {}{widths} }}>", map(levels.join(", ")))
        }
        (Container::Tensor, _) => return None,
        (_, 1) => format!("strided<[{}], offset: ?>", dims().map(|_| "?").format(", ")),
        (_, 2) => {
            let strides = (1..=rank).map(|dim| if dim == rank { "1" } else { "?" });
            format!("strided<[{}], offset: 3>", strides.format(", "))
        }
        (_, 3) => format!("strided<[{}]>", dims().map(|_| pick(rng, &[2, -1, 64])).format(", ")),
        (_, 4) => {
            let tiled = dims().map(|dim| format!("{dim} floordiv 2, {dim} mod 2"));
            format!("affine_map<{}>", map(tiled.rev().join(", ")))
        }
        _ => pick(rng, MEMORY_SPACES).into(),
    };
    Some((variant, text))
}

/// Applies rules in turn, and remembers the answers: a program has few distinct types.
struct Retyper<'r, 'a> {
    proposals: &'r [Proposal<'a>],
    known: FxHashMap<&'a str, &'a str>,
    arena: &'a ir::Bump,
}

impl<'a> Retyper<'_, 'a> {
    fn ty(&mut self, old: &'a str) -> &'a str {
        self.known.entry(old).or_insert_with(|| {
            let apply =
                |ty, p: &Proposal| p.rule.apply(ty).map_or(ty, |new| self.arena.alloc_str(&new));
            self.proposals.iter().fold(old, apply)
        })
    }

    fn rewrite(&mut self, module: &mut Module<'a>, op: OpId, rng: &mut impl Rng) {
        let arguments = module.blocks_of(op).flat_map(|block| module[block].arguments.clone());
        let results = module.types_of(&module[op].results);
        for value in arguments.chain(module[op].results.clone()).collect_vec() {
            module[value].ty = self.ty(module[value].ty);
        }
        let is_source = module[op].operands.is_empty() && module[op].regions.is_empty();
        let mut has_no_value = false;
        for attr in example::attributes(module, op).collect_vec() {
            let typed = match attr.value {
                "true" | "false" => Some("i1"),
                value => ir::text::split_once(value, b':').map(|(_, ty)| ty),
            };
            let new = match typed {
                Some(ty)
                    if is_source
                        && (results.contains(&ty) || attr.value.starts_with("dense<"))
                        && self.ty(ty) != ty =>
                {
                    let new = literal(self.ty(ty), rng);
                    has_no_value |= new.is_none();
                    new
                }
                None if is_type(attr.value) => Some(self.ty(attr.value).to_owned()),
                _ => self.proposals.iter().find_map(|p| p.rule.apply_to_sizes(attr.value)),
            };
            new.into_iter()
                .for_each(|new| module[op].set_attr(attr.name, self.arena.alloc_str(&new)));
        }
        // An allocation of a dynamic shape lacks its sizes, as a constant of one lacks its value.
        if let [old] = results[..]
            && (has_no_value
                || is_source && self.ty(old).contains(['?', '*']) && !old.contains(['?', '*']))
        {
            module[op].name = "ub.poison";
            module[op].properties.clear();
        }
    }
}

fn is_type(attribute: &str) -> bool {
    attribute.starts_with('!')
        || attribute.starts_with("complex<")
        || !matches!(Type::parse(attribute), Type::Other(_))
}

impl<'a> Editor<'_, 'a> {
    pub(super) fn retype(&mut self, ops: &[OpId]) -> Option<()> {
        let op = &self.module[pick(&mut self.rng, ops)];
        let values = [&op.operands[..], &op.results].concat();
        let ty = self.module[*values.choose(&mut self.rng)?].ty;
        let proposals = [propose(ty, &mut self.rng)?];
        let mut retyper = Retyper {
            proposals: &proposals,
            known: Default::default(),
            arena: self.module.arena(),
        };
        let choices = self.choices(self.module, ops, &mut retyper)?;
        self.dare(&choices)?;
        ops.iter().for_each(|&op| retyper.rewrite(self.module, op, &mut self.rng));
        Some(())
    }

    /// Retypes an example, if it dares, so that one of its inputs has the type `wanted`.
    pub fn adapt(&mut self, instance: &mut Instance<'a>, wanted: &'a str) -> Option<()> {
        let (module, to) = (&mut instance.module, TypeView::new(wanted));
        let inputs = module[instance.block].arguments.iter().map(|&v| TypeView::new(module[v].ty));
        let container = |ty: &TypeView| ty.shaped().map(|shaped| shaped.container);
        let from = { inputs }
            .find(|from| container(from) == container(&to) && !from.text.starts_with('!'))?;
        let mut proposals = Vec::new();
        if from.element != to.element {
            proposals.push(element_change(from.element, to.element));
        }
        if let (Some(from), Some(to)) = (from.shaped(), to.shaped())
            && from.shape != to.shape
        {
            let ranks = [from, to].map(|shaped| shaped.shape.as_ref().map(Vec::len));
            let rule = Rule::Shape { from: from.shape.clone(), to: to.shape.clone() };
            proposals.push(proposal(
                rule,
                "adapt",
                (ranks[0] == ranks[1], to.fixed_shape().is_some()),
            ));
        }
        let mut retyper =
            Retyper { proposals: &proposals, known: Default::default(), arena: module.arena() };
        let ops = module.live_ops();
        let choices = self.choices(module, &ops, &mut retyper)?;
        self.dare(&choices)?;
        ops.iter().for_each(|&op| retyper.rewrite(module, op, &mut self.rng));
        Some(())
    }

    /// A choice for each kind of op whose types change. `None` if a definition forbids the change.
    fn choices(
        &self,
        module: &Module<'a>,
        ops: &[OpId],
        retyper: &mut Retyper<'_, 'a>,
    ) -> Option<Vec<Choice>> {
        let (mut choices, mut seen) = (Vec::new(), rustc_hash::FxHashSet::default());
        for &op in ops {
            let name = module[op].name;
            let mut types = module.types_of(&module[op].operands);
            types.extend(module.types_of(&module[op].results));
            // Which of an op's types change matters as much as how: an index or the element, say.
            let changed = types
                .iter()
                .fold(0u64, |bits, ty| bits.rotate_left(1) | u64::from(retyper.ty(ty) != *ty));
            if changed == 0 || !seen.insert((name, types.clone())) {
                continue;
            }
            if !self.store.definitions.admits(name, module, op, |ty| retyper.ty(ty)) {
                return None;
            }
            let is_total = changed.count_ones() as usize == types.len();
            let choice = |p: &Proposal| Choice::new(name, (p.kind, is_total), (&types, changed));
            choices.extend(retyper.proposals.iter().map(choice));
        }
        (!choices.is_empty()).then_some(choices)
    }
}
