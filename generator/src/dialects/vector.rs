//! The vector ops that compute on values. Those that touch memory are in `vector_memory`.

use ir::ValueId;
use ir::types::Container::Vector;
use ir::types::Dim;
use itertools::Itertools;

use super::linalg::{projection, select};
use crate::builder::Builder;
use crate::shaped::{Ranked, fixed, product};
use crate::table::{Family, Row, row};
use crate::types::{integer_width, is_float, is_scalar};

const VECTOR: Family = Family::Vector;

pub(crate) const ROWS: &[Row] = &[
    row(VECTOR, 4, broadcast),
    row(VECTOR, 6, extract_or_insert),
    row(VECTOR, 3, strided_slice),
    row(VECTOR, 2, shuffle),
    row(VECTOR, 3, transpose),
    row(VECTOR, 3, shape_cast),
    row(VECTOR, 1, bitcast),
    row(VECTOR, 2, reduction),
    row(VECTOR, 3, multi_reduction),
    row(VECTOR, 1, scan),
    row(VECTOR, 3, contract),
    row(VECTOR, 1, outer_product),
    row(VECTOR, 1, fused_multiply_add),
    row(VECTOR, 1, interleave),
    row(VECTOR, 2, elements),
    row(VECTOR, 1, |b| Some(_ = new_mask(b, &b.vector_dims(1 + b.few(3))))),
    row(VECTOR, 1, step),
    row(VECTOR, 1, |b| any(b, 0).map(|source| super::func::print(b, source.value))),
];

/// A vector of at least this rank.
fn any<'a>(b: &mut Builder<'_, 'a>, rank: usize) -> Option<Ranked<'a>> {
    b.ranked_where(Vector, |vector| vector.rank() >= rank && is_scalar(vector.element))
}

/// The same, without scalable extents.
fn any_fixed<'a>(b: &mut Builder<'_, 'a>, rank: usize) -> Option<Ranked<'a>> {
    any(b, rank).filter(|vector| vector.count().is_some())
}

/// A vector type, or the element type itself if there are no extents.
fn vector_or_scalar<'a>(b: &Builder<'_, 'a>, dims: &[Dim], element: &'a str) -> &'a str {
    if dims.is_empty() { element } else { b.shaped(Vector, dims, element) }
}

fn kind<'a>(b: &Builder<'_, 'a>, element: &str) -> (&'a str, &'a str) {
    let kinds: &[_] = match is_float(element) {
        true => &["add", "mul", "minnumf", "maximumf", "add"],
        false => &["add", "mul", "minui", "maxsi", "and", "or", "xor", "add"],
    };
    ("kind", text!(b, "#vector.kind<{}>", b.pick(kinds)))
}

/// A list of numbers that became a dense array in MLIR 20.
fn numbers<'a>(b: &Builder<'_, 'a>, numbers: impl IntoIterator<Item = usize>) -> &'a str {
    if b.version < 20 { b.list(numbers) } else { b.array("i64", numbers) }
}

fn new_mask(b: &mut Builder, dims: &[Dim]) -> ValueId {
    let ty = b.shaped(Vector, dims, "i1");
    if product(dims).is_none() || dims.is_empty() || b.one_in(2) {
        let sizes = b.values(&vec!["index"; dims.len().max(1)]);
        return b.make("vector.create_mask", &sizes, ty, &[]);
    }
    // If one size is 0, all must be.
    let is_empty = b.one_in(6);
    let size =
        |&dim: &Dim| if is_empty { 0 } else { 1 + b.below(fixed(dim).unwrap_or(1) as usize) };
    b.make(
        "vector.constant_mask",
        &[],
        ty,
        &[("mask_dim_sizes", numbers(b, dims.iter().map(size)))],
    )
}

pub(crate) fn mask(b: &mut Builder, dims: &[Dim]) -> ValueId {
    if b.one_in(3) { b.shaped_value(Vector, dims, "i1") } else { new_mask(b, dims) }
}

/// Runs `emit`, which must add exactly one op; now and then inside a `vector.mask` over `dims`.
pub(crate) fn maybe_masked<'a>(
    b: &mut Builder<'_, 'a>,
    dims: &[Dim],
    results: &[&'a str],
    emit: impl FnOnce(&mut Builder<'_, 'a>) -> ir::OpId,
) {
    if dims.is_empty() || !b.one_in(5) {
        emit(b);
        return;
    }
    let mask = mask(b, dims);
    let op = b.emit("vector.mask", &[mask], results, &[]);
    b.region(op, &[], |b, _| {
        let masked = emit(b);
        b.emit("vector.yield", &b.module[masked].results.clone(), &[], &[]);
    });
}

fn broadcast(b: &mut Builder) -> Option<()> {
    let (dims, element) = (b.vector_dims(b.below(4)), b.scalar_type());
    let stretched =
        |&dim: &Dim| if b.one_in(4) && fixed(dim).is_some() { Dim::Fixed(1) } else { dim };
    let kept = dims[b.below(dims.len() + 1)..].iter().map(stretched).collect_vec();
    let source = b.value(vector_or_scalar(b, &kept, element));
    b.make("vector.broadcast", &[source], b.shaped(Vector, &dims, element), &[]);
    Some(())
}

fn extract_or_insert(b: &mut Builder) -> Option<()> {
    let whole = any(b, usize::from(b.version < 20))?;
    let (outer, inner) = whole.dims.split_at(whole.rank() - b.few(whole.rank() + 1));
    let mut position = crate::slice::Mixed::default();
    for &dim in outer {
        match b.below(12) {
            0..8 => position.push(b, b.below(fixed(dim).unwrap_or(1) as usize) as i64),
            // The poison index.
            8 if b.version >= 21 => position.push_number(-1),
            _ => position.push_value(b.index_into(dim)),
        }
    }
    let (part, attrs) =
        (vector_or_scalar(b, inner, whole.element), [("static_position", position.attr(b))]);
    let operands = [&[whole.value][..], &position.values].concat();
    if b.one_in(2) {
        b.make("vector.extract", &operands, part, &attrs);
    } else {
        let operands = [&[b.value(part)][..], &operands].concat();
        b.make("vector.insert", &operands, whole.ty, &attrs);
    }
    Some(())
}

fn strided_slice(b: &mut Builder) -> Option<()> {
    let whole = any_fixed(b, 1)?;
    let extents =
        whole.dims.iter().filter_map(|&dim| fixed(dim)).map(|size| size as usize).collect_vec();
    let sizes = extents.iter().map(|&size| size - b.few(size)).collect_vec();
    let offsets =
        b.list(extents.iter().zip(&sizes).map(|(extent, size)| b.below(extent - size + 1)));
    let dims = sizes.iter().map(|&size| Dim::Fixed(size as u64)).collect_vec();
    if b.one_in(2) {
        let attrs = [
            ("offsets", offsets),
            ("sizes", b.list(&sizes)),
            ("strides", b.list(vec![1; dims.len()])),
        ];
        b.make(
            "vector.extract_strided_slice",
            &[whole.value],
            b.shaped(Vector, &dims, whole.element),
            &attrs,
        );
    } else {
        let dims = &dims[b.few(dims.len())..];
        let attrs = [("offsets", offsets), ("strides", b.list(vec![1; dims.len()]))];
        let part = b.shaped_value(Vector, dims, whole.element);
        b.make("vector.insert_strided_slice", &[part, whole.value], whole.ty, &attrs);
    }
    Some(())
}

fn shuffle(b: &mut Builder) -> Option<()> {
    let first = any_fixed(b, 1)?;
    let (second, length) = (b.value(first.ty), b.extent().min(8));
    let choices = 2 * fixed(first.dims[0])? as usize;
    let mask = numbers(b, (0..length).map(|_| b.below(choices)));
    let ty = b.shaped(Vector, &[&[Dim::Fixed(length)], &first.dims[1..]].concat(), first.element);
    b.make("vector.shuffle", &[first.value, second], ty, &[("mask", mask)]);
    Some(())
}

fn transpose(b: &mut Builder) -> Option<()> {
    let source = any(b, 0)?;
    let mut order = (0..source.rank()).rev().collect_vec();
    if b.one_in(2) {
        b.shuffle(&mut order);
    }
    let ty = b.shaped(Vector, &select(&source.dims, &order), source.element);
    b.make("vector.transpose", &[source.value], ty, &[("permutation", b.array("i64", order))]);
    Some(())
}

fn shape_cast(b: &mut Builder) -> Option<()> {
    let source = any(b, 0)?;
    let mut dims = source.dims.clone();
    match (source.count(), b.below(4)) {
        (Some(1), 0) => dims.clear(),
        (Some(count), 1) => dims = vec![Dim::Fixed(count)],
        (Some(count), 2) if count % 2 == 0 && dims.len() == 1 => {
            dims = vec![Dim::Fixed(2), Dim::Fixed(count / 2)]
        }
        _ => dims.insert(b.below(dims.len() + 1), Dim::Fixed(1)),
    }
    let cast =
        b.make("vector.shape_cast", &[source.value], b.shaped(Vector, &dims, source.element), &[]);
    if b.one_in(3) {
        b.make("vector.shape_cast", &[cast], source.ty, &[]);
    }
    Some(())
}

/// The same extents, the last of them multiplied.
fn widened(dims: &[Dim], factor: u64) -> Option<Vec<Dim>> {
    let (last, outer) = dims.split_last()?;
    let last = match *last {
        Dim::Fixed(size) => Dim::Fixed(size.checked_mul(factor)?),
        Dim::Scalable(size) => Dim::Scalable(size.checked_mul(factor)?),
        Dim::Dynamic => return None,
    };
    Some([outer, &[last]].concat())
}

fn bitcast(b: &mut Builder) -> Option<()> {
    let (wide, narrow, factor) = b.pick(&[
        ("i32", "i8", 4),
        ("f32", "i32", 1),
        ("f32", "f16", 2),
        ("i8", "i4", 2),
        ("i8", "i1", 8),
    ]);
    let dims = b.vector_dims(1 + b.few(3));
    let mut pair =
        [b.shaped(Vector, &dims, wide), b.shaped(Vector, &widened(&dims, factor)?, narrow)];
    b.shuffle(&mut pair);
    let source = b.value(pair[0]);
    b.make("vector.bitcast", &[source], pair[1], &[]);
    Some(())
}

fn reduction(b: &mut Builder) -> Option<()> {
    let source = any(b, 0).filter(|source| source.rank() <= 1)?;
    let operands = [&[source.value][..], &b.values(&[source.element][..b.below(2)])].concat();
    let results = [source.element];
    maybe_masked(b, &source.dims, &results, |b| {
        b.emit("vector.reduction", &operands, &results, &[kind(b, source.element)])
    });
    Some(())
}

fn multi_reduction(b: &mut Builder) -> Option<()> {
    let source = any(b, 1)?;
    let (reduced, kept): (Vec<_>, Vec<_>) = (0..source.rank()).partition(|_| !b.one_in(2));
    let results = [vector_or_scalar(b, &select(&source.dims, &kept), source.element)];
    let operands = [source.value, b.value(results[0])];
    let attrs = [kind(b, source.element), ("reduction_dims", numbers(b, reduced))];
    maybe_masked(b, &source.dims, &results, |b| {
        b.emit("vector.multi_reduction", &operands, &results, &attrs)
    });
    Some(())
}

fn scan(b: &mut Builder) -> Option<()> {
    let source = any_fixed(b, 1)?;
    let (axis, mut rest) = (b.below(source.rank()), source.dims.clone());
    rest.remove(axis);
    let initial = b.shaped_value(Vector, &rest, source.element);
    let attrs = [
        kind(b, source.element),
        ("reduction_dim", text!(b, "{axis} : i64")),
        ("inclusive", b.pick(&["true", "false"])),
    ];
    b.emit("vector.scan", &[source.value, initial], &[source.ty, b.ty(initial)], &attrs);
    Some(())
}

fn contract(b: &mut Builder) -> Option<()> {
    // The loops of each operand: a dot product, matrix-vector, matrix-matrix and batched ones.
    let (rank, axes): (usize, [&[usize]; 3]) = b.pick(&[
        (1, [&[0][..], &[0], &[]]),
        (2, [&[0, 1], &[1], &[0]]),
        (2, [&[0, 1], &[0, 1], &[]]),
        (3, [&[0, 2], &[2, 1], &[0, 1]]),
        (3, [&[0, 2], &[2, 1], &[0, 1]]),
        (4, [&[0, 1, 3], &[0, 3, 2], &[0, 1, 2]]),
    ]);
    let loops = (0..rank).map(|_| Dim::Fixed(b.extent().min(4))).collect_vec();
    let element = Some(b.scalar_type()).filter(|&ty| ty != "index")?;
    let axes = axes.map(|axes| select(axes, &b.permutation(axes.len())));
    let types = axes.each_ref().map(|axes| vector_or_scalar(b, &select(&loops, axes), element));
    let operands = b.values(&types);
    let iterators = (0..rank).map(|axis| match axes[2].contains(&axis) {
        true => "#vector.iterator_type<parallel>",
        false => "#vector.iterator_type<reduction>",
    });
    let maps = b.list(axes.iter().map(|axes| projection(b, rank, axes)));
    let attrs = [("indexing_maps", maps), ("iterator_types", b.list(iterators)), kind(b, element)];
    maybe_masked(b, &loops, &types[2..], |b| {
        b.emit("vector.contract", &operands, &types[2..], &attrs)
    });
    Some(())
}

fn outer_product(b: &mut Builder) -> Option<()> {
    let (dims, element) = (b.vector_dims(1 + b.below(2)), b.scalar_type());
    if matches!(dims[..], [Dim::Scalable(_), Dim::Fixed(_)]) {
        return None;
    }
    let types = [&dims[..1], &dims[1..], &dims].map(|dims| vector_or_scalar(b, dims, element));
    let operands = b.values(&types[..2 + b.below(2)]);
    b.make("vector.outerproduct", &operands, types[2], &[kind(b, element)]);
    Some(())
}

fn fused_multiply_add(b: &mut Builder) -> Option<()> {
    let ty = b.vector_type(b.swarm.float);
    let operands = b.values(&[ty; 3]);
    b.make("vector.fma", &operands, ty, &[]);
    Some(())
}

fn interleave(b: &mut Builder) -> Option<()> {
    let half = any(b, 1)?;
    let whole = b.shaped(Vector, &widened(&half.dims, 2)?, half.element);
    if b.one_in(2) {
        let other = b.value(half.ty);
        b.make("vector.interleave", &[half.value, other], whole, &[]);
    } else {
        let source = b.value(whole);
        b.emit("vector.deinterleave", &[source], &[half.ty; 2], &[]);
    }
    Some(())
}

fn elements(b: &mut Builder) -> Option<()> {
    let whole = any_fixed(b, 0).filter(|whole| integer_width(whole.element) != Some(0))?;
    let scalars = vec![whole.element; whole.count().filter(|&count| count <= 8)? as usize];
    if b.version >= 21 && b.one_in(2) {
        b.emit("vector.to_elements", &[whole.value], &scalars, &[]);
    }
    let operands = b.values(&scalars);
    b.make("vector.from_elements", &operands, whole.ty, &[]);
    Some(())
}

fn step(b: &mut Builder) -> Option<()> {
    match b.one_in(3) {
        true => b.make("vector.vscale", &[], "index", &[]),
        false => b.make("vector.step", &[], b.shaped(Vector, &b.vector_dims(1), "index"), &[]),
    };
    Some(())
}
