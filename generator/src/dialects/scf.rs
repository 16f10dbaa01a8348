//! The sequential ops of scf. In well-defined mode every loop ends after a few iterations.

use std::ops::RangeInclusive;

use ir::{List, OpId, ValueId};

use super::arith;
use crate::builder::Builder;
use crate::cfg;
use crate::table::Family::{Branch, Loop};
use crate::table::{Emitter, Row, row};
use crate::types::integer_width;

pub(crate) const ROWS: &[Row] = &[
    row(Loop, 10, for_loop).nests().defined(),
    row(Loop, 3, while_loop).nests(),
    row(Loop, 5, counted_while).nests().defined(),
    row(Branch, 10, if_else).nests().defined(),
    row(Branch, 3, index_switch).nests().defined(),
    row(Branch, 4, execute_region).nests().defined(),
];

/// The bounds and step of a loop. A constant step is positive.
pub(crate) struct Bounds {
    pub lower: ValueId,
    pub upper: ValueId,
    pub step: ValueId,
    /// Holds every value of the induction variable; empty if that is not known.
    pub range: RangeInclusive<i64>,
}

/// A lower bound, an upper bound and a step: often normalized, and at times without iterations.
pub(crate) fn draw_constant_bounds(b: &Builder) -> (i64, i64, i64) {
    if !b.one_in(2) {
        return (0, b.extent() as i64, 1);
    }
    let lower = b.pick(&[0, 1, 2, -3, 0, 5]);
    (lower, lower + b.pick(&[4, 0, 1, 2, 3, 5, 7, -2]), b.pick(&[1, 2, 3, 1, 4]))
}

impl Bounds {
    pub fn draw<'a>(b: &mut Builder<'_, 'a>, ty: &'a str) -> Self {
        let (low, high, step) = draw_constant_bounds(b);
        let [lower, upper, step] = [low, high, step].map(|number| b.integer(ty, number));
        let mut bounds = Bounds { lower, upper, step, range: low..=high - 1 };
        if !b.one_in(3) {
            return bounds;
        }
        let any = b.value(ty);
        if b.well_defined {
            match b.one_in(3) {
                true => bounds.lower = clamp(b, any, lower, upper),
                false => bounds.upper = b.binary("arith.minsi", any, upper),
            }
            return bounds;
        }
        match b.below(4) {
            0 if !b.is_constant(any) => bounds.step = any,
            1 => bounds.lower = any,
            _ => bounds.upper = any,
        }
        bounds
    }
}

pub(crate) fn clamp(b: &mut Builder, value: ValueId, low: ValueId, high: ValueId) -> ValueId {
    let capped = b.binary("arith.minsi", value, high);
    b.binary("arith.maxsi", capped, low)
}

/// A type that holds any of the constant bounds.
fn counter_type<'a>(b: &Builder<'_, 'a>) -> &'a str {
    Some(b.integer_type()).filter(|ty| integer_width(ty) >= Some(8)).unwrap_or("index")
}

/// Adds an `scf.for` without its region. Gives the range of its induction variable too.
pub(crate) fn open_for<'a>(
    b: &mut Builder<'_, 'a>,
    ty: &'a str,
    inits: &[ValueId],
) -> (OpId, RangeInclusive<i64>) {
    let bounds = Bounds::draw(b, ty);
    let operands = [&[bounds.lower, bounds.upper, bounds.step][..], inits].concat();
    let unsigned = if b.version >= 22 { b.maybe(12, "unit") } else { "" };
    (
        b.emit("scf.for", &operands, &b.module.types_of(inits), &[("unsignedCmp", unsigned)]),
        bounds.range,
    )
}

fn for_loop(b: &mut Builder) -> Option<()> {
    let ty = if b.one_in(4) { counter_type(b) } else { "index" };
    let inits = b.values(&b.carried_types(b.pick(&[1, 0, 1, 2, 0, 3])));
    let (op, range) = open_for(b, ty, &inits);
    loop_body(b, op, ty, range, for_loop);
    Some(())
}

/// The body of an `scf.for` or `affine.for`. Many passes want a perfect nest, so it is often just
/// an `inner` loop.
pub(crate) fn loop_body<'a>(
    b: &mut Builder<'_, 'a>,
    op: OpId,
    counter: &'a str,
    range: RangeInclusive<i64>,
    inner: Emitter,
) {
    let carried = b.module.types_of(&b.module[op].results);
    b.region(op, &[&[counter][..], &carried].concat(), |b, arguments| {
        b.set_range(arguments[0], range);
        match b.can_nest() && b.one_in(4) {
            true => _ = inner(b),
            false => b.fill_body(),
        }
        let yielded = arith::accumulate(b, &arguments[1..]);
        b.emit(text!(b, "{}.yield", b.module[op].dialect()), &yielded, &[], &[]);
    });
}

fn while_loop(b: &mut Builder) -> Option<()> {
    let (before, after) = (b.carried_types(b.few(4)), b.carried_types(b.few(4)));
    let inits = b.values(&before);
    let op = b.emit("scf.while", &inits, &after, &[]);
    b.body(op, &before, "scf.condition", &[&["i1"][..], &after].concat());
    b.body(op, &after, "scf.yield", &before);
    Some(())
}

/// A loop with a counter among values that are forwarded in any order, some of them twice.
fn counted_while(b: &mut Builder) -> Option<()> {
    let ty = counter_type(b);
    let bounds = Bounds::draw(b, ty);
    let carried = b.carried_types(b.below(3));
    let inits = [&[bounds.lower][..], &b.values(&carried)].concat();
    let op = b.emit("scf.while", &inits, &[], &[]);
    let steps_first = b.one_in(4);
    let (forwarded, counter_place) = b.region(op, &b.module.types_of(&inits), |b, arguments| {
        let go_on = arith::compare(b, arith::SIGNED_LESS, arguments[0], bounds.upper);
        b.fill(b.few(3));
        if b.can_nest() && b.one_in(3) {
            if_on(b, go_on, &b.carried_types(1));
        }
        let mut values: List<_> = b.unused().take(b.below(3)).collect();
        values.retain(|value| !(b.well_defined && b.ty(*value).starts_with("memref")));
        values.extend(b.values(&carried));
        if let Some(&twice) = b.choose(&values).filter(|_| b.one_in(2)) {
            values.push(twice);
        }
        b.shuffle(&mut values);
        let counter = match steps_first {
            true => b.binary("arith.addi", arguments[0], bounds.step),
            false => arguments[0],
        };
        let place = b.few(values.len() + 1);
        values.insert(place, counter);
        b.emit("scf.condition", &[&[go_on][..], &values].concat(), &[], &[]);
        (b.module.types_of(&values), place)
    });
    b.region(op, &forwarded, |b, arguments| {
        b.fill_body();
        let values = b.values(&carried);
        let counter = match steps_first {
            true => arguments[counter_place],
            false => b.binary("arith.addi", arguments[counter_place], bounds.step),
        };
        b.emit("scf.yield", &[&[counter][..], &values].concat(), &[], &[]);
    });
    for ty in forwarded {
        let result = b.module.add_result(op, ty);
        b.site.visible.push(result);
    }
    Some(())
}

fn if_else(b: &mut Builder) -> Option<()> {
    let condition = b.condition();
    if_on(b, condition, &b.carried_types(b.pick(&[1, 0, 1, 2, 0])));
    Some(())
}

fn if_on<'a>(b: &mut Builder<'_, 'a>, condition: ValueId, results: &[&'a str]) {
    let op = b.emit("scf.if", &[condition], results, &[]);
    two_arms(b, op, "scf.yield", results);
}

/// The regions of an `if`. Without results the second may have no block.
pub(crate) fn two_arms<'a>(b: &mut Builder<'_, 'a>, op: OpId, end: &'a str, results: &[&'a str]) {
    b.body(op, &[], end, results);
    match results.is_empty() && b.one_in(2) {
        true => _ = b.module.add_region(op),
        false => b.body(op, &[], end, results),
    }
}

fn index_switch(b: &mut Builder) -> Option<()> {
    let (selector, results) = (b.value("index"), b.carried_types(b.below(3)));
    let mut cases = [0, 1, 2, 5, -1, 1i64 << 32];
    b.shuffle(&mut cases);
    let cases = &cases[..b.below(4)];
    let op = b.emit("scf.index_switch", &[selector], &results, &[("cases", b.array("i64", cases))]);
    for _ in 0..=cases.len() {
        b.body(op, &[], "scf.yield", &results);
    }
    Some(())
}

fn execute_region(b: &mut Builder) -> Option<()> {
    let results = b.carried_types(b.below(3));
    let no_inline = if b.version >= 22 { b.maybe(4, "unit") } else { "" };
    let op = b.emit("scf.execute_region", &[], &results, &[("no_inline", no_inline)]);
    match b.one_in(2) {
        true => b.region(op, &[], |b, _| cfg::build(b, 2, &|b| b.terminate("scf.yield", &results))),
        false => b.body(op, &[], "scf.yield", &results),
    }
    Some(())
}
