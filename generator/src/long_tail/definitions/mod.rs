//! What an install's `.td` files say about its ops.
//!
//! This is a summary: it may allow what the verifier rejects, but what it rules out is invalid.

mod predicate;
mod tblgen;

use ir::{Module, OpId, text};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

pub(super) use predicate::{Predicate, TypeView};

/// The ops, type constraints and plain types of some dialects.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Definitions {
    pub(super) ops: FxHashMap<String, OpDefinition>,
    /// The distinct type constraints. [`Slot::constraint`] is an index here.
    pub(super) constraints: Vec<Predicate>,
    /// By predicate and summary: two that read alike may differ in the C++ that was not understood.
    #[serde(skip)]
    constraint_indices: FxHashMap<(Predicate, String), usize>,
    /// The dialects' types that have no parameters.
    pub(super) plain_types: Vec<String>,
    /// The spellings of each enum. [`AttributeKind::Enum`] is an index here.
    pub(super) enums: Vec<Vec<String>>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct OpDefinition {
    pub operands: Vec<Slot>,
    pub results: Vec<Slot>,
    pub attributes: Vec<AttributeDefinition>,
    pub regions: usize,
    /// Groups of operands and results, by name, that have one type.
    pub same_types: Vec<Vec<String>>,
    /// If not empty, the op must stand directly in one of these.
    pub parents: Vec<String>,
    /// The op that ends its regions, if it is always the same.
    pub implicit_terminator: Option<String>,
    pub traits: Vec<Trait>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Trait {
    Terminator,
    Branch,
    Isolated,
    SymbolTable,
    NoTerminator,
    Pure,
    Elementwise,
    OperandSegments,
    ResultSegments,
}

/// A named group of operands or results.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Slot {
    pub name: String,
    pub arity: Arity,
    pub constraint: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Arity {
    One,
    Optional,
    Variadic,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct AttributeDefinition {
    pub name: String,
    pub kind: AttributeKind,
    /// Whether it may be left out, perhaps for a default.
    pub optional: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum AttributeKind {
    Unit,
    Bool,
    /// An integer of this type.
    Integer(String),
    /// A float of this type.
    Float(String),
    String,
    Type,
    Symbol,
    AffineMap,
    Elements,
    /// `array<T: ...>` with this element type.
    DenseArray(String),
    Array(Box<AttributeKind>),
    Enum(usize),
    /// A dialect's attribute that starts with this text.
    Dialect(String),
    Unknown,
}

impl OpDefinition {
    pub fn has(&self, wanted: Trait) -> bool {
        self.traits.contains(&wanted)
    }

    pub fn attribute(&self, name: &str) -> Option<&AttributeDefinition> {
        self.attributes.iter().find(|attribute| attribute.name == name)
    }

    /// Whether the op can stand in the middle of any block.
    pub fn stands_alone(&self) -> bool {
        self.parents.is_empty() && !self.has(Trait::Terminator) && !self.has(Trait::Branch)
    }
}

impl Definitions {
    /// How many ops are defined.
    pub fn op_count(&self) -> usize {
        self.ops.len()
    }

    pub(super) fn has(&self, name: &str, wanted: Trait) -> bool {
        self.ops.get(name).is_some_and(|op| op.has(wanted))
    }

    pub(super) fn is_isolated(&self, name: &str) -> bool {
        ir::traits::is_isolated(name) || self.has(name, Trait::Isolated)
    }

    pub(super) fn is_symbol_table(&self, name: &str) -> bool {
        ir::traits::is_symbol_table(name) || self.has(name, Trait::SymbolTable)
    }

    /// Whether `op` ends its block. An op without a definition is taken to, if it comes last.
    pub(super) fn is_terminator(&self, module: &Module, op: OpId) -> bool {
        match (self.ops.get(module[op].name), module[op].parent) {
            (Some(definition), _) => definition.has(Trait::Terminator),
            (None, None) => false,
            (None, Some(block)) => {
                module[block].ops.last() == Some(&op)
                    && !self.is_symbol_table(module[module.owner(block)].name)
            }
        }
    }

    /// Whether an op called `name` could have the operands and results of `op`, once retyped.
    pub(super) fn admits<'a>(
        &self,
        name: &str,
        module: &Module<'a>,
        op: OpId,
        mut retyped: impl FnMut(&'a str) -> &'a str,
    ) -> bool {
        let Some(definition) = self.ops.get(name) else { return true };
        let op = &module[op];
        let sides = [
            (&definition.operands, &op.operands, "operandSegmentSizes"),
            (&definition.results, &op.results, "resultSegmentSizes"),
        ];
        sides.into_iter().all(|(slots, values, segments)| {
            let sizes = op.attr(segments).and_then(text::integer_array);
            let Some(sizes) = sizes.or_else(|| even_segments(slots, values.len())) else {
                return false;
            };
            let slots = slots.iter().zip(sizes);
            let slots = slots.flat_map(|(slot, size)| (0..size).map(move |_| slot));
            slots.zip(values).all(|(slot, &value)| {
                self.constraints[slot.constraint].allows(&TypeView::new(retyped(module[value].ty)))
            })
        })
    }
}

/// How `count` values divide among `slots` when all the groups of open size are equally long.
fn even_segments(slots: &[Slot], count: usize) -> Option<Vec<i64>> {
    let open = slots.iter().filter(|slot| slot.arity != Arity::One).count();
    let spare = count.checked_sub(slots.len() - open)?;
    let each = spare.checked_div(open).unwrap_or(0);
    let size = |slot: &Slot| if slot.arity == Arity::One { 1 } else { each as i64 };
    (each * open == spare).then(|| slots.iter().map(size).collect())
}
