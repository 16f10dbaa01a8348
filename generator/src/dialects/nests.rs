//! Perfect loop nests whose result depends on every iteration and on their order, in well-defined
//! mode. Their bounds are odd, and stand before the nest, where loop transforms want them.

use ir::{OpId, ValueId};

use super::affine_expr::{self, Expr, Inputs};
use super::scf::{Bounds, clamp};
use super::{affine, func, idioms};
use crate::builder::Builder;
use crate::constants::draw_integer;
use crate::table::Family::{Integer, Nest};
use crate::table::{Row, row};

pub(crate) const ROWS: &[Row] = &[
    row(Nest, 6, scf_nest).when(|b| b.depth < 2).defined(),
    row(Nest, 4, affine_nest).when(|b| b.depth < 2).defined(),
];

/// A few iterations anywhere in the type, perhaps across more than half of it.
fn far_bounds<'a>(b: &mut Builder<'_, 'a>, ty: &'a str, width: u32, unsigned: bool) -> Bounds {
    let half = 1i128 << (width - 1);
    let shift = if unsigned { half } else { 0 };
    let low = draw_integer(b, width) + shift;
    let step = draw_integer(b, width).abs().clamp(1, half - 1);
    // The induction variable must not overflow as it leaves the loop.
    let trips = i128::from(b.between(0, 4)).min((half - 1 + shift - low) / step);
    let high = (low + trips * step - b.pick(&[0, step / 2, step - 1])).max(shift - half);
    let signed = |number: i128| ((number + half).rem_euclid(2 * half) - half) as i64;
    let [lower, upper, step] = [low, high, step].map(|number| b.integer(ty, signed(number)));
    Bounds { lower, upper, step, range: i64::MIN..=i64::MAX }
}

/// Small bounds, of which the step may be unknown and the upper one an `affine.min`.
fn near_bounds<'a>(b: &mut Builder<'_, 'a>, ty: &'a str) -> Bounds {
    let mut bounds = Bounds::draw(b, ty);
    if b.one_in(5) {
        let (any, least, most) = (b.value(ty), b.integer(ty, 1), b.integer(ty, 3));
        bounds.step = clamp(b, any, least, most);
    }
    if ty == "index" && b.one_in(5) {
        let (mut inputs, symbol) = (Inputs::default(), affine_expr::symbol(b));
        let limits = [inputs.name(b, symbol), Expr::number(bounds.range.end() + 1)];
        let map = ("map", inputs.map(b, &limits));
        bounds.upper = b.make("affine.min", &inputs.operands(), ty, &[map]);
    }
    bounds
}

fn scf_nest(b: &mut Builder) -> Option<()> {
    let (ty, width) = if b.one_in(2) { idioms::wide_type(b) } else { ("index", 64) };
    let is_far = b.one_in(3);
    let unsigned = is_far && b.version >= 22 && b.one_in(3);
    let levels: Vec<_> = (0..=b.below(2))
        .map(|_| if is_far { far_bounds(b, ty, width, unsigned) } else { near_bounds(b, ty) })
        .collect();
    let open = |b: &mut Builder, level: usize, inits: &[ValueId]| {
        let Bounds { lower, upper, step, range } = &levels[level];
        let operands = [&[*lower, *upper, *step], inits].concat();
        let attrs = [("unsignedCmp", if unsigned { "unit" } else { "" })];
        (b.emit("scf.for", &operands, &b.module.types_of(inits), &attrs), range.clone())
    };
    let body = |b: &mut Builder, counters: &mut Vec<ValueId>| {
        if ty == "index" && !is_far && b.one_in(2) {
            let level = b.below(levels.len());
            counters.push(remainder(b, counters[level], &levels[level]));
        }
    };
    Shape { ty, depth: levels.len(), open: &open, body: &body }.build(b);
    Some(())
}

/// The `affine.min` or `affine.max` with which a tiled loop finds the size of its last tile.
fn remainder(b: &mut Builder, counter: ValueId, bounds: &Bounds) -> ValueId {
    let mut inputs = Inputs::default();
    let left = inputs.name(b, bounds.upper).plus(inputs.name(b, counter).apply("*", -1));
    let tile =
        if b.one_in(3) { Expr::number(b.between(0, 4)) } else { inputs.name(b, bounds.step) };
    let map = inputs.map(b, &[tile, left.apply("+", b.pick(&[0, 0, 1, -1]))]);
    let name = b.pick(&["affine.min", "affine.min", "affine.max"]);
    b.make(name, &inputs.operands(), "index", &[("map", map)])
}

fn affine_nest(b: &mut Builder) -> Option<()> {
    // A symbol that varies can be made only outside of the loops.
    if b.one_in(2) {
        affine_expr::symbol(b);
    }
    let open = |b: &mut Builder, _, inits: &[ValueId]| affine::open_for(b, inits);
    Shape { ty: "index", depth: 1 + b.below(3), open: &open, body: &|_, _| () }.build(b);
    Some(())
}

/// Adds the loop of one level, without its region. Gives the range of its induction variable too.
type Open<'s> =
    &'s dyn Fn(&mut Builder, usize, &[ValueId]) -> (OpId, std::ops::RangeInclusive<i64>);

struct Shape<'s, 'a> {
    ty: &'a str,
    depth: usize,
    open: Open<'s>,
    /// Starts the innermost body. It gets the induction variables, and may add values to show.
    body: &'s dyn Fn(&mut Builder, &mut Vec<ValueId>),
}

impl<'a> Shape<'_, 'a> {
    fn build(&self, b: &mut Builder<'_, 'a>) {
        let count = if b.can_write() { b.pick(&[1, 0, 1, 2]) } else { 1 };
        let inits = b.values(&vec![self.ty; count]);
        self.level(b, &inits, &mut Vec::new());
    }

    fn level(&self, b: &mut Builder<'_, 'a>, inits: &[ValueId], shown: &mut Vec<ValueId>) -> OpId {
        let (op, range) = (self.open)(b, shown.len(), inits);
        b.region(op, &vec![self.ty; 1 + inits.len()], |b, arguments| {
            b.set_range(arguments[0], range);
            shown.push(arguments[0]);
            let mut yielded = if shown.len() < self.depth {
                let inner = self.level(b, &arguments[1..], shown);
                b.module[inner].results.to_vec()
            } else {
                self.innermost(b, &arguments[1..], shown)
            };
            if b.one_in(4) {
                yielded.reverse();
            }
            b.emit(text!(b, "{}.yield", b.module[op].dialect()), &yielded, &[], &[]);
        });
        op
    }

    /// Prints the values to show, or hashes them into the first carried one.
    fn innermost(
        &self,
        b: &mut Builder<'_, 'a>,
        carried: &[ValueId],
        shown: &mut Vec<ValueId>,
    ) -> Vec<ValueId> {
        (self.body)(b, shown);
        if b.one_in(3) {
            let (place, other) = (b.below(shown.len()), b.fresh(self.ty));
            shown[place] = b.binary(b.pick(&["arith.addi", "arith.muli"]), shown[place], other);
        }
        if b.one_in(3) {
            idioms::consume(b, Integer);
            shown.extend(b.unused().take(1).filter(|&value| b.ty(value) == self.ty));
        }
        let mut next = carried.to_vec();
        for &value in shown.iter() {
            let Some(hash) = next.first_mut() else {
                func::print(b, value);
                continue;
            };
            let factor = b.integer(self.ty, 31);
            let scaled = b.binary("arith.muli", *hash, factor);
            *hash = b.binary("arith.addi", scaled, value);
        }
        next
    }
}
