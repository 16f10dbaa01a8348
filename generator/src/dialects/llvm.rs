//! The LLVM dialect: arithmetic, stack slots, aggregates, globals and calls. Its branches are in
//! [`crate::cfg`].

use ir::{Module, ValueId, text};
use itertools::Itertools;

use crate::builder::Builder;
use crate::functions::Host;
use crate::table::Family::Llvm;
use crate::table::{Row, row};
use crate::types::{COMMON, integer_width};

pub(crate) const ROWS: &[Row] = &[
    row(Llvm, 5, arithmetic),
    row(Llvm, 2, comparison),
    row(Llvm, 1, select),
    row(Llvm, 2, cast),
    row(Llvm, 2, constant),
    row(Llvm, 2, |b| Some(_ = alloca(b))),
    row(Llvm, 4, load),
    row(Llvm, 4, store),
    row(Llvm, 3, element_pointer),
    row(Llvm, 2, memory_intrinsic),
    row(Llvm, 2, aggregate),
    row(Llvm, 1, vector_element),
    row(Llvm, 1, global),
    row(Llvm, 4, call),
];

const POINTER: &str = "!llvm.ptr";
/// Aggregates, each with the types of its first two members.
const AGGREGATES: &[(&str, [&str; 2])] = &[
    ("!llvm.struct<(i32, f32)>", ["i32", "f32"]),
    ("!llvm.array<4 x i32>", ["i32", "i32"]),
    ("!llvm.struct<packed (i8, i64)>", ["i8", "i64"]),
    ("!llvm.struct<(ptr, array<4 x i32>)>", [POINTER, "!llvm.array<4 x i32>"]),
    ("!llvm.array<2 x struct<(i32, f32)>>", ["!llvm.struct<(i32, f32)>"; 2]),
];

fn is_integer(ty: &str) -> bool {
    ty != "index" && integer_width(ty) > Some(0)
}

fn is_float(ty: &str) -> bool {
    matches!(ty, "f16" | "bf16" | "f32" | "f64")
}

/// Whether `llvm.mlir.constant` makes scalars of this type.
pub(crate) fn is_numeric(ty: &str) -> bool {
    is_integer(ty) || is_float(ty)
}

/// Whether LLVM's ops take this type.
pub(crate) fn is_type(ty: &str) -> bool {
    is_numeric(ty) || ty == POINTER || AGGREGATES.iter().any(|&(aggregate, _)| aggregate == ty)
}

pub(crate) fn function_type<'a>(
    b: &Builder<'_, 'a>,
    inputs: &[&str],
    result: Option<&str>,
) -> &'a str {
    text!(b, "!llvm.func<{} ({})>", result.unwrap_or("void"), inputs.iter().format(", "))
}

/// The argument and result types in `!llvm.func<...>`. `None` if it is variadic.
pub(crate) fn parse_function_type<'a>(
    module: &Module<'a>,
    ty: &'a str,
) -> Option<(Vec<&'a str>, Vec<&'a str>)> {
    let (result, inputs) = text::split_once(text::inside(ty, "!llvm.func<")?, b' ')?;
    // Inside an LLVM type, the others of the dialect may go without their prefix.
    let spell_out =
        |ty: &'a str| match ["ptr", "struct", "array", "token"].iter().any(|x| ty.starts_with(x)) {
            true => module.text(format_args!("!llvm.{ty}")),
            false => ty,
        };
    let inputs = text::split_list(text::inside(inputs, "(")?).map(spell_out).collect_vec();
    let results = Some(result).filter(|&ty| ty != "void").map(spell_out).into_iter().collect();
    (!inputs.contains(&"...")).then_some((inputs, results))
}

pub(crate) fn fresh<'a>(b: &mut Builder<'_, 'a>, ty: &'a str) -> Option<ValueId> {
    if ty == POINTER && !b.one_in(6) {
        return Some(alloca(b));
    }
    Some(b.make(b.pick(&["llvm.mlir.undef", "llvm.mlir.poison", "llvm.mlir.zero"]), &[], ty, &[]))
}

fn stored_type(b: &Builder) -> &'static str {
    match b.below(8) {
        0..4 => b.pick(COMMON),
        4 => b.pick(&[
            POINTER,
            "i8",
            "vector<4xi8>",
            "f64",
            "!llvm.struct<()>",
            "!llvm.array<0 x i32>",
        ]),
        _ => b.pick(AGGREGATES).0,
    }
}

fn operand<'a>(b: &mut Builder<'_, 'a>, accept: fn(&str) -> bool, otherwise: &'a str) -> ValueId {
    b.find(accept).unwrap_or_else(|| b.value(otherwise))
}

fn number<'a>(b: &mut Builder<'_, 'a>, ty: &'a str, number: i64) -> ValueId {
    b.make("llvm.mlir.constant", &[], ty, &[("value", text!(b, "{number} : {ty}"))])
}

fn constant(b: &mut Builder) -> Option<()> {
    let ty = b.pick(COMMON);
    b.make("llvm.mlir.constant", &[], ty, &[("value", b.literal(ty)?)]);
    Some(())
}

fn arithmetic(b: &mut Builder) -> Option<()> {
    const INTEGER: &[&str] = &[
        "add",
        "sub",
        "mul",
        "sdiv",
        "udiv",
        "srem",
        "urem",
        "and",
        "or",
        "xor",
        "shl",
        "lshr",
        "ashr",
        "intr.smax",
        "intr.umax",
        "intr.smin",
        "intr.umin",
    ];
    const FLOAT: &[&str] = &["fadd", "fsub", "fmul", "fdiv", "frem", "intr.maxnum", "intr.pow"];
    let left = operand(b, is_numeric, b.pick(COMMON));
    let right = b.value(b.ty(left));
    let name = b.pick(if is_float(b.ty(left)) { FLOAT } else { INTEGER });
    b.binary(text!(b, "llvm.{name}"), left, right);
    Some(())
}

fn comparison(b: &mut Builder) -> Option<()> {
    let left = operand(b, |ty| is_numeric(ty) || ty == POINTER, "i32");
    let operands = [left, b.value(b.ty(left))];
    let (name, predicates) =
        if is_float(b.ty(left)) { ("llvm.fcmp", 16) } else { ("llvm.icmp", 10) };
    b.make(name, &operands, "i1", &[("predicate", text!(b, "{} : i64", b.below(predicates)))]);
    Some(())
}

fn select(b: &mut Builder) -> Option<()> {
    let first = operand(b, is_type, "i32");
    let operands = [b.value("i1"), first, b.value(b.ty(first))];
    b.make("llvm.select", &operands, b.ty(first), &[]);
    Some(())
}

fn cast(b: &mut Builder) -> Option<()> {
    let (name, from, to) = b.pick(&[
        ("llvm.sext", "i32", "i64"),
        ("llvm.zext", "i1", "i32"),
        ("llvm.trunc", "i64", "i32"),
        ("llvm.sitofp", "i32", "f32"),
        ("llvm.fptoui", "f32", "i64"),
        ("llvm.fpext", "f32", "f64"),
        ("llvm.bitcast", "f32", "i32"),
        ("llvm.bitcast", POINTER, POINTER),
        ("llvm.ptrtoint", POINTER, "i64"),
        ("llvm.inttoptr", "i64", POINTER),
        ("llvm.addrspacecast", POINTER, "!llvm.ptr<1>"),
        ("llvm.freeze", "i32", "i32"),
    ]);
    let source = b.value(from);
    b.make(name, &[source], to, &[]);
    Some(())
}

fn alloca(b: &mut Builder) -> ValueId {
    let count = if b.one_in(6) { b.value("i32") } else { number(b, "i32", 1) };
    let attrs = [("elem_type", stored_type(b)), ("alignment", b.maybe(4, "8 : i64"))];
    b.make("llvm.alloca", &[count], POINTER, &attrs)
}

/// A pointer, and mostly the type that it was made for.
fn pointer<'a>(b: &mut Builder<'_, 'a>) -> (ValueId, &'a str) {
    let pointer = b.value(POINTER);
    let made_for = b.module.defining_op(pointer).and_then(|op| b.module[op].attr("elem_type"));
    (pointer, made_for.filter(|_| !b.one_in(4)).unwrap_or_else(|| stored_type(b)))
}

fn load(b: &mut Builder) -> Option<()> {
    let (pointer, ty) = pointer(b);
    b.make("llvm.load", &[pointer], ty, &[("volatile_", b.maybe(12, "unit"))]);
    Some(())
}

fn store(b: &mut Builder) -> Option<()> {
    let (pointer, ty) = pointer(b);
    let stored = b.value(ty);
    b.emit("llvm.store", &[stored, pointer], &[], &[("volatile_", b.maybe(12, "unit"))]);
    Some(())
}

fn element_pointer(b: &mut Builder) -> Option<()> {
    let (base, ty) = pointer(b);
    let (mut operands, mut indices) = (vec![base], vec![b.pick(&[0, 0, 0, 1, -1, 4])]);
    if b.one_in(4) {
        operands.push(b.value("i32"));
        indices[0] = i32::MIN;
    }
    if AGGREGATES.iter().any(|&(aggregate, _)| aggregate == ty) && !b.one_in(4) {
        indices.push(b.below(2) as i32);
    }
    let attrs = [("elem_type", ty), ("rawConstantIndices", b.array("i32", indices))];
    b.make("llvm.getelementptr", &operands, POINTER, &attrs);
    Some(())
}

fn memory_intrinsic(b: &mut Builder) -> Option<()> {
    let target = b.value(POINTER);
    if b.one_in(4) {
        let name = b.pick(&["llvm.intr.lifetime.start", "llvm.intr.lifetime.end"]);
        b.emit(name, &[target], &[], &[("size", if b.version < 22 { "4 : i64" } else { "" })]);
        return Some(());
    }
    let (name, source) = b.pick(&[
        ("llvm.intr.memcpy", POINTER),
        ("llvm.intr.memmove", POINTER),
        ("llvm.intr.memset", "i8"),
    ]);
    let length =
        if b.one_in(4) { b.value("i32") } else { number(b, "i32", b.pick(&[4, 8, 16, 0, 1, 9])) };
    let operands = [target, b.value(source), length];
    b.emit(name, &operands, &[], &[("isVolatile", if b.one_in(8) { "true" } else { "false" })]);
    Some(())
}

fn aggregate(b: &mut Builder) -> Option<()> {
    let ((ty, members), place) = (b.pick(AGGREGATES), b.below(2));
    let (whole, position) = (b.value(ty), [("position", b.array("i64", [place]))]);
    if b.one_in(2) {
        b.make("llvm.extractvalue", &[whole], members[place], &position);
    } else {
        let member = b.value(members[place]);
        b.make("llvm.insertvalue", &[whole, member], ty, &position);
    }
    Some(())
}

fn vector_element(b: &mut Builder) -> Option<()> {
    let (ty, element) = b.pick(&[("vector<4xf32>", "f32"), ("vector<2xi32>", "i32")]);
    let vector = b.value(ty);
    if b.one_in(2) {
        let place = b.value("i32");
        b.make("llvm.extractelement", &[vector, place], element, &[]);
    } else {
        let operands = [vector, b.value(element), b.value("i32")];
        b.make("llvm.insertelement", &operands, ty, &[]);
    }
    Some(())
}

fn global(b: &mut Builder) -> Option<()> {
    let ty = b.pick(COMMON);
    let attrs = [
        ("sym_name", b.new_symbol("g")),
        ("global_type", ty),
        ("linkage", b.pick(&["#llvm.linkage<internal>", "#llvm.linkage<external>"])),
        ("value", b.literal(ty)?),
        ("constant", b.maybe(3, "unit")),
    ];
    let global = b.at_top_level(|b| b.emit("llvm.mlir.global", &[], &[], &attrs))?;
    b.module.add_region(global);
    b.make("llvm.mlir.addressof", &[], POINTER, &[("global_name", b.reference(global)?)]);
    Some(())
}

fn call(b: &mut Builder) -> Option<()> {
    let callee = b.callee("llvm.func", Host::Llvm)?;
    let (mut operands, results, mut name) = b.prepare_call(callee)?;
    if b.one_in(6) {
        operands.insert(0, b.make("llvm.mlir.addressof", &[], POINTER, &[("global_name", name)]));
        name = "";
    }
    if b.version < 20 {
        b.emit("llvm.call", &operands, &results, &[("callee", name)]);
    } else {
        let attrs = [("callee", name), ("op_bundle_sizes", "array<i32>")];
        b.emit_grouped("llvm.call", &[&operands, &[]], &results, &attrs);
    }
    Some(())
}
