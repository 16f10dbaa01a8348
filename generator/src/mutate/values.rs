//! Mutations of which ops there are and which values they use.

use ir::{List, OpId, ValueId};

use super::{current, is_loose};
use crate::builder::Builder;

/// Adds a few rows, and mostly makes a later op use one of their results.
pub(super) fn insert(b: &mut Builder) -> Option<()> {
    let (index, visible) = (b.site.index, b.site.visible.len());
    b.fill(b.budget);
    let new = b.site.visible.get(visible..).unwrap_or_default();
    let later = &b.module[b.site.block].ops[b.site.index..];
    let connection = new.iter().rev().find_map(|&value| {
        let slots =
            later.iter().flat_map(|&op| free_operands(b, op).map(move |operand| (op, operand)));
        let fitting =
            slots.filter(|&(op, operand)| b.ty(b.module[op].operands[operand]) == b.ty(value));
        Some((b.choose(fitting)?, value))
    });
    match connection {
        Some(((op, operand), value)) if !b.one_in(4) => b.module[op].operands[operand] = value,
        _ if b.well_defined && b.can_write() => _ = crate::dialects::func::print_any(b),
        _ => {}
    }
    (b.site.index > index).then_some(())
}

/// The operands of `op` for which any value of the same type will do.
fn free_operands(b: &Builder, op: OpId) -> impl Iterator<Item = usize> {
    let user = &b.module[op];
    let parent = b.module.parent_op(op).map_or("", |parent| b.module[parent].name);
    (0..user.operands.len()).filter(move |&operand| match user.name {
        _ if !b.well_defined => !is_inspected(b, op, operand),
        "memref.store" | "affine.store" | "tensor.insert" => operand == 0,
        "scf.yield" => matches!(parent, "scf.for" | "scf.if"),
        name => matches!(name, "func.return" | "vector.print" | "affine.yield"),
    })
}

/// Whether the verifier looks at where an operand comes from, and not only at its type.
fn is_inspected(b: &Builder, op: OpId, operand: usize) -> bool {
    let user = &b.module[op];
    match user.name {
        "spirv.Variable" => true,
        "spirv.AccessChain" => operand > 0,
        "scf.parallel" => is_step(user, operand),
        _ if user.dialect() == "affine" => b.ty(user.operands[operand]) == "index",
        _ => matches!(user.dialect(), "acc" | "omp"),
    }
}

/// The operands of `scf.parallel` are lower bounds, upper bounds, steps and initial values.
fn is_step(parallel: &ir::Op, operand: usize) -> bool {
    let rank = (parallel.operands.len() - parallel.results.len()) / 3;
    (2 * rank..3 * rank).contains(&operand)
}

/// Gives an op another operand.
pub(super) fn rewire(b: &mut Builder) -> Option<()> {
    let op = current(b)?;
    let operand = b.choose(free_operands(b, op))?;
    let old = b.module[op].operands[operand];
    b.site.visible.retain(|&value| value != old);
    b.module[op].operands[operand] = b.value(b.ty(old));
    if b.swarm.cycles && b.module[b.module.owner(b.site.block)].name == "builtin.module" {
        crate::cfg::tie_cycle(b, b.site.block);
    }
    Some(())
}

/// Drops an op. Its users get other values.
pub(super) fn delete(b: &mut Builder) -> Option<()> {
    let op = current(b).filter(|&op| is_loose(b.module, op))?;
    let uses = b.module.uses();
    let results = b.module[op].results.clone();
    let used: List<_> =
        results.iter().copied().filter(|&value| !uses.of(value).is_empty()).collect();
    // An op without results may be the one that fills a buffer.
    if b.well_defined && (results.is_empty() || !used.is_empty()) {
        return None;
    }
    let mut users = used.iter().flat_map(|&value| uses.of(value));
    if users.any(|user| is_inspected(b, user.op, user.operand)) {
        return None;
    }
    let stand_in = |&old: &ValueId| (old, b.value(b.ty(old)));
    let stand_ins: rustc_hash::FxHashMap<_, _> = used.iter().map(stand_in).collect();
    b.module.detach(op);
    b.module.replace_uses(|value| stand_ins.get(&value).copied());
    Some(())
}

/// Drops an op in favour of new ones.
pub(super) fn replace(b: &mut Builder) -> Option<()> {
    current(b).filter(|&op| is_loose(b.module, op))?;
    b.fill(b.budget);
    delete(b)
}
