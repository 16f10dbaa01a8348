//! Edits that several steps share. Each is linear in the size of what it is given.
//!
//! Ops are told apart by their shape where possible, so that unknown dialects are handled too.
//! A wrong guess costs one test: MLIR's verifier rejects the candidate.

pub mod branch;
pub mod function;
pub mod leftovers;
pub mod literal;
pub mod operands;
pub mod repair;

use ir::{BlockId, Module, OpId, ValueId, traits};
use rustc_hash::FxHashSet;

/// The ops that a reader sees, in pre-order, with their depth below the root.
///
/// The body of a named linalg op is left out: custom syntax does not show it, and rebuilds it.
pub fn visible_ops(module: &Module) -> Vec<(OpId, usize)> {
    let (mut order, mut pending) = (Vec::new(), vec![(module.root, 0)]);
    while let Some((op, depth)) = pending.pop() {
        order.push((op, depth));
        if !has_implied_body(module, op) {
            for block in module.blocks_of(op).rev() {
                pending.extend(module[block].ops.iter().rev().map(|&child| (child, depth + 1)));
            }
        }
    }
    order
}

pub fn has_implied_body(module: &Module, op: OpId) -> bool {
    module[op].dialect() == "linalg"
        && !matches!(module[op].name, "linalg.generic" | "linalg.map" | "linalg.reduce")
}

/// Whether `op` is last in a block that is likely to need a terminator.
pub fn is_terminator(module: &Module, op: OpId) -> bool {
    module[op].parent.is_some_and(|block| {
        let owner = module[module.owner(block)].name;
        module[block].ops.last() == Some(&op)
            && module[op].results.is_empty()
            && module[op].symbol().is_none()
            && !traits::is_symbol_table(owner)
            && owner != "scf.forall.in_parallel"
    })
}

pub fn terminator(module: &Module, block: BlockId) -> Option<OpId> {
    module[block].ops.last().copied().filter(|&op| is_terminator(module, op))
}

/// The terminators that leave the regions of `op`.
pub fn exits(module: &Module, op: OpId) -> Vec<OpId> {
    let terminators = module.blocks_of(op).filter_map(|block| terminator(module, block));
    terminators.filter(|&exit| module[exit].successors.is_empty()).collect()
}

/// The first block of the first region.
pub fn entry_block(module: &Module, op: OpId) -> Option<BlockId> {
    module[*module[op].regions.first()?].blocks.first().copied()
}

/// Takes ops out of their blocks. Uses of their results are left for [`repair`].
pub fn detach_all(module: &mut Module, ops: &FxHashSet<OpId>) {
    let blocks: FxHashSet<_> = ops.iter().filter_map(|&op| module[op].parent.take()).collect();
    for block in blocks {
        module[block].ops.retain(|op| !ops.contains(op));
    }
}

/// A value without a definition, for [`repair`] to replace.
pub fn placeholder<'a>(module: &mut Module<'a>, ty: &'a str) -> ValueId {
    let op = module.create_op("", &[], &[]);
    module.add_result(op, ty)
}

/// The symbols that the attributes of `op` refer to, without `@` and quotes.
pub fn symbols_used<'a>(module: &Module<'a>, op: OpId) -> impl Iterator<Item = &'a str> {
    module[op].properties.iter().chain(&module[op].attributes).flat_map(|attr| {
        let text = attr.value;
        ir::text::sigil_words(text, b"@").map(move |word| match &text[word.start + 1..word.end] {
            "" => text[word.end..].split('"').nth(1).unwrap_or_default(),
            name => name,
        })
    })
}
