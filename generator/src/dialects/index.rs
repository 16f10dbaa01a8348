//! The index dialect. It shares arith's guards.

use super::arith;
use crate::builder::Builder;
use crate::table::Family::Index;
use crate::table::{Row, row};

pub(crate) const ROWS: &[Row] = &[
    row(Index, 8, binary).defined(),
    row(Index, 2, comparison).defined(),
    row(Index, 2, cast).defined(),
    row(Index, 2, constant).defined(),
    row(Index, 1, |b| Some(_ = b.make("index.sizeof", &[], "index", &[]))),
];

fn binary(b: &mut Builder) -> Option<()> {
    const TOTAL: &[&str] =
        &["add", "sub", "mul", "and", "or", "xor", "maxs", "maxu", "mins", "minu"];
    const DIVISIONS: &[&str] =
        &["divs", "divu", "rems", "remu", "ceildivs", "ceildivu", "floordivs"];
    let left = b.value("index");
    let (name, right) = match b.below(6) {
        0..3 => (b.pick(TOTAL), b.value("index")),
        3 => (b.pick(&["shl", "shrs", "shru"]), arith::shift_amount(b, left)?),
        _ => (b.pick(DIVISIONS), arith::divisor(b, left)?),
    };
    b.binary(text!(b, "index.{name}"), left, right);
    Some(())
}

/// The integer predicates, in the order of arith's and llvm's numbers for them.
const PREDICATES: &[&str] = &["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];

fn comparison(b: &mut Builder) -> Option<()> {
    let operands = b.values(&["index"; 2]);
    let predicate = text!(b, "#index<cmp_predicate {}>", b.pick(PREDICATES));
    b.make("index.cmp", &operands, "i1", &[("pred", predicate)]);
    Some(())
}

fn cast(b: &mut Builder) -> Option<()> {
    let integer = Some(b.integer_type()).filter(|&ty| ty != "index").unwrap_or("i64");
    let mut pair = [integer, "index"];
    b.shuffle(&mut pair);
    let source = b.value(pair[0]);
    b.make(b.pick(&["index.casts", "index.castu"]), &[source], pair[1], &[]);
    Some(())
}

fn constant(b: &mut Builder) -> Option<()> {
    let (name, ty) =
        if b.one_in(4) { ("index.bool.constant", "i1") } else { ("index.constant", "index") };
    b.make(name, &[], ty, &[("value", b.literal(ty)?)]);
    Some(())
}
