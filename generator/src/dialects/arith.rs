//! arith, with a little of math, and the values of ub and builtin that passes cannot see through.
//!
//! In well-defined mode divisors and shift amounts are guarded, and these rows set no flags.

use std::cmp::Ordering;

use ir::ValueId;
use ir::types::Container;

use crate::builder::Builder;
use crate::constants::draw_integer;
use crate::functions::Host;
use crate::table::Family::{Float, Integer, Opaque};
use crate::table::{Row, row};
use crate::types::{self, element_of, float_width, integer_width, is_float, is_integer};

pub(crate) const ROWS: &[Row] = &[
    row(Integer, 10, integer_binary).defined(),
    row(Integer, 4, division).defined(),
    row(Integer, 3, shift).defined(),
    row(Integer, 3, |b| Some(_ = integer_comparison(b))).defined(),
    row(Integer, 3, select).defined(),
    row(Integer, 4, integer_cast).defined(),
    row(Integer, 1, extended).defined(),
    row(Integer, 1, integer_math),
    row(Float, 8, float_binary).defined(),
    row(Float, 3, float_unary).defined(),
    row(Float, 2, float_comparison).defined(),
    row(Float, 4, float_cast).defined(),
    row(Float, 1, bitcast),
    row(Opaque, 4, |b| Some(_ = b.opaque(b.any_type()))),
    row(Opaque, 4, unrealized_cast),
];

/// The predicate `slt` of `arith.cmpi`.
pub(crate) const SIGNED_LESS: usize = 2;
/// Integer ops for which the order and grouping of operands do not matter.
const ASSOCIATIVE: &[&str] = &[
    "arith.addi",
    "arith.muli",
    "arith.andi",
    "arith.ori",
    "arith.xori",
    "arith.maxsi",
    "arith.minsi",
    "arith.maxui",
    "arith.minui",
];
pub(crate) const DIVISIONS: &[&str] =
    &["divsi", "divui", "remsi", "remui", "ceildivsi", "ceildivui", "floordivsi"];
const FLOAT_REDUCTIONS: &[&str] = &["arith.addf", "arith.mulf", "arith.maximumf", "arith.minimumf"];

/// An op that a reduction over a scalar type might use.
pub(crate) fn reduction_of(b: &Builder, ty: &str) -> &'static str {
    b.pick(if is_float(ty) { FLOAT_REDUCTIONS } else { ASSOCIATIVE })
}

/// The next values of loop-carried ones, often combined with the old so that each iteration counts.
pub(crate) fn accumulate(b: &mut Builder, carried: &[ValueId]) -> ir::List<ValueId> {
    let next = |&old: &ValueId| match (b.ty(old), b.value(b.ty(old))) {
        (ty, new) if types::is_scalar(ty) && b.one_in(2) => b.binary(reduction_of(b, ty), old, new),
        (_, new) => new,
    };
    carried.iter().map(next).collect()
}

impl Builder<'_, '_> {
    /// An `i1`, often from a new comparison.
    pub fn condition(&mut self) -> ValueId {
        if matches!(self.frame.host, Host::Llvm | Host::Spirv) || !self.one_in(2) {
            return self.value("i1");
        }
        let ty = self.integer_type();
        let (left, right) = (self.value(ty), self.value(ty));
        compare(self, self.below(10), left, right)
    }
}

/// A scalar that `accept` takes or, if the swarm says so, a vector or tensor of such.
fn operand<'a>(b: &mut Builder<'_, 'a>, accept: fn(&str) -> bool, scalar: &'a str) -> ValueId {
    let elementwise = b.swarm.elementwise;
    match b.find(|ty| accept(if elementwise { element_of(ty) } else { ty })) {
        Some(value) if !b.one_in(6) => value,
        _ if !elementwise || b.one_in(3) => b.value(scalar),
        _ if b.one_in(2) => b.value(b.vector_type(scalar)),
        _ => b.shaped_value(Container::Tensor, &b.dims(b.rank()), scalar),
    }
}

fn integer_operand(b: &mut Builder) -> ValueId {
    operand(b, is_integer, b.integer_type())
}

fn float_operand(b: &mut Builder) -> ValueId {
    operand(b, is_float, b.swarm.float)
}

/// A second operand. Folders look for constants there.
fn partner(b: &mut Builder, first: ValueId) -> ValueId {
    let ty = b.ty(first);
    b.one_in(3).then(|| b.constant(ty)).flatten().unwrap_or_else(|| b.value(ty))
}

fn overflow_flags<'a>(b: &Builder<'_, 'a>) -> (&'a str, &'a str) {
    let flags = ["#arith.overflow<nsw>", "#arith.overflow<nuw>", "#arith.overflow<nsw, nuw>"];
    ("overflowFlags", b.maybe(5, b.pick(&flags)))
}

fn fast_math<'a>(b: &Builder<'_, 'a>) -> (&'a str, &'a str) {
    let flags =
        ["#arith.fastmath<fast>", "#arith.fastmath<contract>", "#arith.fastmath<nnan,ninf>"];
    ("fastmath", b.maybe(5, b.pick(&flags)))
}

fn integer_binary(b: &mut Builder) -> Option<()> {
    let left = integer_operand(b);
    let mut operands = [left, partner(b, left)];
    if b.one_in(4) {
        operands.reverse();
    }
    if b.one_in(2) {
        let name = b.pick(&["arith.addi", "arith.subi", "arith.muli"]);
        b.make(name, &operands, b.ty(left), &[overflow_flags(b)]);
    } else {
        b.make(b.pick(ASSOCIATIVE), &operands, b.ty(left), &[]);
    }
    Some(())
}

/// A divisor for `dividend`. In well-defined mode it is neither 0 nor -1.
pub(crate) fn divisor(b: &mut Builder, dividend: ValueId) -> Option<ValueId> {
    if !b.well_defined {
        return Some(partner(b, dividend));
    }
    let ty = b.ty(dividend);
    let width = integer_width(ty).filter(|width| (8..=64).contains(width))?;
    if !b.one_in(3) {
        let number = draw_integer(b, width) as i64;
        return Some(b.integer(ty, if matches!(number, 0 | -1) { 3 } else { number }));
    }
    let (name, bound) = b.pick(&[("arith.maxsi", 1), ("arith.minsi", -2)]);
    let (any, bound) = (b.value(ty), b.integer(ty, bound));
    Some(b.binary(name, any, bound))
}

fn division(b: &mut Builder) -> Option<()> {
    let left = integer_operand(b);
    let right = divisor(b, left)?;
    b.binary(text!(b, "arith.{}", b.pick(DIVISIONS)), left, right);
    Some(())
}

/// An amount by which to shift `shifted`. In well-defined mode it is less than the width.
pub(crate) fn shift_amount(b: &mut Builder, shifted: ValueId) -> Option<ValueId> {
    if !b.well_defined {
        return Some(partner(b, shifted));
    }
    let ty = b.ty(shifted);
    let most = i64::from(integer_width(ty)?.checked_sub(1)?);
    let bound = b.integer(ty, b.pick(&[most, b.between(0, most), b.between(0, most.min(4))]));
    if b.one_in(2) {
        return Some(bound);
    }
    let any = b.value(ty);
    Some(b.binary(b.pick(&["arith.minui", "arith.andi"]), any, bound))
}

fn shift(b: &mut Builder) -> Option<()> {
    let left = integer_operand(b);
    let right = shift_amount(b, left)?;
    b.binary(b.pick(&["arith.shli", "arith.shrsi", "arith.shrui"]), left, right);
    Some(())
}

pub(crate) fn compare(b: &mut Builder, predicate: usize, left: ValueId, right: ValueId) -> ValueId {
    let ty = b.with_element(b.ty(left), "i1");
    b.make("arith.cmpi", &[left, right], ty, &[("predicate", text!(b, "{predicate} : i64"))])
}

fn integer_comparison(b: &mut Builder) -> ValueId {
    let left = integer_operand(b);
    let right = partner(b, left);
    compare(b, b.below(10), left, right)
}

fn select(b: &mut Builder) -> Option<()> {
    let ty = b.carried_types(1)[0];
    let condition = match element_of(ty) != ty && b.wild(2) {
        true => b.value(b.with_element(ty, "i1")),
        false => b.condition(),
    };
    let operands = [condition, b.value(ty), b.value(ty)];
    b.make("arith.select", &operands, ty, &[]);
    Some(())
}

/// Adds a cast of `source`, or of its elements, to `element`.
fn cast<'a>(
    b: &mut Builder<'_, 'a>,
    name: &'a str,
    source: ValueId,
    element: &'a str,
) -> Option<()> {
    b.make(name, &[source], b.with_element(b.ty(source), element), &[]);
    Some(())
}

fn integer_cast(b: &mut Builder) -> Option<()> {
    let source = integer_operand(b);
    let to =
        b.pick(&[b.integer_type(), "index", "i64", "i32", "i8", "i16", "i1", b.integer_type()]);
    resize(b, source, to).map(drop)
}

/// Casts integers to another integer type. `None` if it is their own.
pub(crate) fn resize<'a>(b: &mut Builder<'_, 'a>, source: ValueId, to: &'a str) -> Option<ValueId> {
    let from = element_of(b.ty(source));
    let name = match integer_width(from)?.cmp(&integer_width(to)?) {
        _ if from == to || from == "i0" || to == "i0" => return None,
        _ if from == "index" || to == "index" => {
            b.pick(&["arith.index_cast", "arith.index_castui"])
        }
        Ordering::Less => b.pick(&["arith.extsi", "arith.extui"]),
        _ => "arith.trunci",
    };
    Some(b.make(name, &[source], b.with_element(b.ty(source), to), &[]))
}

fn extended(b: &mut Builder) -> Option<()> {
    let left = integer_operand(b);
    let (ty, operands) = (b.ty(left), [left, partner(b, left)]);
    let (name, second) = match b.below(3) {
        // Upstream cannot lower these on indices, so no run could confirm a result.
        _ if b.well_defined && ty == "index" => return None,
        0 => ("arith.addui_extended", b.with_element(ty, "i1")),
        1 => ("arith.mulsi_extended", ty),
        _ => ("arith.mului_extended", ty),
    };
    b.emit(name, &operands, &[ty, second], &[]);
    Some(())
}

fn integer_math(b: &mut Builder) -> Option<()> {
    let source = integer_operand(b);
    match b.pick(&["math.absi", "math.ctlz", "math.cttz", "math.ctpop", "math.ipowi"]) {
        name @ "math.ipowi" => {
            let power = partner(b, source);
            b.binary(name, source, power)
        }
        name => b.make(name, &[source], b.ty(source), &[]),
    };
    Some(())
}

fn float_binary(b: &mut Builder) -> Option<()> {
    let left = float_operand(b);
    let operands = [left, partner(b, left)];
    let name = match b.below(3) {
        // The first two may return either zero, and math's precision is free.
        0 if b.wild(2) => b.pick(&[
            "arith.maxnumf",
            "arith.minnumf",
            "arith.remf",
            "math.powf",
            "math.atan2",
            "math.copysign",
        ]),
        0 => b.pick(&["arith.subf", "arith.divf"]),
        _ => b.pick(FLOAT_REDUCTIONS),
    };
    b.make(name, &operands, b.ty(left), &[fast_math(b)]);
    Some(())
}

fn float_unary(b: &mut Builder) -> Option<()> {
    const MATH: &[&str] = &[
        "absf",
        "ceil",
        "floor",
        "round",
        "roundeven",
        "trunc",
        "sqrt",
        "rsqrt",
        "cbrt",
        "exp",
        "exp2",
        "expm1",
        "log",
        "log2",
        "log1p",
        "sin",
        "cos",
        "tan",
        "tanh",
        "atan",
        "erf",
        "asinh",
    ];
    let source = float_operand(b);
    let name = match b.well_defined || b.one_in(4) {
        true => "arith.negf",
        false => text!(b, "math.{}", b.pick(MATH)),
    };
    b.make(name, &[source], b.ty(source), &[fast_math(b)]);
    Some(())
}

fn float_comparison(b: &mut Builder) -> Option<()> {
    let left = float_operand(b);
    let operands = [left, partner(b, left)];
    let predicate = ("predicate", text!(b, "{} : i64", b.below(16)));
    b.make("arith.cmpf", &operands, b.with_element(b.ty(left), "i1"), &[predicate]);
    Some(())
}

fn float_cast(b: &mut Builder) -> Option<()> {
    let is_sized = |ty: &str| is_integer(ty) && !matches!(ty, "index" | "i0");
    let integer = Some(b.integer_type()).filter(|ty| is_sized(ty)).unwrap_or("i32");
    if b.one_in(3) {
        let source = operand(b, is_sized, integer);
        return cast(b, b.pick(&["arith.sitofp", "arith.uitofp"]), source, b.swarm.float);
    }
    let source = float_operand(b);
    // Out of range, these give poison.
    if b.wild(3) {
        return cast(b, b.pick(&["arith.fptosi", "arith.fptoui"]), source, integer);
    }
    let to = if b.wild(2) { b.pick(types::ODD_FLOATS) } else { b.pick(&["f32", "f64"]) };
    let from = element_of(b.ty(source));
    match float_width(from)?.cmp(&float_width(to)?) {
        // Versions disagree on how wide it is.
        _ if from == "tf32" || to == "tf32" => None,
        Ordering::Less => cast(b, "arith.extf", source, to),
        Ordering::Greater => cast(b, "arith.truncf", source, to),
        Ordering::Equal => None,
    }
}

fn bitcast(b: &mut Builder) -> Option<()> {
    let float = Some(b.swarm.float).filter(|&ty| ty != "tf32")?;
    let mut pair = [float, text!(b, "i{}", float_width(float)?)];
    b.shuffle(&mut pair);
    let source = b
        .find(|ty| element_of(ty) == pair[0] && !ty.contains('*'))
        .unwrap_or_else(|| b.value(pair[0]));
    cast(b, "arith.bitcast", source, pair[1])
}

fn unrealized_cast(b: &mut Builder) -> Option<()> {
    let sources = b.values(&b.carried_types(b.pick(&[1, 1, 1, 2, 0])));
    let results = b.carried_types(b.pick(&[1, 1, 1, 2]));
    b.emit("builtin.unrealized_conversion_cast", &sources, &results, &[]);
    Some(())
}
