//! The affine dialect. In well-defined mode accesses are in bounds and loops are short.

use ir::types::Container::{MemRef, Vector};
use ir::types::Dim;
use ir::{List, OpId, ValueId};

use super::affine_expr::{self, Expr, Inputs};
use super::scf::{draw_constant_bounds, two_arms};
use super::scf_parallel::Cells;
use super::{arith, memref};
use crate::builder::Builder;
use crate::shaped::{Ranked, fixed};
use crate::slice::Mixed;
use crate::table::Family::Affine;
use crate::table::{Row, row};
use crate::types::is_scalar;

pub(crate) const ROWS: &[Row] = &[
    row(Affine, 8, for_loop).nests().defined(),
    row(Affine, 4, kernels).when(|b| b.depth < 2 && b.can_write()).defined(),
    row(Affine, 2, parallel).nests().defined(),
    row(Affine, 3, if_else).nests().defined(),
    row(Affine, 4, apply).defined(),
    row(Affine, 2, extremum).defined(),
    row(Affine, 6, load).defined(),
    row(Affine, 6, store).when(|b| b.can_write()).defined(),
    row(Affine, 1, vector_access),
    row(Affine, 1, prefetch),
    row(Affine, 1, dma),
    row(Affine, 2, delinearize).defined(),
];

/// A map with its operands.
type Applied<'a> = (&'a str, Vec<ValueId>);

fn applied<'a>(
    b: &mut Builder<'_, 'a>,
    results: impl FnOnce(&mut Builder, &mut Inputs) -> Vec<Expr>,
) -> Applied<'a> {
    let mut inputs = Inputs::default();
    let results = results(b, &mut inputs);
    (inputs.map(b, &results), inputs.operands())
}

/// A loop bound: `limit`, or now and then an expression, which `limit` may still cap.
fn bound<'a>(b: &mut Builder<'_, 'a>, limit: i64, odds: usize) -> Applied<'a> {
    applied(b, |b, inputs| match b.one_in(odds) {
        true if b.wild(2) => vec![inputs.expr(b, b.few(3))],
        true => vec![inputs.expr(b, b.few(3)), Expr::number(limit)],
        false => vec![Expr::number(limit)],
    })
}

fn emit_for<'a>(
    b: &mut Builder<'_, 'a>,
    [lower, upper]: [Applied<'a>; 2],
    step: i64,
    inits: &[ValueId],
) -> OpId {
    let attrs = [
        ("lowerBoundMap", lower.0),
        ("upperBoundMap", upper.0),
        ("step", text!(b, "{step} : index")),
    ];
    b.emit_grouped("affine.for", &[&lower.1, &upper.1, inits], &b.module.types_of(inits), &attrs)
}

/// Adds an `affine.for` without its region. Gives the range of its induction variable too.
pub(crate) fn open_for(
    b: &mut Builder,
    inits: &[ValueId],
) -> (OpId, std::ops::RangeInclusive<i64>) {
    let (low, high, step) = draw_constant_bounds(b);
    let bounds = [bound(b, low, 8), bound(b, high, 4)];
    (emit_for(b, bounds, step, inits), low..=high - 1)
}

fn for_loop(b: &mut Builder) -> Option<()> {
    let carried = b.carried_types(b.pick(&[0, 1, 0, 1, 2, 0]));
    let inits = b.values(&carried);
    let (op, range) = open_for(b, &inits);
    super::scf::loop_body(b, op, "index", range, for_loop);
    Some(())
}

/// Sibling nests, each of which reads the buffer that the last one wrote: food for fusion,
/// tiling, scalar replacement and vectorization.
fn kernels(b: &mut Builder) -> Option<()> {
    let mut source =
        b.ranked_where(MemRef, |source| source.rank() > 0 && is_scalar(source.element))?;
    for _ in 0..=b.below(2) {
        let target = b.value(source.ty);
        let target = b.view(target)?;
        kernel(b, &source, &target, &mut Vec::new());
        source = target;
    }
    Some(())
}

fn kernel<'a>(
    b: &mut Builder<'_, 'a>,
    source: &Ranked<'a>,
    target: &Ranked<'a>,
    indices: &mut Vec<ValueId>,
) {
    if let Some(&dim) = target.dims.get(indices.len()) {
        // A margin lets a subscript reach a neighbour, which makes dependences between iterations.
        let margin = || if b.well_defined { b.few(3) as i64 } else { 0 };
        let (first, size) = (margin(), fixed(dim).map(|size| (size as i64 - margin()).max(0)));
        let upper = applied(b, |b, inputs| match size {
            Some(size) => vec![Expr::number(size)],
            None => {
                let size = affine_expr::symbol(b);
                vec![inputs.name(b, size)]
            }
        });
        let lower = applied(b, |_, _| vec![Expr::number(first)]);
        let op = emit_for(b, [lower, upper], b.pick(&[1, 1, 1, 1, 2]), &[]);
        return b.region(op, &["index"], |b, index| {
            b.set_range(index[0], first..=size.unwrap_or(0) - 1);
            indices.push(index[0]);
            kernel(b, source, target, indices);
            b.terminate("affine.yield", &[]);
        });
    }
    let own = applied(b, |b, inputs| indices.iter().map(|&index| inputs.name(b, index)).collect());
    let read = if b.one_in(if b.well_defined { 2 } else { 3 }) {
        subscripts(b, source)
    } else {
        own.clone()
    };
    let loaded = emit_load(b, source, read);
    b.fill(b.few(3));
    let other =
        if b.one_in(3) { emit_load(b, target, own.clone()) } else { b.value(source.element) };
    let result = b.binary(arith::reduction_of(b, source.element), loaded, other);
    let written = if b.one_in(4) { subscripts(b, target) } else { own };
    emit_store(b, "affine.store", result, target, written);
}

fn parallel(b: &mut Builder) -> Option<()> {
    let rank = 1 + b.few(2 + usize::from(!b.well_defined));
    let bounds: Vec<_> = (0..rank).map(|_| draw_constant_bounds(b)).collect();
    let lower = applied(b, |_, _| bounds.iter().map(|bounds| Expr::number(bounds.0)).collect());
    let upper = applied(b, |b, inputs| {
        let upper = |&(_, high, _): &_| {
            if b.wild(4) { inputs.expr(b, b.below(2)) } else { Expr::number(high) }
        };
        bounds.iter().map(upper).collect()
    });
    let reduced = |_| match b.well_defined {
        // Integer addition, whose order does not matter.
        true => Some((Some(b.integer_type()).filter(|&ty| ty != "index").unwrap_or("i32"), 1)),
        false => Some(b.scalar_type()).and_then(|ty| Some((ty, memref::atomic_kind(b, ty)?))),
    };
    let (results, kinds): (List<_>, List<_>) = (0..b.few(3)).filter_map(reduced).unzip();
    let groups = text!(b, "dense<1> : tensor<{rank}xi32>");
    let attrs = [
        ("lowerBoundsMap", lower.0),
        ("upperBoundsMap", upper.0),
        ("lowerBoundsGroups", groups),
        ("upperBoundsGroups", groups),
        ("steps", b.list(bounds.iter().map(|bounds| bounds.2))),
        ("reductions", b.list(kinds)),
    ];
    let ranges: Vec<_> = bounds.iter().map(|&(low, high, _)| low..=high - 1).collect();
    let cells = Cells::draw(b, &ranges);
    let op = b.emit("affine.parallel", &upper.1, &results, &attrs);
    Cells::body(b, op, cells, &ranges, |b| b.terminate("affine.yield", &results));
    Some(())
}

fn if_else(b: &mut Builder) -> Option<()> {
    let mut inputs = Inputs::default();
    let constraints: Vec<_> = (0..=b.few(3)).map(|_| inputs.expr(b, b.below(3))).collect();
    let results = b.carried_types(b.few(3));
    let op = b.emit("affine.if", &inputs.operands(), &results, &[]);
    // It is a property only in later versions, and those accept it as an attribute too.
    let value = inputs.set(b, &constraints);
    b.module[op].attributes.push(ir::Attr { name: "condition", value });
    two_arms(b, op, "affine.yield", &results);
    Some(())
}

fn apply(b: &mut Builder) -> Option<()> {
    let mut inputs = Inputs::default();
    let expr = inputs.expr(b, 1 + b.below(4));
    let range = expr.range;
    let result =
        b.make("affine.apply", &inputs.operands(), "index", &[("map", inputs.map(b, &[expr]))]);
    if let Some((low, high)) = range.filter(|(low, high)| low < high) {
        b.set_range(result, low..=high);
    }
    Some(())
}

fn extremum(b: &mut Builder) -> Option<()> {
    let (map, operands) =
        applied(b, |b, inputs| (0..=b.below(3)).map(|_| inputs.expr(b, b.below(3))).collect());
    b.make(b.pick(&["affine.min", "affine.max"]), &operands, "index", &[("map", map)]);
    Some(())
}

fn subscripts<'a>(b: &mut Builder<'_, 'a>, buffer: &Ranked) -> Applied<'a> {
    applied(b, |b, inputs| buffer.dims.iter().map(|&dim| inputs.subscript(b, dim)).collect())
}

fn emit_load<'a>(
    b: &mut Builder<'_, 'a>,
    source: &Ranked<'a>,
    (map, indices): Applied<'a>,
) -> ValueId {
    b.make(
        "affine.load",
        &[&[source.value][..], &indices].concat(),
        source.element,
        &[("map", map)],
    )
}

fn emit_store<'a>(
    b: &mut Builder<'_, 'a>,
    name: &'a str,
    stored: ValueId,
    target: &Ranked,
    (map, indices): Applied<'a>,
) {
    b.emit(name, &[&[stored, target.value][..], &indices].concat(), &[], &[("map", map)]);
}

fn load(b: &mut Builder) -> Option<()> {
    let source = b.ranked(MemRef)?;
    let place = subscripts(b, &source);
    emit_load(b, &source, place);
    Some(())
}

fn store(b: &mut Builder) -> Option<()> {
    let target = b.ranked(MemRef)?;
    let (stored, place) = (b.value(target.element), subscripts(b, &target));
    emit_store(b, "affine.store", stored, &target, place.clone());
    // A later read of the same place is what forwarding looks for.
    if b.one_in(4) {
        b.fill(b.below(2));
        emit_load(b, &target, place);
    }
    Some(())
}

fn vector_access(b: &mut Builder) -> Option<()> {
    let buffer = b.ranked_where(MemRef, |buffer| is_scalar(buffer.element))?;
    let (ty, place) =
        (b.shaped(Vector, &[Dim::Fixed(b.extent())], buffer.element), subscripts(b, &buffer));
    if b.one_in(2) {
        b.make(
            "affine.vector_load",
            &[&[buffer.value][..], &place.1].concat(),
            ty,
            &[("map", place.0)],
        );
    } else {
        let stored = b.value(ty);
        emit_store(b, "affine.vector_store", stored, &buffer, place);
    }
    Some(())
}

fn prefetch(b: &mut Builder) -> Option<()> {
    let buffer = b.ranked(MemRef)?;
    let (map, indices) = subscripts(b, &buffer);
    let attrs =
        [("map", map), ("isWrite", "false"), ("isDataCache", "true"), ("localityHint", "1 : i32")];
    b.emit("affine.prefetch", &[&[buffer.value][..], &indices].concat(), &[], &attrs);
    Some(())
}

fn dma(b: &mut Builder) -> Option<()> {
    let source = b.ranked_where(MemRef, Ranked::is_plain)?;
    let target = b.value(text!(b, "{}, 1>", source.ty.strip_suffix('>')?));
    let (from, to) = (subscripts(b, &source), subscripts(b, &source));
    let tail = [b.value("memref<1xi32>"), b.index(b.extent() as i64)];
    let tag = ("tag_map", "affine_map<() -> (0)>");
    let operands = [&[source.value][..], &from.1, &[target], &to.1, &tail].concat();
    let start =
        b.emit("affine.dma_start", &operands, &[], &[("src_map", from.0), ("dst_map", to.0), tag]);
    let wait = b.emit("affine.dma_wait", &tail, &[], &[tag]);
    // These two have no properties.
    for op in [start, wait] {
        b.module[op].attributes = std::mem::take(&mut b.module[op].properties);
    }
    Some(())
}

fn delinearize(b: &mut Builder) -> Option<()> {
    let (rank, mut basis) = (1 + b.below(3), Mixed::default());
    for _ in 0..rank {
        match b.version < 20 || b.one_in(4) {
            true if b.well_defined => basis.push_value(affine_expr::positive_symbol(b)),
            true => basis.push_value(affine_expr::symbol(b)),
            false => basis.push(b, b.extent() as i64),
        }
    }
    if b.well_defined {
        return change_basis(b, &basis);
    }
    let (linear, indices) = (b.value("index"), vec!["index"; rank]);
    let attrs = [("static_basis", if b.version < 20 { "" } else { basis.attr(b) })];
    if b.version < 20 || !b.one_in(3) {
        b.emit(
            "affine.delinearize_index",
            &[&[linear][..], &basis.values].concat(),
            &indices,
            &attrs,
        );
    }
    if b.version >= 20 && b.one_in(2) {
        let (parts, attrs) = (b.values(&indices), [attrs[0], ("disjoint", b.maybe(2, "unit"))]);
        b.emit_grouped("affine.linearize_index", &[&parts, &basis.values], &["index"], &attrs);
    }
    Some(())
}

/// Splits an index into digits, or joins digits, or both. The basis has no outer bound, so any
/// small index will do.
fn change_basis(b: &mut Builder, basis: &Mixed) -> Option<()> {
    // Earlier versions always take one.
    (b.version >= 20).then_some(())?;
    let attrs = [("static_basis", basis.attr(b))];
    let mut digits: List<_> = (0..=basis.numbers.len()).map(|_| affine_expr::operand(b)).collect();
    for _ in 0..=b.few(3) {
        let mut linear = digits[0];
        if !b.one_in(3) {
            let groups = [&digits[..], &basis.values];
            let op = b.emit_grouped("affine.linearize_index", &groups, &["index"], &attrs);
            linear = b.module[op].results[0];
        }
        if !b.one_in(3) {
            let (operands, types) =
                ([&[linear][..], &basis.values].concat(), b.module.types_of(&digits));
            let op = b.emit("affine.delinearize_index", &operands, &types, &attrs);
            digits = b.permutation(types.len()).iter().map(|&n| b.module[op].results[n]).collect();
        }
    }
    Some(())
}
