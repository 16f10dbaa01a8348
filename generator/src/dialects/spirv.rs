//! The ops in SPIR-V functions: arithmetic, variables, composites and structured control flow.
//!
//! They use only SPIR-V's own types, so that in a `spirv.module` every operand can be made by a
//! SPIR-V op too.

use ir::{BlockId, OpId, ValueId};

use crate::builder::Builder;
use crate::cfg::{self, Branches};
use crate::functions::Host;
use crate::table::Family::Spirv;
use crate::table::{Row, row};
use crate::types::element_of;

pub(crate) const ROWS: &[Row] = &[
    row(Spirv, 8, binary).when(in_function),
    row(Spirv, 3, unary).when(in_function),
    row(Spirv, 3, comparison).when(in_function),
    row(Spirv, 1, select).when(in_function),
    row(Spirv, 2, cast).when(in_function),
    row(Spirv, 1, extended).when(in_function),
    row(Spirv, 1, bit_field).when(in_function),
    row(Spirv, 3, composite).when(in_function),
    row(Spirv, 4, variable_access).when(in_function),
    row(Spirv, 2, call).when(in_function),
    row(Spirv, 4, selection).when(|b| in_function(b) && b.can_nest()),
    row(Spirv, 3, structured_loop).when(|b| in_function(b) && b.can_nest()),
];

const SCALARS: &[&str] = &["i32", "f32", "i1", "i32", "i64", "i8", "i16", "f16", "f64"];
const VECTORS: &[&str] = &["vector<2xi32>", "vector<3xf32>", "vector<4xi32>", "vector<2xi1>"];
/// Composites, each with the types of its members.
pub(crate) const COMPOSITES: &[(&str, &[&str])] = &[
    ("vector<2xi32>", &["i32"; 2]),
    ("vector<3xf32>", &["f32"; 3]),
    ("!spirv.array<2 x i32>", &["i32"; 2]),
    ("!spirv.struct<(i32, f32)>", &["i32", "f32"]),
    ("!spirv.struct<(f32, !spirv.array<2 x i32>)>", &["f32", "!spirv.array<2 x i32>"]),
];

fn in_function(b: &Builder) -> bool {
    b.frame.host != Host::Nothing
}

/// Whether it is one of SPIR-V's scalars or vectors.
pub(crate) fn is_numeric(ty: &str) -> bool {
    SCALARS.contains(&ty) || VECTORS.contains(&ty)
}

pub(crate) fn is_type(ty: &str) -> bool {
    let is_vector = || {
        ["vector<2x", "vector<3x", "vector<4x"].iter().any(|start| {
            ir::text::inside(ty, start).is_some_and(|element| SCALARS.contains(&element))
        })
    };
    is_numeric(ty) || ty.starts_with("!spirv.") || is_vector()
}

pub(crate) fn fresh<'a>(b: &mut Builder<'_, 'a>, ty: &'a str) -> Option<ValueId> {
    match is_numeric(ty) && !b.one_in(12) {
        true => b.constant(ty),
        false => Some(b.make("spirv.Undef", &[], ty, &[])),
    }
}

/// Ends a block with a return or the like.
pub(crate) fn leave(b: &mut Builder) {
    if b.one_in(8) {
        // `spirv.Unreachable` must not follow the entry block directly.
        let is_orphan =
            b.module.blocks_of(b.module.owner(b.site.block)).next() != Some(b.site.block);
        match b.version >= 21 && b.one_in(2) {
            true => return b.terminate("spirv.Kill", &[]),
            false if is_orphan => return b.terminate("spirv.Unreachable", &[]),
            false => {}
        }
    }
    let values = if b.frame.host == Host::Spirv { b.returned_values() } else { Default::default() };
    b.emit(if values.is_empty() { "spirv.Return" } else { "spirv.ReturnValue" }, &values, &[], &[]);
}

#[derive(Clone, Copy)]
enum Class {
    Integer,
    Float,
    Bool,
}

fn operand(b: &mut Builder) -> (ValueId, Class) {
    let value = match b.find(is_numeric) {
        Some(value) if !b.one_in(4) => value,
        _ => b.value(b.pick(if b.one_in(4) { VECTORS } else { SCALARS })),
    };
    let class = match element_of(b.ty(value)) {
        "i1" => Class::Bool,
        float if float.starts_with('f') => Class::Float,
        _ => Class::Integer,
    };
    (value, class)
}

/// Adds the op that `names` gives for the class of a first operand.
fn by_class(b: &mut Builder, arity: usize, gives_bool: bool, names: [&[&str]; 3]) -> Option<()> {
    let (first, class) = operand(b);
    let ty = b.ty(first);
    let operands = [&[first][..], &b.values(&[ty; 2][..arity - 1])].concat();
    let result = if gives_bool { b.with_element(ty, "i1") } else { ty };
    b.make(text!(b, "spirv.{}", b.pick(names[class as usize])), &operands, result, &[]);
    Some(())
}

fn binary(b: &mut Builder) -> Option<()> {
    const INTEGER: &[&str] = &[
        "IAdd",
        "ISub",
        "IMul",
        "SDiv",
        "UDiv",
        "SMod",
        "SRem",
        "UMod",
        "BitwiseAnd",
        "BitwiseOr",
        "BitwiseXor",
        "ShiftLeftLogical",
        "ShiftRightLogical",
        "ShiftRightArithmetic",
        "GL.SMax",
        "GL.UMin",
    ];
    const FLOAT: &[&str] = &["FAdd", "FSub", "FMul", "FDiv", "FMod", "FRem", "GL.FMax", "CL.pow"];
    by_class(b, 2, false, [INTEGER, FLOAT, &["LogicalAnd", "LogicalOr"]])
}

fn unary(b: &mut Builder) -> Option<()> {
    const INTEGER: &[&str] = &["SNegate", "Not", "BitCount", "BitReverse", "GL.SAbs"];
    const FLOAT: &[&str] =
        &["FNegate", "GL.FAbs", "GL.Sqrt", "GL.Floor", "GL.InverseSqrt", "CL.tanh"];
    by_class(b, 1, false, [INTEGER, FLOAT, &["LogicalNot"]])
}

fn comparison(b: &mut Builder) -> Option<()> {
    const INTEGER: &[&str] = &[
        "IEqual",
        "INotEqual",
        "SLessThan",
        "SLessThanEqual",
        "SGreaterThan",
        "SGreaterThanEqual",
        "ULessThan",
        "ULessThanEqual",
        "UGreaterThan",
        "UGreaterThanEqual",
    ];
    const FLOAT: &[&str] = &["FOrdEqual", "FOrdLessThan", "FUnordNotEqual", "FUnordGreaterThan"];
    by_class(b, 2, true, [INTEGER, FLOAT, &["LogicalEqual", "LogicalNotEqual"]])
}

fn select(b: &mut Builder) -> Option<()> {
    let (first, _) = operand(b);
    let operands = [b.value("i1"), first, b.value(b.ty(first))];
    b.make("spirv.Select", &operands, b.ty(first), &[]);
    Some(())
}

fn cast(b: &mut Builder) -> Option<()> {
    let (name, from, to) = b.pick(&[
        ("spirv.SConvert", "i32", "i64"),
        ("spirv.UConvert", "i32", "i8"),
        ("spirv.FConvert", "f32", "f16"),
        ("spirv.ConvertSToF", "i32", "f32"),
        ("spirv.ConvertUToF", "i64", "f32"),
        ("spirv.ConvertFToS", "f32", "i32"),
        ("spirv.ConvertFToU", "f32", "i64"),
        ("spirv.Bitcast", "f32", "i32"),
        ("spirv.Bitcast", "vector<2xi32>", "i64"),
    ]);
    let source = b.value(from);
    b.make(name, &[source], to, &[]);
    Some(())
}

fn extended(b: &mut Builder) -> Option<()> {
    let ty = b.pick(&["i32", "i32", "i16", "i64", "vector<2xi32>"]);
    let name = b.pick(&[
        "spirv.IAddCarry",
        "spirv.ISubBorrow",
        "spirv.SMulExtended",
        "spirv.UMulExtended",
    ]);
    let operands = b.values(&[ty; 2]);
    b.make(name, &operands, text!(b, "!spirv.struct<({ty}, {ty})>"), &[]);
    Some(())
}

fn bit_field(b: &mut Builder) -> Option<()> {
    let (ty, place) = (b.pick(&["i32", "i64", "vector<2xi32>"]), b.pick(&["i32", "i8"]));
    let (name, skipped) = b.pick(&[
        ("spirv.BitFieldInsert", 0),
        ("spirv.BitFieldSExtract", 1),
        ("spirv.BitFieldUExtract", 1),
    ]);
    let operands = b.values(&[ty, ty, place, place][skipped..]);
    b.make(name, &operands, ty, &[]);
    Some(())
}

fn composite(b: &mut Builder) -> Option<()> {
    let (ty, members) = b.pick(COMPOSITES);
    let place = b.below(members.len());
    let at = [("indices", text!(b, "[{place} : i32]"))];
    let (name, operands, result, attrs): (_, &[_], _, &[_]) = match b.below(4) {
        0 => ("spirv.CompositeConstruct", members, ty, &[]),
        1 => ("spirv.CompositeInsert", &[members[place], ty], ty, &at),
        2 if ty == "vector<2xi32>" => {
            ("spirv.VectorShuffle", &[ty, ty], ty, &[("components", "[3 : i32, -1 : i32]")])
        }
        _ => ("spirv.CompositeExtract", &[ty], members[place], &at),
    };
    let operands = b.values(operands);
    b.make(name, &operands, result, attrs);
    Some(())
}

/// The type that a pointer type points to, and its storage class.
fn pointee(ty: &str) -> Option<(&str, &str)> {
    ir::text::split_once(ir::text::inside(ty, "!spirv.ptr<")?, b',')
}

pub(crate) fn stored_type(b: &Builder) -> &'static str {
    if b.one_in(3) { b.pick(COMPOSITES).0 } else { b.pick(SCALARS) }
}

fn variable(b: &mut Builder) -> ValueId {
    let ty = stored_type(b);
    let literal = b.literal(ty).filter(|_| b.one_in(2));
    let initial = literal.map(|literal| b.make("spirv.Constant", &[], ty, &[("value", literal)]));
    let attrs = [("storage_class", "#spirv.storage_class<Function>")];
    b.make("spirv.Variable", initial.as_slice(), text!(b, "!spirv.ptr<{ty}, Function>"), &attrs)
}

fn variable_access(b: &mut Builder) -> Option<()> {
    let visible = b.find(|ty| pointee(ty).is_some()).filter(|_| !b.one_in(4));
    let mut pointer = visible.unwrap_or_else(|| variable(b));
    let (mut ty, class) = pointee(b.ty(pointer))?;
    if let Some((_, members)) =
        COMPOSITES.iter().find(|(composite, _)| *composite == ty && b.one_in(2))
    {
        let place = b.below(members.len());
        let index = b.make("spirv.Constant", &[], "i32", &[("value", text!(b, "{place} : i32"))]);
        ty = members[place];
        pointer = b.make(
            "spirv.AccessChain",
            &[pointer, index],
            text!(b, "!spirv.ptr<{ty}, {class}>"),
            &[],
        );
    }
    if b.one_in(2) {
        b.make("spirv.Load", &[pointer], ty, &[]);
    } else {
        let stored = b.value(ty);
        b.emit("spirv.Store", &[pointer, stored], &[], &[]);
    }
    Some(())
}

fn call(b: &mut Builder) -> Option<()> {
    let callee = b.callee("spirv.func", Host::Spirv)?;
    let (operands, results, name) = b.prepare_call(callee)?;
    b.emit("spirv.FunctionCall", &operands, &results, &[("callee", name)]);
    Some(())
}

/// Adds a selection or loop with `N` blocks between its first and its merge block, which `body`
/// gets last. Now and then the region is left empty.
fn construct<'a, const N: usize>(
    b: &mut Builder<'_, 'a>,
    name: &'a str,
    control: (&'a str, &'a str),
    body: impl FnOnce(&mut Builder<'_, 'a>, [BlockId; N], BlockId),
) -> Option<()> {
    let is_empty = b.one_in(10);
    let results =
        if b.version >= 21 && !is_empty && b.one_in(3) { vec![b.pick(SCALARS)] } else { vec![] };
    let op: OpId = b.emit(name, &[], &results, &[control]);
    if is_empty {
        b.module.add_region(op);
        return Some(());
    }
    b.region(op, &[], |b, _| {
        let region = b.module[b.site.block].parent;
        let blocks = [(); N].map(|()| b.module.add_block(region, &[]));
        let merge = b.module.add_block(region, &results);
        body(b, blocks, merge);
        b.inside(merge, |b| {
            b.emit("spirv.mlir.merge", &b.module[merge].arguments.clone(), &[], &[])
        });
    });
    Some(())
}

fn selection(b: &mut Builder) -> Option<()> {
    let control = ("selection_control", "#spirv.selection_control<None>");
    construct(b, "spirv.mlir.selection", control, |b, [yes, no], merge| {
        cfg::branch(b, Branches::Spirv, &[yes, if b.one_in(4) { merge } else { no }]);
        for arm in [yes, no] {
            b.inside(arm, |b| {
                b.fill_body();
                match b.frame.host == Host::Spirv && b.one_in(6) {
                    true => leave(b),
                    false => cfg::branch(b, Branches::Spirv, &[merge]),
                }
            });
        }
    })
}

fn structured_loop(b: &mut Builder) -> Option<()> {
    let control =
        ("loop_control", b.pick(&["#spirv.loop_control<None>", "#spirv.loop_control<Unroll>"]));
    // The entry block may hold nothing but its branch, so the initial value comes first.
    let initial = b.values(&vec![b.pick(SCALARS); b.below(2)]);
    construct(b, "spirv.mlir.loop", control, |b, [header, body, latch], merge| {
        for &value in &initial {
            b.module.add_argument(header, b.module[value].ty);
        }
        let enter = b.emit("spirv.Branch", &initial, &[], &[]);
        b.module[enter].successors.push(header);
        b.inside(header, |b| {
            b.fill(b.below(2));
            cfg::branch(b, Branches::Spirv, &[body, merge]);
            b.inside(body, |b| {
                b.fill_body();
                cfg::branch(b, Branches::Spirv, &[latch, merge][..1 + b.few(2)]);
                b.inside(latch, |b| cfg::branch(b, Branches::Spirv, &[header]));
            });
        });
    })
}
