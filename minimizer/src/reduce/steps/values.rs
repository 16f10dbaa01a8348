//! Replacing one value by another, while every op stays.

use ir::{Module, OpId, ValueId};
use rustc_hash::FxHashMap;

use crate::reduce::edit::repair::{StandIn, repair};
use crate::reduce::edit::{placeholder, visible_ops};
use crate::reduce::plan::{Plan, Source};

/// Makes operands use the first value of their type, which frees later values to be dropped.
pub fn use_earliest(source: Source) -> Plan {
    let module = source.module;
    let slots = |(op, _): (OpId, _)| (0..module[op].operands.len()).map(move |place| (op, place));
    let sites = visible_ops(module).into_iter().flat_map(slots).collect();
    source.chunks(sites, |module, slots| {
        for &(op, place) in slots {
            let ty = module[module[op].operands[place]].ty;
            module[op].operands[place] = placeholder(module, ty);
        }
        repair(module, StandIn::Earliest);
    })
}

/// Replaces every use of each key by its value, or by what replaces that in turn.
pub fn substitute(module: &mut Module, mut replacements: FxHashMap<ValueId, ValueId>) {
    module.replace_uses(|mut value| {
        // Taking links out as they are followed ends a cycle, which unreachable blocks can form.
        let mut chain = Vec::new();
        while let Some(next) = replacements.remove(&value) {
            chain.push(std::mem::replace(&mut value, next));
        }
        replacements.extend(chain.into_iter().map(|link| (link, value)));
        Some(value)
    });
}
