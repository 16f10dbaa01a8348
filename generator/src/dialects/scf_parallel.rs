//! `scf.parallel` and `scf.forall`.
//!
//! In well-defined mode an iteration writes only its own element of a buffer that no iteration
//! reads, and reductions are associative and commutative.

use ir::types::{Container, Dim};
use ir::{List, OpId, ValueId};

use super::scf::{Bounds, draw_constant_bounds};
use super::{arith, memref};
use crate::builder::Builder;
use crate::shaped::{Ranked, fixed};
use crate::slice::{Mixed, Slice};
use crate::table::Family::{Forall, Parallel};
use crate::table::{Row, row};
use crate::types::is_scalar;

pub(crate) const ROWS: &[Row] = &[
    row(Parallel, 12, parallel).nests().defined(),
    row(Forall, 5, forall).nests().defined(),
    row(Forall, 9, forall_over_tensor).nests().defined(),
];

pub(crate) fn parallel(b: &mut Builder) -> Option<()> {
    let rank = if b.one_in(16) { 1 + b.below(3) } else { b.swarm.parallel_rank };
    let rank = if b.well_defined { rank.min(3 - b.depth.min(2)) } else { rank };
    let bounds: Vec<_> = (0..rank).map(|_| Bounds::draw(b, "index")).collect();
    let results: List<_> = match b.swarm.reductions && !b.one_in(4) {
        true if b.wild(4) => b.carried_types(1),
        true if b.well_defined => (0..=b.few(2)).map(|_| b.integer_type()).collect(),
        true => (0..=b.few(3)).map(|_| b.scalar_type()).collect(),
        false => List::new(),
    };
    let inits = b.values(&results);
    let ranges: Vec<_> = bounds.iter().map(|bounds| bounds.range.clone()).collect();
    let cells = Cells::draw(b, &ranges);
    let column = |part: fn(&Bounds) -> ValueId| bounds.iter().map(part).collect::<List<_>>();
    let groups = [&column(|x| x.lower)[..], &column(|x| x.upper), &column(|x| x.step), &inits];
    let op = b.emit_grouped("scf.parallel", &groups, &results, &[]);
    Cells::body(b, op, cells, &ranges, |b| {
        let partial = b.values(&results);
        let reduce = b.emit("scf.reduce", &partial, &[], &[]);
        results.iter().for_each(|ty| reduction(b, reduce, ty));
    });
    Some(())
}

fn reduction<'a>(b: &mut Builder<'_, 'a>, reduce: OpId, ty: &'a str) {
    b.region(reduce, &[ty, ty], |b, pair| {
        if !is_scalar(ty) || b.wild(5) {
            b.fill_body();
            return b.terminate("scf.reduce.return", &[ty]);
        }
        let combined = b.binary(arith::reduction_of(b, ty), pair[0], pair[1]);
        b.emit("scf.reduce.return", &[combined], &[], &[]);
    });
}

/// A new buffer with an element for each iteration. It is hidden until the loop has ended.
pub(crate) struct Cells<'a>(Ranked<'a>);

type Ranges<'r> = &'r [std::ops::RangeInclusive<i64>];

impl<'a> Cells<'a> {
    pub fn draw(b: &mut Builder<'_, 'a>, ranges: Ranges) -> Option<Self> {
        if !b.can_write() || !(b.well_defined || b.one_in(3)) {
            return None;
        }
        let dims = ranges
            .iter()
            .map(|r| (*r.start() >= 0).then(|| Dim::Fixed(*r.end().max(&0) as u64 + 1)));
        let dims: Vec<_> = dims.collect::<Option<_>>()?;
        let buffer = memref::allocate(b, b.shaped(Container::MemRef, &dims, b.scalar_type()))?;
        b.site.visible.retain(|&value| value != buffer);
        b.view(buffer).map(Cells)
    }

    /// Gives a parallel loop its body, which `end` terminates.
    pub fn body(
        b: &mut Builder<'_, 'a>,
        op: OpId,
        cells: Option<Self>,
        ranges: Ranges,
        end: impl FnOnce(&mut Builder<'_, 'a>),
    ) {
        b.region(op, &vec!["index"; ranges.len()], |b, indices| {
            indices
                .iter()
                .zip(ranges)
                .for_each(|(&index, range)| b.set_range(index, range.clone()));
            b.in_any_order(Builder::fill_body);
            if let Some(Cells(buffer)) = &cells {
                let operands = [&[b.value(buffer.element), buffer.value][..], indices].concat();
                b.emit("memref.store", &operands, &[], &[]);
            }
            end(b);
        });
        b.site.visible.extend(cells.map(|cells| cells.0.value));
    }
}

fn emit_forall(b: &mut Builder, [lower, upper, step]: &[Mixed; 3], outputs: &[ValueId]) -> OpId {
    let axes = ["x", "y", "z"].get(..upper.numbers.len()).filter(|_| b.wild(6));
    let unit = b.pick(&["thread", "block"]);
    let mapping = axes.map_or("", |axes| b.list(axes.iter().map(|x| format!("#gpu.{unit}<{x}>"))));
    let attrs = [
        ("staticLowerBound", lower.attr(b)),
        ("staticUpperBound", upper.attr(b)),
        ("staticStep", step.attr(b)),
        ("mapping", mapping),
    ];
    let groups = [&lower.values[..], &upper.values, &step.values, outputs];
    b.emit_grouped("scf.forall", &groups, &b.module.types_of(outputs), &attrs)
}

fn forall(b: &mut Builder) -> Option<()> {
    let (mut bounds, mut ranges) = (<[Mixed; 3]>::default(), Vec::new());
    for _ in 0..=b.few(if b.well_defined { 2 } else { 3 }) {
        let (lower, upper, step) = draw_constant_bounds(b);
        bounds[0].push(b, lower);
        match b.wild(4) {
            true => bounds[1].push_value(b.value("index")),
            false => bounds[1].push(b, upper),
        }
        bounds[2].push(b, step);
        ranges.push(lower..=upper - 1);
    }
    let cells = Cells::draw(b, &ranges);
    let op = emit_forall(b, &bounds, &[]);
    Cells::body(b, op, cells, &ranges, |b| {
        let end = b.emit("scf.forall.in_parallel", &[], &[], &[]);
        b.region(end, &[], |_, _| ());
    });
    Some(())
}

/// A loop over the first dimension of its shared outputs, each iteration writing one row.
fn forall_over_tensor(b: &mut Builder) -> Option<()> {
    let first =
        b.ranked_where(Container::Tensor, |tensor| tensor.rank() > 0 && tensor.is_plain())?;
    let outputs =
        if b.one_in(4) { vec![first.value, b.value(first.ty)] } else { vec![first.value] };
    let mut bounds = <[Mixed; 3]>::default();
    bounds[0].push_number(0);
    bounds[1] = Mixed::of_dims(b, &first.dims[..1]);
    bounds[2].push_number(b.pick(&[1, 1, 1, 2]));
    let op = emit_forall(b, &bounds, &outputs);
    b.region(op, &[&["index"][..], &b.module.types_of(&outputs)].concat(), |b, arguments| {
        let (index, shared) = (arguments[0], &arguments[1..]);
        b.set_range(index, 0..=fixed(first.dims[0]).unwrap_or(0) as i64 - 1);
        if b.well_defined {
            b.site.visible.retain(|value| !shared.contains(value));
        }
        let slice = row_slice(b, index, &first.dims[1..]);
        let piece = b.shaped(Container::Tensor, &slice.dims(b), first.element);
        if b.one_in(2) {
            slice.emit(b, "tensor.extract_slice", &shared[..1], &[piece]);
        }
        b.in_any_order(Builder::fill_body);
        let pieces = b.values(&vec![piece; shared.len()]);
        let end = b.emit("scf.forall.in_parallel", &[], &[], &[]);
        b.region(end, &[], |b, _| {
            for (&piece, &output) in pieces.iter().zip(shared) {
                if !b.one_in(8) {
                    slice.emit(b, "tensor.parallel_insert_slice", &[piece, output], &[]);
                }
            }
        });
    });
    Some(())
}

fn row_slice(b: &mut Builder, row: ValueId, rest: &[Dim]) -> Slice {
    let sizes = Mixed::of_dims(b, &[&[Dim::Fixed(1)], rest].concat());
    let mut slice = Slice { sizes, ..Slice::default() };
    slice.offsets.push_value(row);
    for dim in rest {
        // No number is in bounds of an empty extent.
        match dim {
            Dim::Fixed(0) => slice.offsets.push_value(row),
            _ => slice.offsets.push_number(0),
        }
    }
    slice.strides.numbers.resize(rest.len() + 1, 1);
    slice
}
