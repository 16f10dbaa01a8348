//! A summary of each op of a module, from which to tell what a pass did.
//!
//! Operands and successors are only compared by address, so it is safe to take before the
//! use-def check. The quarantine keeps addresses unique for the length of a case.

use std::hash::{Hash, Hasher};

use ir::check::View;
use rustc_hash::FxHasher;

use super::capi::Handle;
use super::context::Module;
use super::live::Live;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Entry {
    pub op: Handle,
    /// Of all that the op says and where it stands, but not of the ops inside it.
    pub digest: u64,
    pub name: Handle,
    pub parent_name: Handle,
    /// The type of its first result, or 0.
    pub ty: Handle,
}

/// Fills `entries` with the module's ops, in post-order.
pub fn take(module: &Module, entries: &mut Vec<Entry>) {
    let live = Live::of(module);
    entries.clear();
    add(&live, module.root, 0, live.identifier(module.root), entries);
}

fn add(live: &Live, op: Handle, block: Handle, parent_name: Handle, entries: &mut Vec<Entry>) {
    let (name, mut ty, mut hasher) = (live.identifier(op), 0, FxHasher::default());
    (block, live.hash_of_attributes(op)).hash(&mut hasher);
    live.operands(op).chain(live.successors(op)).for_each(|used| used.hash(&mut hasher));
    for result_type in live.results(op).map(|result| live.type_of(result)) {
        result_type.hash(&mut hasher);
        ty = if ty == 0 { result_type } else { ty };
    }
    for region in live.regions(op) {
        for block in live.blocks(region) {
            (region, block).hash(&mut hasher);
            live.arguments(block).for_each(|value| (value, live.type_of(value)).hash(&mut hasher));
            live.ops(block).for_each(|child| add(live, child, block, name, entries));
        }
    }
    entries.push(Entry { op, digest: hasher.finish(), name, parent_name, ty });
}
