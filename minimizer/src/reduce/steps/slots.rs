//! Dropping arguments, results and loop-carried values.
//!
//! A [`Slot`] lists all that has to go at once for one such value: where it is passed, where it
//! arrives, and where it is declared. Remaining uses get another value in scope.

use ir::{Def, Module, OpId, ValueId};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::blocks::{branches, inner_blocks};
use super::regions::{holders, pair_from_end};
use crate::reduce::edit::branch::first_forwarded;
use crate::reduce::edit::function::{Signature, is_function, users_by_symbol};
use crate::reduce::edit::repair::{StandIn, repair};
use crate::reduce::edit::{entry_block, exits, operands, visible_ops};
use crate::reduce::plan::{Plan, Source};

/// A list that an op has.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum ListKind {
    Operands,
    Regions,
    Inputs,
    Outputs,
    IndexingMaps,
}

#[derive(Default)]
struct Slot {
    /// Results and block arguments.
    values: Vec<ValueId>,
    items: Vec<(OpId, ListKind, usize)>,
}

impl Slot {
    fn operand(&mut self, op: OpId, place: usize) {
        self.items.push((op, ListKind::Operands, place));
    }

    /// Adds the operand that has `later` others after it, if there is one.
    fn operand_from_end(&mut self, module: &Module, op: OpId, later: usize) {
        if let Some(place) = module[op].operands.len().checked_sub(later + 1) {
            self.operand(op, place);
        }
    }
}

fn without<T>(list: impl IntoIterator<Item = T>, places: &FxHashSet<usize>) -> Vec<T> {
    let items = list.into_iter().enumerate();
    items.filter(|(place, _)| !places.contains(place)).map(|(_, item)| item).collect()
}

fn drop_slots(module: &mut Module, slots: &[Slot]) {
    let mut lists = FxHashMap::<_, FxHashSet<usize>>::default();
    for &(op, kind, place) in slots.iter().flat_map(|slot| &slot.items) {
        lists.entry((op, kind)).or_default().insert(place);
    }
    for ((op, kind), places) in lists {
        drop_items(module, op, kind, &places);
    }
    let values: FxHashSet<_> = slots.iter().flat_map(|slot| slot.values.iter().copied()).collect();
    let (mut ops, mut blocks) = (FxHashSet::default(), FxHashSet::default());
    for &value in &values {
        match module[value].def {
            Def::Result(op) if ops.insert(op) => module[op].results.retain(|v| !values.contains(v)),
            Def::Argument(block) if blocks.insert(block) => {
                module[block].arguments.retain(|v| !values.contains(v));
            }
            _ => {}
        }
    }
    repair(module, StandIn::Earliest);
}

fn drop_items(module: &mut Module, op: OpId, kind: ListKind, places: &FxHashSet<usize>) {
    let is_removed = |place| places.contains(&place);
    match kind {
        ListKind::Operands => operands::remove(module, op, is_removed),
        ListKind::Regions => {
            module[op].regions = without(module[op].regions.clone(), places).into()
        }
        ListKind::IndexingMaps => operands::remove_items(module, op, "indexing_maps", is_removed),
        ListKind::Inputs | ListKind::Outputs => {
            let Some(mut signature) = Signature::of(module, op) else { return };
            let (types, attributes) = match kind {
                ListKind::Inputs => (&mut signature.inputs, "arg_attrs"),
                _ => (&mut signature.results, "res_attrs"),
            };
            *types = without(std::mem::take(types), places);
            signature.store(module, op);
            operands::remove_items(module, op, attributes, is_removed);
        }
    }
}

/// Each function with its type and its calls.
fn functions<'a>(module: &Module<'a>) -> Vec<(OpId, Signature<'a>, Vec<OpId>)> {
    let users = users_by_symbol(module);
    let describe = |op: OpId| {
        let signature = Signature::of(module, op)?;
        let users = module[op].symbol().and_then(|name| users.get(name)).into_iter().flatten();
        let calls = users.copied().filter(|&user| module[user].attr("callee").is_some());
        Some((op, signature, calls.collect()))
    };
    module.live_ops().into_iter().filter_map(describe).collect()
}

fn input_slots(module: &Module) -> Vec<Slot> {
    let mut slots = Vec::new();
    for (function, signature, calls) in functions(module) {
        let arguments = entry_block(module, function).map_or(&[][..], |b| &module[b].arguments);
        for place in 0..signature.inputs.len() {
            let values = arguments.get(place).into_iter().copied().collect();
            let mut slot = Slot { values, items: vec![(function, ListKind::Inputs, place)] };
            calls.iter().for_each(|&call| slot.operand(call, place));
            slots.push(slot);
        }
    }
    slots
}

pub fn unused_inputs(source: Source) -> Plan {
    let (mut slots, uses) = (input_slots(source.module), source.module.uses());
    slots.retain(|slot| slot.values.iter().all(|&value| uses.of(value).is_empty()));
    source.chunks(slots, drop_slots)
}

pub fn inputs(source: Source) -> Plan {
    source.chunks(input_slots(source.module), drop_slots)
}

pub fn function_results(source: Source) -> Plan {
    let module = source.module;
    let mut slots = Vec::new();
    for (function, signature, calls) in functions(module) {
        let returns = exits(module, function);
        for place in 0..signature.results.len() {
            let values = calls.iter().filter_map(|&call| module[call].results.get(place).copied());
            let items = vec![(function, ListKind::Outputs, place)];
            let mut slot = Slot { values: values.collect(), items };
            returns.iter().for_each(|&exit| slot.operand(exit, place));
            slots.push(slot);
        }
    }
    source.chunks(slots, drop_slots)
}

pub fn block_arguments(source: Source) -> Plan {
    let module = source.module;
    let mut entries = FxHashMap::<_, Vec<_>>::default();
    for op in branches(module) {
        let Some(mut first) = first_forwarded(module, op) else { continue };
        for &target in &module[op].successors {
            entries.entry(target).or_default().push((op, first));
            first += module[target].arguments.len();
        }
    }
    let mut slots = Vec::new();
    for block in inner_blocks(module) {
        for (place, &argument) in module[block].arguments.iter().enumerate() {
            let mut slot = Slot { values: vec![argument], items: Vec::new() };
            for &(branch, first) in entries.get(&block).into_iter().flatten() {
                slot.operand(branch, first + place);
            }
            slots.push(slot);
        }
    }
    source.chunks(slots, drop_slots)
}

/// Drops values that enter or leave the regions of an op that is no function.
pub fn carried(source: Source) -> Plan {
    let module = source.module;
    let slots = holders(module).filter(|&op| !is_function(module, op)).flat_map(|op| {
        let slots = match module[op].name {
            "scf.while" => while_slots(module, op),
            "scf.parallel" => parallel_slots(module, op),
            "linalg.generic" => linalg_slots(module, op),
            _ => Some(result_slots(module, op)),
        };
        slots.unwrap_or_default()
    });
    source.chunks(slots.collect(), drop_slots)
}

/// Each result with what yields it. If the op's last operands and its body's last arguments have
/// the types of the results, it is taken for a loop that carries them.
fn result_slots(module: &Module, op: OpId) -> Vec<Slot> {
    let results = &module[op].results;
    let arguments = entry_block(module, op).map_or(&[][..], |block| &module[block].arguments);
    let ends_alike = |values| pair_from_end(module, results, values).len() == results.len();
    let is_loop = ends_alike(arguments) && ends_alike(&module[op].operands);
    let yields = exits(module, op);
    let slot = |(later, &result): (usize, &ValueId)| {
        let mut slot = Slot { values: vec![result], items: Vec::new() };
        yields.iter().for_each(|&exit| slot.operand_from_end(module, exit, later));
        if is_loop {
            slot.operand_from_end(module, op, later);
            slot.values.push(arguments[arguments.len() - 1 - later]);
        }
        slot
    };
    results.iter().rev().enumerate().map(slot).rev().collect()
}

/// One list of values enters the first region, and another leaves it after the condition.
fn while_slots(module: &Module, op: OpId) -> Option<Vec<Slot>> {
    let (before, after) = module.blocks_of(op).collect_tuple()?;
    let (condition, again) = exits(module, op).into_iter().collect_tuple()?;
    let entering = module[before].arguments.iter().enumerate().map(|(place, &argument)| Slot {
        values: vec![argument],
        items: vec![(op, ListKind::Operands, place), (again, ListKind::Operands, place)],
    });
    let leaving = module[after].arguments.iter().zip(&module[op].results).enumerate();
    let leaving = leaving.map(|(place, (&argument, &result))| Slot {
        values: vec![argument, result],
        items: vec![(condition, ListKind::Operands, place + 1)],
    });
    Some(entering.chain(leaving).collect())
}

/// The operands are the lower bounds, upper bounds and steps, then the reductions' first values.
fn parallel_slots(module: &Module, op: OpId) -> Option<Vec<Slot>> {
    let counters = &module[entry_block(module, op)?].arguments;
    let (rank, reduce) = (counters.len(), *exits(module, op).first()?);
    let dimensions = counters.iter().enumerate().skip(1).map(|(place, &counter)| Slot {
        values: vec![counter],
        items: (0..3).map(|group| (op, ListKind::Operands, group * rank + place)).collect(),
    });
    let reductions = module[op].results.iter().enumerate().map(|(place, &result)| Slot {
        values: vec![result],
        items: vec![
            (op, ListKind::Operands, 3 * rank + place),
            (reduce, ListKind::Operands, place),
            (reduce, ListKind::Regions, place),
        ],
    });
    Some(dimensions.chain(reductions).collect())
}

/// Each operand has an argument and a map. The last ones, the outputs, are also yielded.
fn linalg_slots(module: &Module, op: OpId) -> Option<Vec<Slot>> {
    let arguments = &module[entry_block(module, op)?].arguments;
    let exit = *exits(module, op).first()?;
    let slot = |(place, &argument): (usize, &ValueId)| {
        let later = arguments.len() - 1 - place;
        let mut slot =
            Slot { values: vec![argument], items: vec![(op, ListKind::IndexingMaps, place)] };
        slot.operand(op, place);
        slot.operand_from_end(module, exit, later);
        slot.values.extend(module[op].results.iter().nth_back(later));
        slot
    };
    Some(arguments.iter().enumerate().map(slot).collect())
}

/// Drops a single operand, unused result or region argument, which suits ops that take any number.
pub fn lone(source: Source) -> Plan {
    // These dialects tie the counts to types or to other ops, so each try would be in vain.
    const FIXED: [&str; 8] = ["affine", "arith", "cf", "func", "index", "linalg", "math", "scf"];
    let (module, uses) = (source.module, source.module.uses());
    let mut slots = Vec::new();
    for (op, _) in visible_ops(module) {
        if FIXED.contains(&module[op].dialect()) || is_function(module, op) {
            continue;
        }
        let operands = (0..module[op].operands.len()).map(|place| (op, ListKind::Operands, place));
        slots.extend(operands.map(|item| Slot { values: Vec::new(), items: vec![item] }));
        let entries = module[op].regions.iter().filter_map(|&region| module[region].blocks.first());
        let values = module[op].results.iter().chain(entries.flat_map(|&b| &module[b].arguments));
        let unused = values.filter(|&&value| uses.of(value).is_empty());
        slots.extend(unused.map(|&value| Slot { values: vec![value], items: Vec::new() }));
    }
    source.chunks(slots, drop_slots)
}
