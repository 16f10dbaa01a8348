//! The tensor dialect. In well-defined mode every element has a value.

use ir::ValueId;
use ir::types::Container::Tensor;
use ir::types::{Dim, Shaped};

use super::reshape;
use crate::builder::Builder;
use crate::shaped::{Ranked, fixed, product};
use crate::slice::{Mixed, Slice};
use crate::table::{Family, Row, row};

const TENSOR: Family = Family::Tensor;

pub(crate) const ROWS: &[Row] = &[
    row(TENSOR, 4, extract).defined(),
    row(TENSOR, 4, insert).defined(),
    row(TENSOR, 4, extract_slice).defined(),
    row(TENSOR, 4, insert_slice).defined(),
    row(TENSOR, 2, from_elements).defined(),
    row(TENSOR, 1, splat).defined(),
    row(TENSOR, 2, generate).nests().defined(),
    row(TENSOR, 2, pad).nests().defined(),
    row(TENSOR, 2, concat).defined(),
    row(TENSOR, 1, |b| empty(b, b.ranked_type(Tensor)).map(drop)),
    row(TENSOR, 1, gather_or_scatter),
    row(TENSOR, 2, |b| reshape::dim(b, Tensor)).defined(),
    row(TENSOR, 1, |b| reshape::rank(b, Tensor)).defined(),
    row(TENSOR, 2, |b| reshape::cast(b, Tensor)).defined(),
    row(TENSOR, 2, |b| reshape::collapse(b, Tensor)).defined(),
    row(TENSOR, 2, |b| reshape::expand(b, Tensor)).defined(),
    row(TENSOR, 1, |b| reshape::reshape(b, Tensor)),
];

/// `None` if the type is unranked.
pub(crate) fn empty<'a>(b: &mut Builder<'_, 'a>, ty: &'a str) -> Option<ValueId> {
    let sizes = b.dynamic_sizes(&Shaped::parse(ty)?.shape?);
    Some(b.make("tensor.empty", &sizes, ty, &[]))
}

fn extract(b: &mut Builder) -> Option<()> {
    let source = b.ranked(Tensor)?;
    let operands = b.access(&[], &source);
    b.make("tensor.extract", &operands, source.element, &[]);
    Some(())
}

fn insert(b: &mut Builder) -> Option<()> {
    let target = b.ranked(Tensor)?;
    let scalar = b.value(target.element);
    let operands = b.access(&[scalar], &target);
    b.make("tensor.insert", &operands, target.ty, &[]);
    Some(())
}

fn extract_slice(b: &mut Builder) -> Option<()> {
    let source = b.ranked_where(Tensor, Ranked::is_plain)?;
    let slice = Slice::draw(b, &source.dims);
    let ty = b.shaped(Tensor, &slice.dims(b), source.element);
    slice.emit(b, "tensor.extract_slice", &[source.value], &[ty]);
    // Reading a slice, changing it and writing it back is what bufferization looks for.
    if b.one_in(3) {
        b.fill(1);
        let changed = b.value(ty);
        slice.emit(b, "tensor.insert_slice", &[changed, source.value], &[source.ty]);
    }
    Some(())
}

fn insert_slice(b: &mut Builder) -> Option<()> {
    let target = b.ranked_where(Tensor, Ranked::is_plain)?;
    let slice = Slice::draw(b, &target.dims);
    let source = b.shaped_value(Tensor, &slice.dims(b), target.element);
    slice.emit(b, "tensor.insert_slice", &[source, target.value], &[target.ty]);
    Some(())
}

fn from_elements(b: &mut Builder) -> Option<()> {
    let (dims, element) = (b.dims(b.few(3)), b.element_type());
    let count = product(&dims).filter(|&count| count <= 8)?;
    let elements = b.values(&vec![element; count as usize]);
    b.make("tensor.from_elements", &elements, b.shaped(Tensor, &dims, element), &[]);
    Some(())
}

fn splat(b: &mut Builder) -> Option<()> {
    let (dims, element) = (b.dims(b.rank()), b.scalar_type());
    let operands = [&[b.value(element)][..], &b.dynamic_sizes(&dims)].concat();
    b.make("tensor.splat", &operands, b.shaped(Tensor, &dims, element), &[]);
    Some(())
}

fn generate(b: &mut Builder) -> Option<()> {
    let (dims, element) = (b.dims(b.rank()), b.element_type());
    let sizes = b.dynamic_sizes(&dims);
    let op = b.emit("tensor.generate", &sizes, &[b.shaped(Tensor, &dims, element)], &[]);
    b.in_any_order(|b| b.body(op, &vec!["index"; dims.len()], "tensor.yield", &[element]));
    Some(())
}

fn pad(b: &mut Builder) -> Option<()> {
    let source = b.ranked_where(Tensor, |source| source.is_plain() && source.rank() > 0)?;
    let (mut low, mut high, mut dims) = (Mixed::default(), Mixed::default(), Vec::new());
    for &dim in &source.dims {
        let mut size = fixed(dim);
        for side in [&mut low, &mut high] {
            if b.swarm.dynamic_shapes && b.one_in(4) {
                side.push_value(b.value("index"));
                size = None;
            } else {
                let amount = b.few(3);
                side.push_number(amount as i64);
                size = size.map(|size| size + amount as u64);
            }
        }
        dims.push(size.map_or(Dim::Dynamic, Dim::Fixed));
    }
    let padding = b.value(source.element);
    let attrs = [
        ("static_low", low.attr(b)),
        ("static_high", high.attr(b)),
        ("nofold", b.maybe(6, "unit")),
    ];
    let groups = [&[source.value][..], &low.values, &high.values];
    let op =
        b.emit_grouped("tensor.pad", &groups, &[b.shaped(Tensor, &dims, source.element)], &attrs);
    let indices = vec!["index"; dims.len()];
    match b.one_in(4) {
        true => b.in_any_order(|b| b.body(op, &indices, "tensor.yield", &[source.element])),
        false => _ = b.region(op, &indices, |b, _| b.emit("tensor.yield", &[padding], &[], &[])),
    }
    Some(())
}

fn concat(b: &mut Builder) -> Option<()> {
    let first = b.ranked_where(Tensor, |first| first.is_plain() && first.rank() > 0)?;
    let (axis, mut dims) = (b.below(first.rank()), first.dims.clone());
    let (mut parts, mut total) = (vec![first.value], fixed(dims[axis]));
    for _ in 0..b.pick(&[1, 1, 2, 0]) {
        dims[axis] = b.pick(&[dims[axis], b.dim()]);
        total = total.zip(fixed(dims[axis])).map(|(total, size)| total + size);
        parts.push(b.shaped_value(Tensor, &dims, first.element));
    }
    dims[axis] = total.map_or(Dim::Dynamic, Dim::Fixed);
    let ty = b.shaped(Tensor, &dims, first.element);
    b.make("tensor.concat", &parts, ty, &[("dim", text!(b, "{axis} : i64"))]);
    Some(())
}

fn gather_or_scatter(b: &mut Builder) -> Option<()> {
    let whole = b.ranked_where(Tensor, |whole| whole.is_plain() && whole.rank() > 0)?;
    let (count, one) = (b.dim(), Dim::Fixed(1));
    let places = b.shaped_value(Tensor, &[count, one], "index");
    let rows = b.shaped(Tensor, &[&[count, one], &whole.dims[1..]].concat(), whole.element);
    if b.one_in(2) {
        b.make("tensor.gather", &[whole.value, places], rows, &[("gather_dims", "array<i64: 0>")]);
    } else {
        let attrs = [("scatter_dims", "array<i64: 0>"), ("unique", "unit")];
        let operands = [b.value(rows), whole.value, places];
        b.make("tensor.scatter", &operands, whole.ty, &attrs);
    }
    Some(())
}
