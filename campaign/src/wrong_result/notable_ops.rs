//! The ops that tell one wrong result of a pass from another, once the program is reduced.
//!
//! A reduced program still has ops that only feed the fault or show it, and they differ from case
//! to case. Naming them would split one bug into many, so where in doubt fewer ops are named.

use ir::{Module, Op};
use itertools::Itertools;

/// Ops that nearly every program needs in order to have a result at all.
const SCAFFOLDING: &str = "module func return call constant Constant yield condition reduce \
                           in_parallel print alloc alloca dealloc global get_global empty poison br";
/// A message names this many ops; a reduced program has fewer.
const MAX_NAMED_OPS: usize = 6;

/// What an op does for a reproducer, the least telling first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    /// It only shows the fault, or was left as it was.
    Bystander,
    Access,
    /// It computes a number from numbers.
    Arithmetic,
    /// Views, reshapes and the like.
    Other,
    Control,
}

fn role(op: &Op, is_rewritten: bool, comparisons_probe: bool) -> Role {
    match op.name.split_once('.').unwrap_or_default() {
        (_, "cmpi" | "cmp") if comparisons_probe => Role::Bystander,
        (_, "load" | "store" | "extract") => Role::Access,
        ("arith" | "index", _) | ("affine", "apply" | "min" | "max") => Role::Arithmetic,
        ("cf" | "scf", _) | ("affine", "for" | "if" | "parallel") => Role::Control,
        _ if is_rewritten => Role::Other,
        _ => Role::Bystander,
    }
}

/// Ops that share their folders and patterns share a name.
fn name(op: &Op, role: Role) -> String {
    match op.name.split_once('.').unwrap_or_default() {
        _ if role == Role::Access => "a memory access".into(),
        ("arith" | "index", shift) if shift.starts_with("sh") => "a shift".into(),
        _ if op.attr("unsignedCmp").is_some() => format!("unsigned {}", op.name),
        _ => op.name.into(),
    }
}

/// `comparisons_probe`: whether the fault is known to be in a range, which a comparison only shows.
pub fn notable_ops(module: &Module, output: &Module, comparisons_probe: bool) -> String {
    let [before, after] = [module, output]
        .map(|module| module.live_ops().into_iter().counts_by(|op| module[op].name));
    let role = |op: &Op| role(op, before.get(op.name) != after.get(op.name), comparisons_probe);
    let is_scaffolding =
        |op: &&Op| SCAFFOLDING.split(' ').any(|word| op.name.rsplit('.').next() == Some(word));
    let ops = module.live_ops().into_iter().map(|op| &module[op]).filter(|op| !is_scaffolding(op));
    let mut ops = ops.map(|op| (op, role(op))).max_set_by_key(|&(_, role)| role);
    if let Some(&(last, Role::Arithmetic)) = ops.last() {
        // Reduction cuts a chain after the op whose result is wrong.
        ops = vec![(last, Role::Arithmetic)];
    }
    let names = ops.into_iter().map(|(op, role)| name(op, role)).sorted_unstable().dedup();
    match names.collect_vec() {
        names if names.is_empty() => "functions".into(),
        names if names.len() > MAX_NAMED_OPS => "a program of many ops".into(),
        names => names.join(", "),
    }
}
