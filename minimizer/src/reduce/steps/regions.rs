//! Hoisting the body of a region, emptying a region, and dropping one.

use ir::{BlockId, Module, OpId, ValueId, text};
use rustc_hash::FxHashMap;

use super::values::substitute;
use crate::reduce::edit::function::is_function;
use crate::reduce::edit::repair::{StandIn, repair};
use crate::reduce::edit::{has_implied_body, terminator, visible_ops};
use crate::reduce::plan::{Plan, Source};

/// The ops below the root whose regions a reader sees.
pub fn holders(module: &Module) -> impl Iterator<Item = OpId> {
    let ops = visible_ops(module).into_iter().skip(1).map(|(op, _)| op);
    ops.filter(|&op| !module[op].regions.is_empty() && !has_implied_body(module, op))
}

/// Pairs the last values of two lists for as long as their types agree.
pub fn pair_from_end(module: &Module, a: &[ValueId], b: &[ValueId]) -> Vec<(ValueId, ValueId)> {
    let pairs = a.iter().copied().rev().zip(b.iter().copied().rev());
    pairs.take_while(|&(a, b)| module[a].ty == module[b].ty).collect()
}

/// Replaces ops by the one block of their region number `region`.
///
/// Functions stay: ops outside any function are valid, but few passes are meant for them.
pub fn hoist(source: Source, region: usize, stand_in: StandIn) -> Plan {
    let module = source.module;
    let sites = holders(module).filter(|&op| !is_function(module, op)).filter_map(|op| {
        let [body] = module[*module[op].regions.get(region)?].blocks[..] else { return None };
        Some((op, body))
    });
    source.chunks(sites.collect(), move |module, sites| {
        splice_bodies(module, sites);
        repair(module, stand_in);
    })
}

/// Puts each block in the place of its op. The op's last operands become the block's last
/// arguments, as in a loop's first iteration or a call, and the yielded values its results.
pub fn splice_bodies(module: &mut Module, sites: &[(OpId, BlockId)]) {
    let mut replacements = FxHashMap::default();
    for &(op, body) in sites {
        // An induction variable stands before the carried values, and is no copy of the step.
        let is_loop = module[op].name.ends_with(".for") || module[op].name.ends_with("parallel");
        let carried = if is_loop { module[op].results.len() } else { usize::MAX };
        let inputs = pair_from_end(module, &module[body].arguments, &module[op].operands);
        replacements.extend(inputs.into_iter().take(carried));
        if let Some(exit) = terminator(module, body) {
            replacements.extend(pair_from_end(module, &module[op].results, &module[exit].operands));
            module[body].ops.pop();
        }
    }
    let bodies: FxHashMap<_, _> = sites.iter().copied().collect();
    let mut blocks: Vec<_> = module.blocks_of(module.root).collect();
    while let Some(block) = blocks.pop() {
        let mut pending = std::mem::take(&mut module[block].ops);
        pending.reverse();
        while let Some(op) = pending.pop() {
            if let Some(&body) = bodies.get(&op) {
                pending.extend(module[body].ops.drain(..).rev());
            } else {
                module.append(block, op);
                blocks.extend(module.blocks_of(op));
            }
        }
    }
    substitute(module, replacements);
}

fn regions(module: &Module) -> impl Iterator<Item = (OpId, usize)> {
    holders(module).flat_map(|op| (0..module[op].regions.len()).map(move |place| (op, place)))
}

/// Leaves a region without blocks: an `else` goes, and a function becomes a declaration.
pub fn clear(source: Source) -> Plan {
    source.each(regions(source.module).collect(), |module, &(op, place)| {
        let region = module[op].regions[place];
        module[region].blocks.clear();
        if module[op].name == "func.func" {
            module[op].remove_attr("sym_visibility");
            module[op].attributes.push(ir::Attr { name: "sym_visibility", value: "\"private\"" });
        }
    })
}

/// Drops one of several regions, with its entry of `cases` if the first region is a default.
pub fn drop_one(source: Source) -> Plan {
    let module = source.module;
    let is_fixed = |op: OpId| matches!(module[op].name, "scf.if" | "affine.if" | "scf.while");
    let sites = regions(module).filter(|&(op, _)| module[op].regions.len() > 1 && !is_fixed(op));
    source.each(sites.collect(), |module, &(op, place)| {
        module[op].regions.remove(place);
        if let Some(mut cases) = module[op].attr("cases").and_then(text::integer_array)
            && !cases.is_empty()
        {
            cases.remove(place.saturating_sub(1).min(cases.len() - 1));
            let cases = module.text(text::format_array("i64", cases));
            module[op].set_attr("cases", cases);
        }
    })
}
