//! Mutations that move ops into regions and blocks, and from one program to another.

use ir::{List, Mapping, Module, OpId, text, traits};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{current, is_loose};
use crate::builder::Builder;
use crate::cfg::{self, Branches};
use crate::dialects::{affine, affine_expr, scf};

/// The longest alias that is written out in a spliced op. Longer ones are big constants.
const MAX_ALIAS: usize = 4096;

/// Whether the op and all in it mean the same under another parent.
fn is_movable(module: &Module, op: OpId) -> bool {
    let is_bound = |op: OpId| {
        matches!(module[op].name, "linalg.index" | "spirv.Return" | "spirv.ReturnValue")
            || matches!(module[op].dialect(), "transform" | "pdl" | "irdl" | "acc" | "omp")
    };
    is_loose(module, op) && !module.walk(op).into_iter().any(is_bound)
}

/// Moves a few ops into a new conditional, loop or plain region, which yields their results.
pub(super) fn wrap(b: &mut Builder) -> Option<()> {
    let next = b.module[b.site.block].ops[b.site.index..].iter().copied().take(1 + b.few(4));
    let moved: List<_> = next.take_while(|&op| is_movable(b.module, op)).collect();
    let results: List<_> = moved.iter().flat_map(|&op| b.module[op].results.clone()).collect();
    let types = b.module.types_of(&results);
    // An index that is yielded is no longer an affine symbol or dimension.
    let feeds_affine = || {
        b.module
            .walk(b.module.owner(b.site.block))
            .iter()
            .any(|&op| b.module[op].dialect() == "affine")
    };
    let frees_buffer = b.well_defined && types.iter().any(|ty| ty.starts_with("memref"));
    if moved.is_empty()
        || b.frame.in_spirv_module
        || frees_buffer
        || types.contains(&"index") && feeds_affine()
    {
        return None;
    }
    let (wrapper, end, arguments) = open_wrapper(b, &types);
    b.region(wrapper, &arguments, |b, _| {
        for &op in &moved {
            b.module.detach(op);
            b.place(op);
        }
        b.emit(end, &results, &[], &[]);
    });
    if b.module[wrapper].name == "scf.if" {
        b.body(wrapper, &[], end, &types);
    }
    let outer: FxHashMap<_, _> =
        results.into_iter().zip(b.module[wrapper].results.clone()).collect();
    let inside: FxHashSet<_> = b.module.walk(wrapper).into_iter().collect();
    for op in b.module.live_ops().into_iter().filter(|op| !inside.contains(op)) {
        for operand in &mut b.module[op].operands {
            *operand = *outer.get(operand).unwrap_or(operand);
        }
    }
    Some(())
}

/// Adds an op without its regions. Gives its terminator and its body's argument types too.
fn open_wrapper<'a>(b: &mut Builder<'_, 'a>, results: &[&'a str]) -> (OpId, &'a str, Vec<&'a str>) {
    let loop_arguments = [&["index"][..], results].concat();
    match if b.well_defined { 0 } else { b.below(8) } {
        0 => (b.emit("scf.execute_region", &[], results, &[]), "scf.yield", vec![]),
        1 => {
            (b.emit("memref.alloca_scope", &[], results, &[]), "memref.alloca_scope.return", vec![])
        }
        2..4 => {
            let condition = b.condition();
            (b.emit("scf.if", &[condition], results, &[]), "scf.yield", vec![])
        }
        4..6 => {
            let inits = b.values(results);
            (scf::open_for(b, "index", &inits).0, "scf.yield", loop_arguments)
        }
        _ => {
            let inits = b.values(results);
            (affine::open_for(b, &inits).0, "affine.yield", loop_arguments)
        }
    }
}

/// Moves the rest of a function's block to a new one, with a detour or a loop on the way.
pub(super) fn split_block(b: &mut Builder) -> Option<()> {
    let (block, region) = (b.site.block, b.module[b.site.block].parent);
    current(b).filter(|_| traits::is_function(b.module[b.module.owner(block)].name))?;
    let (detour, rest) = (b.module.add_block(region, &[]), b.module.add_block(region, &[]));
    for op in b.module[block].ops.split_off(b.site.index) {
        b.module.append(rest, op);
    }
    // Without the second edge the detour is unreachable.
    cfg::branch(b, Branches::draw(b), &[rest, detour][..2 - b.few(2)]);
    b.inside(detour, |b| {
        b.fill(b.below(2));
        cfg::branch(b, Branches::draw(b), &[rest, detour][..1 + b.below(2)]);
    });
    Some(())
}

/// Copies an op of the donor, or else of the module itself, and feeds it visible values.
pub(super) fn splice<'a>(b: &mut Builder<'_, 'a>, donor: Option<&Module<'a>>) -> Option<()> {
    let source = self_contained(donor.unwrap_or(b.module));
    let candidates = source
        .live_ops()
        .into_iter()
        .filter(|&op| !source[op].name.ends_with("onstant") && is_loose(&source, op));
    let op =
        b.choose(candidates).filter(|&op| is_movable(&source, op) && can_leave(&source, op))?;
    let needs_function =
        source[op].dialect() == "spirv" && b.frame.host == crate::functions::Host::Nothing;
    if needs_function || b.frame.in_spirv_module && source[op].dialect() != "spirv" {
        return None;
    }
    let has_affine = source.walk(op).iter().any(|&op| source[op].dialect() == "affine");
    let mut mapping = Mapping::default();
    for value in source.free_values(op) {
        let stand_in = match (source[value].ty, source.defining_op(value)) {
            // Verifiers look at constant operands, so those come along.
            (_, Some(constant))
                if source[constant].name == "arith.constant" && can_leave(&source, constant) =>
            {
                let copy = import(b, &source, constant, &mut mapping);
                b.module[copy].results[0]
            }
            ("index", _) if has_affine => affine_expr::symbol(b),
            (ty, _) => b.value(ty),
        };
        mapping.values.insert(value, stand_in);
    }
    import(b, &source, op, &mut mapping);
    Some(())
}

/// Copies a whole function under a new name, for later calls to find.
pub(super) fn splice_function<'a>(
    b: &mut Builder<'_, 'a>,
    donor: Option<&Module<'a>>,
) -> Option<()> {
    let source = self_contained(donor?);
    let top = source.blocks_of(source.root).flat_map(|block| source[block].ops.iter().copied());
    let functions =
        top.filter(|&op| matches!(source[op].name, "func.func" | "llvm.func" | "spirv.func"));
    let function =
        b.choose(functions).filter(|&op| can_leave(&source, op) && !b.frame.in_spirv_module)?;
    let name = b.new_symbol("f");
    let copy = b.at_top_level(|b| import(b, &source, function, &mut Mapping::default()))?;
    b.module[copy].set_attr("sym_name", name);
    Some(())
}

fn self_contained<'a>(donor: &Module<'a>) -> Module<'a> {
    let mut source = donor.clone();
    source.inline_aliases(MAX_ALIAS);
    source
}

/// Whether the op names no symbol, resource or alias, which another module would lack.
fn can_leave(source: &Module, op: OpId) -> bool {
    let refers_outside = |value: &str| {
        let is_alias = |word: &str| source.aliases.iter().any(|alias| alias.name == word);
        value.contains("dense_resource")
            || text::sigil_words(value, b"@#!")
                .any(|word| value[word.clone()].starts_with('@') || is_alias(&value[word]))
    };
    source.walk(op).into_iter().all(|op| {
        let attrs =
            source[op].properties.iter().chain(&source[op].attributes).map(|attr| attr.value);
        let types =
            source[op].operands.iter().chain(&source[op].results).map(|&value| source[value].ty);
        !attrs.chain(types).any(refers_outside)
    })
}

/// Puts a copy at the site. Locations may be aliases, and are dropped.
fn import<'a>(
    b: &mut Builder<'_, 'a>,
    source: &Module<'a>,
    op: OpId,
    mapping: &mut Mapping,
) -> OpId {
    let copy = b.module.import(source, op, mapping);
    for op in b.module.walk(copy) {
        b.module[op].location = None;
    }
    b.place(copy);
    copy
}
