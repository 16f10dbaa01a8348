//! One op, cut out of a valid program with what it needs.
//!
//! An example's text is a module. It holds the symbols that the op refers to, and last a holder
//! whose block has the op's inputs as arguments, then some of its producers, then the op.

use ir::types::Type;
use ir::{Attr, BlockId, Bump, List, Mapping, Module, OpId, ValueId};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::definitions::{Definitions, OpDefinition, Trait};
use super::odds::hash;
use super::words;

/// Larger examples would make programs slow to run and to reduce.
pub(super) const MAX_OPS: usize = 64;
const MAX_TEXT: usize = 12 << 10;
/// Enough for the clauses of a directive, or for an op whose operands are all constants.
const MAX_PRODUCERS: usize = 12;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Example {
    text: String,
    /// Examples of one op with the same signature are too alike to keep both.
    pub signature: u64,
    /// The hashes of its inputs' types.
    pub inputs: Vec<u64>,
    /// How many operands, results and regions the op has.
    pub arity: [usize; 3],
}

/// An example, parsed.
pub(super) struct Instance<'a> {
    pub module: Module<'a>,
    /// The holder's block. It is empty if the example is of a symbol.
    pub block: BlockId,
    pub symbols: Vec<OpId>,
    pub op: OpId,
}

/// `op` and the symbols next to it that it refers to, however indirectly, in order of discovery.
///
/// `table` gives the symbols by name. `None` if there are more than `max_ops` ops in all.
pub fn with_symbols(
    module: &Module,
    op: OpId,
    table: &FxHashMap<&str, OpId>,
    max_ops: usize,
) -> Option<Vec<OpId>> {
    let (mut found, mut seen) = (vec![op], FxHashSet::from_iter([op]));
    let (mut visited, mut size) = (0, 0);
    while let Some(&next) = found.get(visited) {
        visited += 1;
        let inner = module.walk(next);
        size += inner.len();
        if size > max_ops {
            return None;
        }
        let attrs = inner.iter().flat_map(|&op| attributes(module, op));
        let names = attrs.flat_map(|attr| words::symbols(attr.value));
        found.extend(names.filter_map(|name| table.get(name)).filter(|&&op| seen.insert(op)));
    }
    Some(found)
}

/// An op's properties and attributes.
pub(super) fn attributes<'m, 'a>(
    module: &'m Module<'a>,
    op: OpId,
) -> impl Iterator<Item = Attr<'a>> + use<'m, 'a> {
    module[op].properties.iter().chain(&module[op].attributes).copied()
}

/// What tells an op apart from others of its name, leaving out sizes and the values of attributes.
pub(super) fn signature(module: &Module, op: OpId) -> u64 {
    let outline = |state: u64, value: &ValueId| {
        let ty = module[*value].ty.bytes();
        let shape_end = module[*value].ty.rfind('x').unwrap_or(0);
        let kept =
            ty.enumerate().filter(|(at, byte)| *at > shape_end || !matches!(byte, b'2'..=b'9'));
        let producer = module.defining_op(*value).map(|producer| module[producer].name);
        kept.fold(hash((state, producer)), |state, (_, byte)| hash((state, byte)))
    };
    let state = module[op].operands.iter().chain(&module[op].results).fold(0, outline);
    let state = attributes(module, op).fold(state, |state, attr| hash((state, attr.name)));
    let children = module.blocks_of(op).flat_map(|block| module[block].ops.iter().take(MAX_OPS));
    children.fold(state, |state, &child| hash((state, module[child].name)))
}

/// The ops that an example keeps, producers first, and the values that it takes from outside.
struct Slice<'s, 'a> {
    source: &'s Module<'a>,
    definitions: &'s Definitions,
    entered: Vec<OpId>,
    ops: Vec<OpId>,
    inputs: Vec<ValueId>,
}

impl Slice<'_, '_> {
    fn add(&mut self, op: OpId, depth: usize) {
        self.entered.push(op);
        for value in self.source.free_values(op) {
            match self.source.defining_op(value) {
                Some(producer) if self.ops.contains(&producer) => {}
                Some(producer) if self.needs(op, producer, value, depth) => {
                    self.add(producer, depth + 1);
                }
                _ if self.inputs.contains(&value) => {}
                _ => self.inputs.push(value),
            }
        }
        self.ops.push(op);
    }

    /// Verifiers and patterns look at constants, and at producers of the user's own dialect.
    fn needs(&self, user: OpId, producer: OpId, value: ValueId, depth: usize) -> bool {
        let op = &self.source[producer];
        let definition = self.definitions.ops.get(op.name);
        let is_plain = !matches!(Type::parse(self.source[value].ty), Type::Other(_))
            && definition.is_some_and(|definition| definition.has(Trait::Pure));
        let is_kin = op.dialect() == self.source[user].dialect() && (depth == 0 || !is_plain);
        (op.operands.is_empty() || is_kin)
            && op.regions.is_empty()
            && self.entered.len() <= MAX_PRODUCERS
            && !self.entered.contains(&producer)
            && definition.is_none_or(OpDefinition::stands_alone)
    }
}

impl Example {
    /// Cuts out `op`, which has no successors. `table` has the symbols that it can see.
    pub fn cut(
        source: &Module,
        op: OpId,
        table: &FxHashMap<&str, OpId>,
        definitions: &Definitions,
        signature: u64,
    ) -> Option<Example> {
        let is_symbol = source[op].symbol().is_some_and(|name| table.get(name) == Some(&op));
        let mut slice = Slice { source, definitions, entered: vec![], ops: vec![], inputs: vec![] };
        slice.add(op, 0);
        let mut symbols = Vec::new();
        for &op in &slice.ops {
            let needed = with_symbols(source, op, table, MAX_OPS)?;
            symbols.extend(
                needed.into_iter().skip(1).filter(|s| !symbols.contains(s)).collect::<List<_>>(),
            );
        }
        if is_symbol {
            symbols.append(&mut slice.ops);
        }
        // Symbols are copied with no values around them.
        if symbols.iter().any(|&symbol| !source.free_values(symbol).is_empty()) {
            return None;
        }

        let arena = Bump::new();
        let (mut module, mut mapping) = (Module::new(&arena), Mapping::default());
        let (root, body) = (module.root, module.body());
        module[root].attributes = source[source.root].attributes.clone();
        module[root].attributes.retain(|attr| words::symbols(attr.value).next().is_none());
        let holder = module.create_op("holder", &[], &[]);
        let region = module.add_region(holder);
        let block = module.add_block(region, &source.types_of(&slice.inputs));
        mapping.values.extend(slice.inputs.iter().copied().zip(module[block].arguments.clone()));
        for (ops, block) in [(&symbols, body), (&slice.ops, block)] {
            for &op in ops {
                let copy = module.import(source, op, &mut mapping);
                module.append(block, copy);
            }
        }
        module.append(body, holder);
        module.live_ops().into_iter().for_each(|op| module[op].location = None);

        let mut text = String::new();
        module.print_into(&mut text);
        text.shrink_to_fit();
        let has_alias = source.aliases.iter().any(|alias| text.contains(alias.name));
        let op = &source[op];
        (text.len() <= MAX_TEXT && !has_alias && !text.contains("dense_resource<")).then(|| {
            Example {
                text,
                signature,
                inputs: slice.inputs.iter().map(|&input| hash(source[input].ty)).collect(),
                arity: [op.operands.len(), op.results.len(), op.regions.len()],
            }
        })
    }

    /// `None` only if a stored vocabulary was damaged.
    pub fn parse<'a>(&self, arena: &'a Bump) -> Option<Instance<'a>> {
        let module = ir::parse(arena, arena.alloc_str(&self.text)).ok()?;
        let (&holder, symbols) = module[module.body()].ops.split_last()?;
        let block = module.blocks_of(holder).next()?;
        let op = *module[block].ops.last().or(symbols.last())?;
        Some(Instance { block, symbols: symbols.to_vec(), op, module })
    }
}
