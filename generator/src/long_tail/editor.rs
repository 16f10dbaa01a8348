//! What composing and mutating share: places in a program, values for them, and placing examples.
//!
//! An edit asks [`Editor::dare`] before it touches the module, and after that does not give up.

use ir::types::{Shaped, Type};
use ir::{BlockId, Mapping, Module, OpId, ValueId};
use itertools::Itertools;
use rand::Rng;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;

use super::example::{self, Instance};
use super::literal::literal;
use super::odds::{Choice, Odds};
use super::vocabulary::Store;
use super::words;

/// Only the nearest values are offered, so that an edit's cost does not grow with the block.
const MAX_VISIBLE: usize = 48;

/// One of `items`, which is not empty.
pub(super) fn pick<T: Copy>(rng: &mut impl Rng, items: &[T]) -> T {
    items[rng.random_range(0..items.len())]
}

pub(super) struct Editor<'e, 'a> {
    pub store: &'e Store,
    pub odds: &'e mut Odds,
    pub module: &'e mut Module<'a>,
    pub rng: SmallRng,
}

/// A place between two ops.
pub(super) struct Site {
    pub block: BlockId,
    pub index: usize,
    /// Values that may be used here, the nearest last.
    pub visible: Vec<ValueId>,
    /// The `func.func` around it, if that may be given more arguments and results.
    pub function: Option<OpId>,
}

/// Where a new value comes from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Source {
    Argument,
    Constant,
    Poison,
}

impl<'a> Editor<'_, 'a> {
    pub fn chance(&mut self, percent: u32) -> bool {
        self.rng.random_ratio(percent, 100)
    }

    pub fn dare(&mut self, choices: &[Choice]) -> Option<()> {
        self.odds.dare(choices, &mut self.rng)
    }

    /// Copies text into the module's arena.
    pub fn own(&self, text: &str) -> &'a str {
        self.module.arena().alloc_str(text)
    }

    pub fn site_before(&self, op: OpId) -> Option<Site> {
        let module = &*self.module;
        let (block, index) = module.position(op)?;
        let (mut visible, mut function) = (Vec::new(), None);
        for inner in std::iter::once(op).chain(module.ancestors(op)) {
            let Some((block, index)) = module.position(inner) else { break };
            let earlier = module[block].ops[..index].iter().rev().take(MAX_VISIBLE);
            visible.extend(earlier.flat_map(|&op| &module[op].results));
            visible.extend(&module[block].arguments);
            let entry = module[module[block].parent].blocks[0];
            if entry != block {
                visible.extend(&module[entry].arguments);
            }
            let owner = module.owner(block);
            if self.store.definitions.is_isolated(module[owner].name) {
                function = Some(owner).filter(|&owner| module[owner].name == "func.func");
                break;
            }
        }
        visible.truncate(MAX_VISIBLE);
        visible.reverse();
        Some(Site {
            block,
            index,
            visible,
            function: function.filter(|&f| is_unreferenced(self.module, f)),
        })
    }

    pub fn put(&mut self, site: &mut Site, op: OpId) {
        self.module.insert(site.block, site.index, op);
        site.index += 1;
        site.visible.extend(&self.module[op].results);
    }

    /// A detached op that gives a constant or fresh value of `ty`, in the style of `dialect`.
    fn constant(&mut self, ty: &'a str, dialect: &str) -> Option<OpId> {
        let shaped = Shaped::parse(ty);
        let element = shaped.as_ref().map_or(ty, |shaped| shaped.element);
        let is_signless = !element.starts_with("si") && !element.starts_with("ui");
        let is_static =
            shaped.as_ref().is_some_and(|s| s.fixed_shape().is_some() && s.extra.is_empty());
        let name = match dialect {
            _ if is_static && ty.starts_with("memref") => {
                pick(&mut self.rng, &["memref.alloc", "memref.alloca"])
            }
            _ if is_static && ty.starts_with("tensor") && self.chance(15) => "tensor.empty",
            "tosa" if ty.starts_with("tensor") && is_signless && element != "index" => "tosa.const",
            "spirv"
                if matches!(element, "i1" | "i32" | "si32" | "ui32" | "f32")
                    && shaped.is_none() =>
            {
                "spirv.Constant"
            }
            "llvm" | "nvvm" | "rocdl" if shaped.is_none() && is_signless && ty != "index" => {
                "llvm.mlir.constant"
            }
            _ if is_signless => "arith.constant",
            _ => return None,
        };
        let op = self.module.create_op(name, &[], &[ty]);
        if name.starts_with("memref") {
            self.module[op].set_attr("operandSegmentSizes", "array<i32: 0, 0>");
        } else if name != "tensor.empty" {
            let definition = self.store.definitions.ops.get(name);
            let plural = definition.is_some_and(|op| op.attribute("values").is_some());
            let value = literal(ty, &mut self.rng)?;
            let value = self.own(&value);
            self.module[op].set_attr(if plural { "values" } else { "value" }, value);
        }
        Some(op)
    }

    /// A new value for an op of `dialect`: from `source` if that can give one, or from the next.
    pub fn fresh_value(
        &mut self,
        site: &mut Site,
        ty: &'a str,
        dialect: &str,
        source: Source,
    ) -> ValueId {
        let constant = (source == Source::Constant).then(|| self.constant(ty, dialect)).flatten();
        if constant.is_none()
            && source != Source::Poison
            && let Some(function) = site.function
            && let Some(entry) = { self.module.blocks_of(function).next() }
        {
            let argument = self.module.add_argument(entry, ty);
            update_signature(self.module, function);
            site.visible.insert(0, argument);
            return argument;
        }
        let constant = constant
            .or_else(|| (source == Source::Argument).then(|| self.constant(ty, dialect))?);
        let op = constant.unwrap_or_else(|| self.module.create_op("ub.poison", &[], &[ty]));
        self.put(site, op);
        self.module[op].results[0]
    }

    /// A value of `ty`: mostly the latest that there is, so that ops form chains.
    pub fn value(&mut self, site: &mut Site, ty: &'a str, dialect: &str) -> ValueId {
        let fitting: Vec<_> =
            site.visible.iter().copied().filter(|&v| self.module[v].ty == ty).collect();
        let is_result = |value: &&ValueId| self.module.defining_op(**value).is_some();
        let latest = fitting.last().filter(is_result).copied();
        let reused = match self.rng.random_range(0..10) {
            0..6 => latest,
            6..8 => fitting.choose(&mut self.rng).copied(),
            _ => None,
        };
        reused.unwrap_or_else(|| {
            let source = match self.rng.random_range(0..20) {
                0 => Source::Poison,
                1..8 => Source::Constant,
                _ => Source::Argument,
            };
            self.fresh_value(site, ty, dialect, source)
        })
    }

    /// Copies an example to `site`, and its symbols to the table around. Gives the op's copy.
    pub fn place(
        &mut self,
        site: &mut Site,
        instance: &Instance<'a>,
        signature: u64,
    ) -> Option<OpId> {
        let source = &instance.module;
        let owner = self.module.owner(site.block);
        let table = std::iter::once(owner)
            .chain(self.module.ancestors(owner))
            .find(|&op| self.store.definitions.is_symbol_table(self.module[op].name))?;
        let table_block = self.module.blocks_of(table).next()?;
        let mut missing = Vec::new();
        for &symbol in &instance.symbols {
            let (wanted, name) = (&source[symbol], source[symbol].symbol());
            match self.module[table_block].ops.iter().find(|&&op| self.module[op].symbol() == name)
            {
                Some(&op)
                    if symbol != instance.op && self.module[op].properties == wanted.properties => {
                }
                Some(_) => return None,
                None => missing.push(symbol),
            }
        }
        let (op, host) = (&source[instance.op], self.module[owner].name);
        let choice = Choice::new(op.name, ("place", host), signature);
        let choice = if host == "func.func" { choice.likely() } else { choice };
        let inner = source.live_ops().into_iter().map(|op| source[op].name);
        self.dare(&[inner.fold(choice, Choice::answering_for)])?;

        let mut mapping = Mapping::default();
        for &input in &source[instance.block].arguments {
            mapping.values.insert(input, self.value(site, source[input].ty, op.dialect()));
        }
        let mut copy = None;
        for &symbol in &missing {
            let symbol = *copy.insert(self.module.import(source, symbol, &mut mapping));
            self.module.insert(table_block, 0, symbol);
            site.index += usize::from(site.block == table_block);
        }
        for &op in &source[instance.block].ops {
            let op = *copy.insert(self.module.import(source, op, &mut mapping));
            self.put(site, op);
        }
        let root = self.module.root;
        for &attr in &source[source.root].attributes {
            if self.module[root].attr(attr.name).is_none()
                && words::symbols(attr.value).next().is_none()
            {
                self.module[root].attributes.push(attr);
            }
        }
        copy
    }
}

/// The `func.return` ops of a function.
pub(super) fn returns(module: &Module, function: OpId) -> Vec<OpId> {
    let last = module.blocks_of(function).filter_map(|block| module[block].ops.last().copied());
    last.filter(|&op| module[op].name == "func.return").collect()
}

/// Whether nothing refers to a symbol, so that its signature may change.
pub(super) fn is_unreferenced(module: &Module, symbol: OpId) -> bool {
    let Some(name) = module[symbol].symbol() else { return true };
    let attrs = module.live_ops().into_iter().flat_map(|op| example::attributes(module, op));
    !attrs.into_iter().any(|attr| attr.value.contains('@') && attr.value.contains(name))
}

/// Brings a `func.func`'s type in line with its arguments and with what it returns.
pub(super) fn update_signature(module: &mut Module, function: OpId) {
    let Some(entry) = module.blocks_of(function).next() else { return };
    let old = module[function].attr("function_type").map(Type::parse);
    let results = match (returns(module, function).first(), old) {
        (Some(&exit), _) => module.types_of(&module[exit].operands).to_vec(),
        (None, Some(Type::Function { results, .. })) => results,
        (None, _) => Vec::new(),
    };
    let inputs = module.types_of(&module[entry].arguments).to_vec();
    let counts = (inputs.len(), results.len());
    let ty = module.text(Type::Function { inputs, results });
    module[function].set_attr("function_type", ty);
    for (name, count) in [("arg_attrs", counts.0), ("res_attrs", counts.1)] {
        let Some(old) = module[function].attr(name).and_then(|list| list.get(1..list.len() - 1))
        else {
            continue;
        };
        let items = ir::text::split_list(old).chain(std::iter::repeat("{}")).take(count);
        let new = module.text(format_args!("[{}]", items.format(", ")));
        module[function].set_attr(name, new);
    }
}
