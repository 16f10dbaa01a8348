//! Removing blocks and straightening branches. An entry block is never removed.
//!
//! Blocks that an edit cuts off stay for [`remove`] to try: some failures need unreachable ones.

use ir::{BlockId, Module, Op, OpId, RegionId};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::values::substitute;
use crate::reduce::edit::branch::{Edge, edges, make_jump, set_edges};
use crate::reduce::edit::function::Signature;
use crate::reduce::edit::repair::{StandIn, repair};
use crate::reduce::edit::{literal, placeholder, terminator};
use crate::reduce::plan::{Plan, Source};

/// The blocks that are not the entry of their region.
pub fn inner_blocks(module: &Module) -> Vec<BlockId> {
    let regions = module.live_ops().into_iter().flat_map(|op| &module[op].regions);
    regions.flat_map(|&region| module[region].blocks.iter().skip(1).copied()).collect()
}

pub fn branches(module: &Module) -> Vec<OpId> {
    module.live_ops().into_iter().filter(|&op| !module[op].successors.is_empty()).collect()
}

/// A terminator that leaves `region`: a copy of one that it has, or else a return.
fn exit_of<'a>(module: &mut Module<'a>, region: RegionId) -> Op<'a> {
    let terminators = module[region].blocks.iter().filter_map(|&block| terminator(module, block));
    let mut exits = terminators.map(|op| &module[op]);
    if let Some(exit) = exits.find(|op| op.successors.is_empty() && op.regions.is_empty()) {
        return exit.clone();
    }
    let owner = module[region].parent;
    let name = match module[owner].dialect() {
        "llvm" => "llvm.return",
        "spirv" => "spirv.Return",
        "scf" => "scf.yield",
        _ => "func.return",
    };
    let types = match Signature::of(module, owner) {
        Some(signature) => signature.results,
        None => module.types_of(&module[owner].results).to_vec(),
    };
    let operands = types.into_iter().map(|ty| placeholder(module, ty)).collect();
    Op { name, operands, ..Op::default() }
}

/// Removes blocks. A branch to one goes to the next block that stays, or leaves the region.
pub fn remove(source: Source) -> Plan {
    source.chunks(inner_blocks(source.module), |module, blocks| {
        let removed: FxHashSet<_> = blocks.iter().copied().collect();
        let regions: Vec<_> = blocks.iter().map(|&block| module[block].parent).dedup().collect();
        for region in regions {
            remove_from(module, region, &removed);
        }
        repair(module, StandIn::Argument);
    })
}

fn remove_from(module: &mut Module, region: RegionId, removed: &FxHashSet<BlockId>) {
    let exit = exit_of(module, region);
    let (mut heirs, mut next) = (FxHashMap::default(), None);
    for &block in module[region].blocks.iter().rev() {
        if removed.contains(&block) {
            heirs.insert(block, next);
        } else {
            next = Some(block);
        }
    }
    module[region].blocks.retain(|block| !removed.contains(block));
    for block in module[region].blocks.clone() {
        let Some(&op) = module[block].ops.last() else { continue };
        if !module[op].successors.iter().any(|target| removed.contains(target)) {
            continue;
        }
        let old_edges = edges(module, op);
        let redirect = |edge: Edge| {
            let Some(&heir) = heirs.get(&edge.target) else { return Some(edge) };
            let types = module.types_of(&module[heir?].arguments);
            let operands = types.into_iter().map(|ty| placeholder(module, ty)).collect();
            Some(Edge { target: heir?, operands })
        };
        let kept: Vec<_> = old_edges.into_iter().filter_map(redirect).collect();
        match kept.first() {
            None => module[op] = Op { parent: Some(block), ..exit.clone() },
            Some(edge) if kept.len() < module[op].successors.len() => {
                make_jump(module, op, edge.clone());
            }
            Some(_) => set_edges(module, op, &kept),
        }
    }
}

/// Joins blocks to the one block that jumps to them.
pub fn merge(source: Source) -> Plan {
    let module = source.module;
    let mut jumps = branches(module);
    let entries = jumps.iter().flat_map(|&op| module[op].successors.iter().copied()).counts();
    jumps.retain(|&op| matches!(module[op].successors[..], [target] if entries[&target] == 1));
    source.chunks(jumps, |module, jumps| {
        let (mut passed, mut merged) = (FxHashMap::default(), FxHashSet::default());
        for &jump in jumps {
            let (Some(block), Some(edge)) = (module[jump].parent, edges(module, jump).pop()) else {
                continue;
            };
            if edge.target != block {
                passed.extend(module[edge.target].arguments.iter().copied().zip(edge.operands));
                module[block].ops.pop();
                for op in std::mem::take(&mut module[edge.target].ops) {
                    module.append(block, op);
                }
                merged.insert(edge.target);
            }
        }
        let regions: FxHashSet<_> = merged.iter().map(|&block| module[block].parent).collect();
        for region in regions {
            module[region].blocks.retain(|block| !merged.contains(block));
        }
        substitute(module, passed);
    })
}

/// Each edge of each branch that has a choice.
fn choices(module: &Module) -> Vec<(OpId, usize)> {
    let counts = branches(module).into_iter().map(|op| (op, edges(module, op).len()));
    let forks = counts.filter(|&(_, count)| count > 1);
    forks.flat_map(|(op, count)| (0..count).map(move |edge| (op, edge))).collect()
}

/// Makes a branch always take one of its edges.
pub fn straighten(source: Source) -> Plan {
    source.each(choices(source.module), |module, &(op, edge)| {
        make_jump(module, op, edges(module, op).swap_remove(edge));
    })
}

/// Makes a branch leave its region.
pub fn leave_early(source: Source) -> Plan {
    source.each(branches(source.module), |module, &op| {
        let Some(block) = module[op].parent else { return };
        module[op] = Op { parent: Some(block), ..exit_of(module, module[block].parent) };
        repair(module, StandIn::Argument);
    })
}

/// Drops one case of a switch. Its first edge is the default.
pub fn drop_case(source: Source) -> Plan {
    const VALUES: &str = "case_values";
    let mut sites = choices(source.module);
    sites.retain(|&(op, edge)| edge > 0 && source.module[op].attr(VALUES).is_some());
    source.each(sites, |module, &(op, edge)| {
        let old = module[op].attr(VALUES).unwrap_or_default();
        let Some(mut values) = literal::dense_items(old).filter(|v| edge <= v.len()) else {
            return;
        };
        values.remove(edge - 1);
        match literal::with_dense_items(old, &values).filter(|_| !values.is_empty()) {
            Some(values) => {
                let values = module.text(values);
                module[op].set_attr(VALUES, values);
            }
            None => module[op].remove_attr(VALUES),
        }
        let mut kept = edges(module, op);
        kept.remove(edge);
        set_edges(module, op, &kept);
    })
}
