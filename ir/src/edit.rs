//! Walking and editing a module. Edits keep parent links right, and leave validity to the caller.

use rustc_hash::FxHashMap;

use crate::{BlockId, Def, List, Module, OpId, ValueId, text};

/// One operand slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Use {
    /// The user.
    pub op: OpId,
    /// Which of its operands.
    pub operand: usize,
}

/// The uses of every value at one moment.
pub struct Uses(Vec<Vec<Use>>);

impl Uses {
    /// The uses of `value` by live ops, in program order.
    pub fn of(&self, value: ValueId) -> &[Use] {
        self.0.get(value.index()).map_or(&[], Vec::as_slice)
    }
}

/// What the values and blocks of a source module became in [`Module::import`].
#[derive(Clone, Debug, Default)]
pub struct Mapping {
    /// From source values to their stand-ins.
    pub values: FxHashMap<ValueId, ValueId>,
    /// From source blocks to their stand-ins.
    pub blocks: FxHashMap<BlockId, BlockId>,
}

impl<'a> Module<'a> {
    /// The blocks of all of an op's regions.
    pub fn blocks_of(&self, op: OpId) -> impl DoubleEndedIterator<Item = BlockId> {
        self[op].regions.iter().flat_map(|&region| self[region].blocks.iter().copied())
    }

    /// `op` and everything in it, in pre-order.
    pub fn walk(&self, op: OpId) -> Vec<OpId> {
        let (mut order, mut pending) = (Vec::new(), vec![op]);
        while let Some(op) = pending.pop() {
            order.push(op);
            for block in self.blocks_of(op).rev() {
                pending.extend(self[block].ops.iter().rev());
            }
        }
        order
    }

    /// Every live op, the root first.
    pub fn live_ops(&self) -> Vec<OpId> {
        self.walk(self.root)
    }

    /// The op whose region holds `block`.
    pub fn owner(&self, block: BlockId) -> OpId {
        self[self[block].parent].parent
    }

    /// The op around `op`.
    pub fn parent_op(&self, op: OpId) -> Option<OpId> {
        self[op].parent.map(|block| self.owner(block))
    }

    /// The ops around `op`, innermost first.
    pub fn ancestors(&self, op: OpId) -> impl Iterator<Item = OpId> {
        std::iter::successors(self.parent_op(op), |&op| self.parent_op(op))
    }

    /// The op that has `value` as a result.
    pub fn defining_op(&self, value: ValueId) -> Option<OpId> {
        match self[value].def {
            Def::Result(op) => Some(op),
            Def::Argument(_) => None,
        }
    }

    /// The types of some values.
    pub fn types_of(&self, values: &[ValueId]) -> List<&'a str> {
        values.iter().map(|&value| self[value].ty).collect()
    }

    /// An op's block and its place there. Linear in the block's length.
    pub fn position(&self, op: OpId) -> Option<(BlockId, usize)> {
        let block = self[op].parent?;
        Some((block, self[block].ops.iter().position(|&other| other == op)?))
    }

    /// Puts a detached op at the end of a block.
    pub fn append(&mut self, block: BlockId, op: OpId) {
        self.insert(block, self[block].ops.len(), op);
    }

    /// Puts a detached op at `index` of a block.
    pub fn insert(&mut self, block: BlockId, index: usize, op: OpId) {
        self[block].ops.insert(index, op);
        self[op].parent = Some(block);
    }

    /// Takes an op out of its block. Uses of its results stay as they are.
    pub fn detach(&mut self, op: OpId) {
        if let Some((block, index)) = self.position(op) {
            self[block].ops.remove(index);
        }
        self[op].parent = None;
    }

    /// Computes the use lists.
    pub fn uses(&self) -> Uses {
        let mut uses = vec![Vec::new(); self.value_capacity()];
        for op in self.live_ops() {
            for (operand, value) in self[op].operands.iter().enumerate() {
                uses[value.index()].push(Use { op, operand });
            }
        }
        Uses(uses)
    }

    /// Rewrites, in one walk, every live operand for which `replacement` gives a value.
    pub fn replace_uses(&mut self, mut replacement: impl FnMut(ValueId) -> Option<ValueId>) {
        for op in self.live_ops() {
            for operand in &mut self[op].operands {
                *operand = replacement(*operand).unwrap_or(*operand);
            }
        }
    }

    /// The op that defines the symbol `name` (without `@`) as seen from `from`.
    pub fn lookup_symbol(&self, from: OpId, name: &str) -> Option<OpId> {
        std::iter::once(from)
            .chain(self.ancestors(from))
            .filter(|&op| crate::traits::is_symbol_table(self[op].name))
            .take(1)
            .flat_map(|table| self.blocks_of(table))
            .flat_map(|block| self[block].ops.iter().copied())
            .find(|&op| self[op].symbol() == Some(name))
    }

    /// The values that `op`, or anything in it, uses from outside; each once.
    pub fn free_values(&self, op: OpId) -> Vec<ValueId> {
        let ops = self.walk(op);
        let mut seen = rustc_hash::FxHashSet::default();
        for &op in &ops {
            seen.extend(self[op].results.iter().copied());
            seen.extend(self.blocks_of(op).flat_map(|block| self[block].arguments.iter().copied()));
        }
        let used = ops.iter().flat_map(|&op| self[op].operands.iter().copied());
        used.filter(|&value| seen.insert(value)).collect()
    }

    /// Copies `op` of `source`, with all that it holds, as a detached op.
    ///
    /// Outside values and blocks that `mapping` lacks keep their index, which is only right
    /// when `source` is a clone of this module. Aliases are not copied.
    pub fn import(&mut self, source: &Module<'a>, op: OpId, mapping: &mut Mapping) -> OpId {
        let copy = self.import_definitions(source, op, mapping);
        for op in self.walk(copy) {
            let op = &mut self[op];
            op.operands.iter_mut().for_each(|v| *v = *mapping.values.get(v).unwrap_or(v));
            op.successors.iter_mut().for_each(|b| *b = *mapping.blocks.get(b).unwrap_or(b));
        }
        copy
    }

    fn import_definitions(&mut self, source: &Module<'a>, op: OpId, mapping: &mut Mapping) -> OpId {
        let original = &source[op];
        let copy = self.create_op(original.name, &[], &[]);
        self[copy] = crate::Op {
            results: List::new(),
            regions: List::new(),
            parent: None,
            ..original.clone()
        };
        for &result in &original.results {
            mapping.values.insert(result, self.add_result(copy, source[result].ty));
        }
        for &region in &original.regions {
            let new_region = self.add_region(copy);
            for &block in &source[region].blocks {
                let new_block = self.add_block(new_region, &[]);
                mapping.blocks.insert(block, new_block);
                for &argument in &source[block].arguments {
                    let new_argument = self.add_argument(new_block, source[argument].ty);
                    mapping.values.insert(argument, new_argument);
                }
                for &child in &source[block].ops {
                    let new_child = self.import_definitions(source, child, mapping);
                    self.append(new_block, new_child);
                }
            }
        }
        copy
    }

    /// Writes aliases out where they are used, so that equal types have equal text.
    ///
    /// An alias longer than `max_length` when expanded stays: chains can grow exponentially.
    pub fn inline_aliases(&mut self, max_length: usize) {
        if self.aliases.is_empty() {
            return;
        }
        let arena = self.arena();
        let expand = |known: &FxHashMap<&str, &'a str>, source: &'a str| -> &'a str {
            match text::substitute_aliases(source, |name| known.get(name).copied()) {
                Some(expanded) => arena.alloc_str(&expanded),
                None => source,
            }
        };
        let mut known = FxHashMap::default();
        self.aliases.retain_mut(|alias| {
            alias.value = expand(&known, alias.value);
            // A location alias is written `loc(...)` but used without that wrapper.
            let stays = alias.value.len() > max_length || alias.value.starts_with("loc(");
            if !stays {
                known.insert(alias.name, alias.value);
            }
            stays
        });
        self.map_text(|source| expand(&known, source));
    }
}
