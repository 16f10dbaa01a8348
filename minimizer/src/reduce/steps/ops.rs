//! Removing ops, symbols among them. The steps differ in what becomes of the uses of the results.

use ir::{Module, OpId, ValueId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::reduce::edit::repair::{StandIn, repair};
use crate::reduce::edit::{detach_all, is_terminator, symbols_used, visible_ops};
use crate::reduce::plan::{Plan, Source};

/// Levels of nesting that are cut one after the other. Deeper ops are rare, and go with the last.
pub const LEVELS: usize = 6;

/// Which operand of a removed op takes the place of a result of the same type.
#[derive(Clone, Copy)]
pub enum Operand {
    First,
    Last,
    /// The one defined last, which keeps the longest chain of dependences.
    Latest,
}

/// Removes ops, and those that refer to a symbol which is gone with them.
fn remove(module: &mut Module, ops: &[OpId], stand_in: StandIn) {
    let mut gone: FxHashSet<_> = ops.iter().filter_map(|&op| module[op].symbol()).collect();
    detach_all(module, &ops.iter().copied().collect());
    if !gone.is_empty() {
        let live = module.live_ops();
        // Another symbol table may define the same name.
        for name in live.iter().filter_map(|&op| module[op].symbol()) {
            gone.remove(name);
        }
        let dangles = |&op: &OpId| symbols_used(module, op).any(|name| gone.contains(name));
        let dangling = live.into_iter().filter(dangles).collect();
        detach_all(module, &dangling);
    }
    repair(module, stand_in);
}

/// Removes ops of one level. Outer levels go first, since each op there takes its body along.
pub fn at_level(source: Source, level: usize) -> Plan {
    let ops = visible_ops(source.module).into_iter();
    let ops =
        ops.filter(|&(op, depth)| depth.min(LEVELS) == level && !is_terminator(source.module, op));
    let sites = ops.map(|(op, _)| op).collect();
    source.chunks(sites, |module, ops| remove(module, ops, StandIn::Argument))
}

fn ops_in_use(module: &Module) -> Vec<OpId> {
    let uses = module.uses();
    let is_used = |op: &OpId| module[*op].results.iter().any(|&value| !uses.of(value).is_empty());
    visible_ops(module).into_iter().map(|(op, _)| op).filter(is_used).collect()
}

/// Replaces ops by stand-ins of one kind.
pub fn replace(source: Source, stand_in: StandIn) -> Plan {
    let mut sites = ops_in_use(source.module);
    if let StandIn::Constant(_) = stand_in {
        sites.retain(|&op| source.module[op].name != "arith.constant");
    }
    source.chunks(sites, move |module, ops| remove(module, ops, stand_in))
}

/// Replaces ops by their own operands, so that data still flows from what is before to what is after.
pub fn bypass(source: Source, choice: Operand) -> Plan {
    let mut sites = ops_in_use(source.module);
    sites.retain(|&op| !source.module[op].operands.is_empty());
    source.chunks(sites, move |module, ops| {
        let mut sources = FxHashMap::<ValueId, ValueId>::default();
        for &op in ops {
            for &result in &module[op].results {
                let operands = module[op].operands.iter();
                let mut alike = operands
                    .filter(|&&operand| module[operand].ty == module[result].ty)
                    .map(|operand| *sources.get(operand).unwrap_or(operand));
                let chosen = match choice {
                    Operand::First => alike.next(),
                    Operand::Last => alike.next_back(),
                    // The parser numbers values as it meets them.
                    Operand::Latest => alike.max(),
                };
                sources.extend(chosen.map(|operand| (result, operand)));
            }
        }
        module.replace_uses(|value| sources.get(&value).copied());
        remove(module, ops, StandIn::Nearest);
    })
}

/// Removes an op with all that depends on it, for ops that are only valid or harmless together.
pub fn with_users(source: Source) -> Plan {
    let uses = source.module.uses();
    source.each(ops_in_use(source.module), move |module, &first| {
        let (mut ops, mut seen) = (vec![first], FxHashSet::from_iter([first]));
        let mut next = 0;
        while let Some(&op) = ops.get(next) {
            let users = module[op].results.iter().flat_map(|&value| uses.of(value)).map(|u| u.op);
            ops.extend(users.filter(|&user| !is_terminator(module, user) && seen.insert(user)));
            next += 1;
        }
        remove(module, &ops, StandIn::Argument);
    })
}

/// Removes what was taken for a terminator, in a region that may not need one.
pub fn last_in_block(source: Source) -> Plan {
    let module = source.module;
    let may_go = |&op: &OpId| {
        let owner = module.parent_op(op).map_or("", |owner| module[owner].name);
        is_terminator(module, op) && ir::traits::may_have_graph_regions(owner)
    };
    let sites = visible_ops(module).into_iter().map(|(op, _)| op).filter(may_go).collect();
    source.each(sites, |module, &op| remove(module, &[op], StandIn::Argument))
}
