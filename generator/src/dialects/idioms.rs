//! Short chains of arithmetic that folders and range analyses look for, in well-defined mode.
//!
//! Ops drawn one by one seldom share an operand, undo each other or have known bounds.

use ir::ValueId;

use super::arith;
use crate::builder::Builder;
use crate::constants::draw_integer;
use crate::table::Family::{self, Idiom};
use crate::table::{Menu, Row, row};
use crate::types::integer_width;

pub(crate) const ROWS: &[Row] = &[
    row(Idiom, 8, on_bounded_values).defined(),
    row(Idiom, 4, on_constants).defined(),
    row(Idiom, 4, shared_operand).defined(),
    row(Idiom, 2, without_overflow).defined(),
    row(Idiom, 2, select_compared).defined(),
    row(Idiom, 2, casts).defined(),
    row(Idiom, 1, converted_comparison).defined(),
];

/// An integer type of at least eight bits, and its width.
pub(crate) fn wide_type<'a>(b: &Builder<'_, 'a>) -> (&'a str, u32) {
    let ty = b.integer_type();
    integer_width(ty).filter(|&width| width >= 8).map_or(("index", 64), |width| (ty, width))
}

/// One op of the family. It mostly takes the values that were made last.
pub(crate) fn consume(b: &mut Builder, family: Family) -> Option<()> {
    let row = Menu::of(family, true, b).draw(b).filter(|row| (row.precondition)(b))?;
    (row.emit)(b)
}

fn consume_integers(b: &mut Builder, ty: &str) -> Option<()> {
    consume(b, if ty == "index" && b.one_in(2) { Family::Index } else { Family::Integer })
}

/// Adds a value whose bounds an analysis can see. They often lie at the edge of a narrower type.
fn bounded<'a>(b: &mut Builder<'_, 'a>, ty: &'a str, width: u32) -> ValueId {
    let width = b.pick(&[8, 16, 32, 64]).min(width);
    let mut ends = [(); 2].map(|()| draw_integer(b, width) as i64);
    ends.sort_unstable();
    let [low, high] = ends.map(|end| b.integer(ty, end));
    if b.one_in(3) {
        let condition = b.condition();
        return b.make("arith.select", &[condition, low, high], ty, &[]);
    }
    let any = b.value(ty);
    match b.one_in(3) {
        true => b.binary(b.pick(&["arith.andi", "arith.minui", "arith.ori"]), any, high),
        false => super::scf::clamp(b, any, low, high),
    }
}

fn on_bounded_values(b: &mut Builder) -> Option<()> {
    let (ty, width) = wide_type(b);
    for _ in 0..=b.below(2) {
        bounded(b, ty, width);
    }
    consume_integers(b, ty)?;
    // A wrong range shows once a comparison is decided by it.
    if b.one_in(2) {
        let result = b.unused().find(|&value| b.ty(value) == ty)?;
        let limit = b.constant(ty)?;
        arith::compare(b, b.below(10), result, limit);
    }
    Some(())
}

fn on_constants(b: &mut Builder) -> Option<()> {
    let ty = b.integer_type();
    for _ in 0..2 {
        b.integer(ty, draw_integer(b, integer_width(ty)?) as i64);
    }
    consume_integers(b, ty)
}

/// `(x OP y) OP y`, with `y` fit for both ops.
fn shared_operand(b: &mut Builder) -> Option<()> {
    const TOTAL: &[&str] = &["addi", "subi", "muli", "andi", "ori", "xori", "maxsi", "minui"];
    let mut value = b.value(wide_type(b).0);
    let (shared, partial): (_, &[&str]) = match b.below(3) {
        0 => (b.value(b.ty(value)), &[]),
        1 => (arith::shift_amount(b, value)?, &["shli", "shrsi", "shrui"]),
        _ => (arith::divisor(b, value)?, arith::DIVISIONS),
    };
    for _ in 0..2 + b.few(2) {
        let (name, left, right) = match b.below(4) {
            0 => (b.pick(TOTAL), shared, value),
            1 => (b.pick(TOTAL), value, shared),
            _ => (b.choose(partial).copied().unwrap_or("subi"), value, shared),
        };
        value = b.binary(text!(b, "arith.{name}"), left, right);
    }
    Some(())
}

/// An op whose overflow flag holds because its operands are small, and a user of its result.
fn without_overflow(b: &mut Builder) -> Option<()> {
    let (ty, _) = wide_type(b);
    let (remainder, flag) = b.pick(&[("arith.remsi", "nsw"), ("arith.remui", "nuw")]);
    let (any, bound, amount) = (b.value(ty), b.integer(ty, 8), b.integer(ty, b.between(1, 4)));
    let small = b.binary(remainder, any, bound);
    let flags = ("overflowFlags", text!(b, "#arith.overflow<{flag}>"));
    let name = b.pick(&["arith.addi", "arith.muli", "arith.shli"]);
    let grown = b.make(name, &[small, amount], ty, &[flags]);
    match b.one_in(2) {
        true => _ = b.binary(text!(b, "arith.{}", b.pick(arith::DIVISIONS)), grown, amount),
        false => consume_integers(b, ty)?,
    }
    Some(())
}

/// A choice between the values that its condition compares.
fn select_compared(b: &mut Builder) -> Option<()> {
    let ty = b.integer_type();
    let mut pair = [b.value(ty), b.fresh(ty)];
    let condition = arith::compare(b, b.below(10), pair[0], pair[1]);
    b.shuffle(&mut pair);
    b.make("arith.select", &[condition, pair[0], pair[1]], ty, &[]);
    Some(())
}

/// A value that goes through other widths and back to its own.
fn casts(b: &mut Builder) -> Option<()> {
    let own = b.integer_type();
    let mut value = b.value(own);
    for _ in 0..=b.below(2) {
        value = arith::resize(b, value, b.pick(&["index", "i64", "i32", "i16", "i8", "i1"]))?;
    }
    if b.one_in(3) {
        let amount = arith::shift_amount(b, value)?;
        value = b.binary(b.pick(&["arith.shrsi", "arith.shrui"]), value, amount);
    }
    arith::resize(b, value, own).map(drop)
}

/// An integer that is compared as a float.
fn converted_comparison(b: &mut Builder) -> Option<()> {
    let (source, float) = (b.value(b.pick(&["i1", "i8", "i32", "i64"])), b.swarm.float);
    let converted = b.make(b.pick(&["arith.sitofp", "arith.uitofp"]), &[source], float, &[]);
    let limit = b.constant(float)?;
    let predicate = ("predicate", text!(b, "{} : i64", b.below(16)));
    b.make("arith.cmpf", &[converted, limit], "i1", &[predicate]);
    Some(())
}
