//! What the dialects share to turn an op into an [`Instruction`]. `None` means not modelled.

use std::rc::Rc;

use ir::{Module, Op, OpId, RegionId, ValueId, text};
use rustc_hash::FxHashMap;

use crate::affine_map::AffineMap;
use crate::machine::{Flow, Instruction, Interpreter, Run, Values};
use crate::types::{Dims, ShapedType, Type};
use crate::{DYNAMIC, Scalar, Value, literal};

pub type Decoded<'m> = Option<Instruction<'m>>;

/// Reads the types and attributes of one module.
pub struct Decoder<'m> {
    pub module: &'m Module<'m>,
    aliases: FxHashMap<&'m str, &'m str>,
    /// The symbols of the outermost module. No op in a nested one is ever run.
    pub symbols: FxHashMap<&'m str, OpId>,
}

impl<'m> Decoder<'m> {
    pub fn new(module: &'m Module<'m>) -> Self {
        let aliases = module.aliases.iter().map(|alias| (alias.name, alias.value)).collect();
        let top = module.blocks_of(module.root).flat_map(|block| &module[block].ops);
        let symbols = top.filter_map(|&op| Some((module[op].symbol()?, op))).collect();
        Decoder { module, aliases, symbols }
    }

    /// What `text` stands for, if it is an alias.
    pub fn resolve(&self, text: &'m str) -> &'m str {
        if text.starts_with(['#', '!']) { self.aliases.get(text).unwrap_or(&text) } else { text }
    }

    pub fn attr(&self, op: &Op<'m>, name: &str) -> Option<&'m str> {
        op.attr(name).map(|value| self.resolve(value))
    }

    pub fn integer(&self, op: &Op<'m>, name: &str) -> Option<i64> {
        literal::integer(self.attr(op, name)?)
    }

    pub fn array(&self, op: &Op<'m>, name: &str) -> Option<Vec<i64>> {
        text::integer_array(self.attr(op, name)?)
    }

    pub fn map(&self, op: &Op<'m>, name: &str) -> Option<AffineMap> {
        AffineMap::parse(self.attr(op, name)?)
    }

    /// The op that the attribute `name` refers to.
    pub fn symbol(&self, op: &Op<'m>, name: &str) -> Option<OpId> {
        self.symbols.get(self.attr(op, name)?.strip_prefix('@')?.trim_matches('"')).copied()
    }

    pub fn type_text(&self, value: ValueId) -> &'m str {
        self.resolve(self.module[value].ty)
    }

    pub fn ty(&self, value: ValueId) -> Option<Type> {
        Type::parse(self.type_text(value))
    }

    pub fn shaped(&self, value: ValueId) -> Option<ShapedType> {
        ShapedType::parse(self.type_text(value))
    }

    /// The type of the first of `values`, or of its elements.
    pub fn element(&self, values: &[ValueId]) -> Option<Scalar> {
        Some(self.ty(*values.first()?)?.element())
    }

    /// The shape of an op's first result.
    pub fn result_shape(&self, op: &Op) -> Option<Dims> {
        self.shaped(*op.results.first()?)?.shape
    }

    /// The operands in their `N` groups.
    pub fn segments<const N: usize>(&self, op: &'m Op<'m>) -> Option<[&'m [ValueId]; N]> {
        split(&op.operands, &self.array(op, "operandSegmentSizes")?)?.try_into().ok()
    }

    /// The list that the attribute `name` gives, with `dynamic` in its gaps.
    pub fn mixed(&self, op: &Op<'m>, name: &str, dynamic: &'m [ValueId]) -> Option<Mixed<'m>> {
        Mixed::new(self.array(op, name)?.into(), dynamic)
    }

    /// Whether the ops in `op` only compute. Ops on tensors may skip or repeat their regions.
    pub fn has_pure_body(&self, op: &Op) -> bool {
        let blocks = op.regions.iter().flat_map(|&region| &self.module[region].blocks);
        let children = blocks.flat_map(|&block| &self.module[block].ops);
        children.flat_map(|&child| self.module.walk(child)).all(|inner| {
            let inner = &self.module[inner];
            matches!(inner.dialect(), "arith" | "index" | "scf" | "tensor" | "ub")
                || matches!(inner.name, "affine.apply" | "linalg.index" | "linalg.yield")
        })
    }
}

/// Consecutive groups of `values`, which they must use up.
pub fn split<'v>(mut values: &'v [ValueId], lengths: &[i64]) -> Option<Vec<&'v [ValueId]>> {
    let groups = lengths.iter().map(|&length| values.split_off(..usize::try_from(length).ok()?));
    groups.collect::<Option<Vec<_>>>().filter(|_| values.is_empty())
}

/// An op's `N` regions.
pub fn regions<const N: usize>(op: &Op) -> Option<[RegionId; N]> {
    op.regions[..].try_into().ok()
}

/// An op's `N` operands.
pub fn operands<const N: usize>(op: &Op) -> Option<[ValueId; N]> {
    op.operands[..].try_into().ok()
}

/// Indices of which some are constants and the rest operands.
pub struct Mixed<'m> {
    pub fixed: Dims,
    dynamic: &'m [ValueId],
}

impl<'m> Mixed<'m> {
    pub fn new(fixed: Dims, dynamic: &'m [ValueId]) -> Option<Self> {
        let gaps = fixed.iter().filter(|&&index| index == DYNAMIC).count();
        (gaps == dynamic.len()).then_some(Mixed { fixed, dynamic })
    }

    pub fn get(&self, machine: &Interpreter) -> Run<Dims> {
        let mut indices = self.fixed.clone();
        for (gap, &id) in indices.iter_mut().filter(|index| **index == DYNAMIC).zip(self.dynamic) {
            *gap = machine.get(id).as_index()?;
        }
        Ok(indices)
    }
}

/// An op that decides where control goes.
pub fn control<'m>(run: impl Fn(&mut Interpreter<'m>) -> Run<Flow<'m>> + 'm) -> Decoded<'m> {
    Some(Rc::new(run))
}

/// A terminator whose meaning is up to the op around it.
pub fn exit<'m>(op: &'m Op<'m>) -> Decoded<'m> {
    control(move |_| Ok(Flow::Exit(op)))
}

/// An op without results.
pub fn effect<'m>(run: impl Fn(&mut Interpreter<'m>) -> Run<()> + 'm) -> Decoded<'m> {
    control(move |machine| run(machine).map(|()| Flow::Next))
}

/// An op with one result.
pub fn value<'m>(op: &Op, run: impl Fn(&mut Interpreter<'m>) -> Run<Value> + 'm) -> Decoded<'m> {
    let [result] = op.results[..] else { return None };
    effect(move |machine| run(machine).map(|value| machine.values[result.index()] = value))
}

/// An op with any number of results.
pub fn values<'m>(
    op: &'m Op<'m>,
    run: impl Fn(&mut Interpreter<'m>) -> Run<Values> + 'm,
) -> Decoded<'m> {
    effect(move |machine| run(machine).and_then(|values| machine.set_all(&op.results, &values)))
}
