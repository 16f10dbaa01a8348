//! The vector ops that read and write memrefs and tensors.

use ir::types::Container::{MemRef, Tensor, Vector};
use itertools::Itertools;

use super::linalg::{map_to, select};
use super::vector::{mask, maybe_masked};
use crate::builder::Builder;
use crate::shaped::Ranked;
use crate::table::{Family, Row, row};
use crate::types::is_scalar;

pub(crate) const ROWS: &[Row] = &[
    row(Family::Vector, 12, transfer),
    row(Family::Vector, 3, load_or_store),
    row(Family::Vector, 4, masked_access),
    row(Family::Vector, 1, type_cast),
];

/// A read, a write, or a pair of them at one place.
fn transfer(b: &mut Builder) -> Option<()> {
    let container = b.pick(&[MemRef, MemRef, Tensor]);
    let base = b.ranked_where(container, |base| is_scalar(base.element) && base.element != "i0")?;
    let rank = (base.rank() - b.few(base.rank() + 1)).min(3);
    // Which of the base's axes each axis of the vector runs along.
    let axes = b.permutation(base.rank()).split_off(base.rank() - rank);
    let dims = b.vector_dims(rank);
    let ty = b.shaped(Vector, &dims, base.element);
    let indices = b.indices(&base.dims);
    // A mask's axes are in the base's order.
    let mask_dims = select(&dims, &(0..rank).sorted_by_key(|&axis| axes[axis]).collect_vec());
    let own_mask = (rank > 0 && b.one_in(5)).then(|| mask(b, &mask_dims));
    let writes = b.pick(&[&[false][..], &[true], &[false, true], &[true, false]]);
    let mut source = base.value;
    for &is_write in writes {
        let broadcast =
            (!is_write && rank > 0 && own_mask.is_none() && b.one_in(5)).then(|| b.below(rank));
        let result =
            |axis| if broadcast == Some(axis) { "0".into() } else { format!("d{}", axes[axis]) };
        let attrs = [
            ("permutation_map", map_to(b, base.rank(), (0..rank).map(result))),
            ("in_bounds", b.list((0..rank).map(|axis| broadcast == Some(axis) || b.one_in(2)))),
        ];
        let masked_dims =
            if own_mask.is_none() && broadcast.is_none() { &mask_dims[..] } else { &[] };
        if is_write {
            let results = if container == Tensor { &[base.ty][..] } else { &[] };
            let groups = [&[b.value(ty)][..], &[source], &indices, own_mask.as_slice()];
            maybe_masked(b, masked_dims, results, |b| {
                b.emit_grouped("vector.transfer_write", &groups, results, &attrs)
            });
            source =
                b.site.visible.last().copied().filter(|_| container == Tensor).unwrap_or(source);
        } else {
            let groups = [&[source][..], &indices, &[b.value(base.element)], own_mask.as_slice()];
            maybe_masked(b, masked_dims, &[ty], |b| {
                b.emit_grouped("vector.transfer_read", &groups, &[ty], &attrs)
            });
        }
    }
    Some(())
}

fn contiguous<'a>(b: &mut Builder<'_, 'a>) -> Option<Ranked<'a>> {
    b.ranked_where(MemRef, |base| base.is_plain() && base.rank() > 0 && is_scalar(base.element))
}

fn load_or_store(b: &mut Builder) -> Option<()> {
    let base = contiguous(b)?;
    let ty = b.shaped(Vector, &b.vector_dims(base.rank().min(b.pick(&[1, 1, 2, 0]))), base.element);
    if b.one_in(2) {
        let operands = b.access(&[], &base);
        b.make("vector.load", &operands, ty, &[]);
    } else {
        let stored = b.value(ty);
        let operands = b.access(&[stored], &base);
        b.emit("vector.store", &operands, &[], &[]);
    }
    Some(())
}

/// The six ops that take a place, a mask and a vector.
fn masked_access(b: &mut Builder) -> Option<()> {
    let (base, dims) = (contiguous(b)?, b.vector_dims(1));
    let ty = b.shaped(Vector, &dims, base.element);
    let (load, store) = b.pick(&[
        ("vector.maskedload", "vector.maskedstore"),
        ("vector.gather", "vector.scatter"),
        ("vector.expandload", "vector.compressstore"),
    ]);
    if load == "vector.expandload" && crate::shaped::product(&dims).is_none() {
        return None;
    }
    let mut operands = b.access(&[], &base);
    if load == "vector.gather" {
        operands.push(b.shaped_value(Vector, &dims, b.pick(&["i32", "index"])));
    }
    operands.extend([mask(b, &dims), b.value(ty)]);
    match b.one_in(2) {
        true => b.emit(load, &operands, &[ty], &[]),
        false => b.emit(store, &operands, &[], &[]),
    };
    Some(())
}

fn type_cast(b: &mut Builder) -> Option<()> {
    let base = contiguous(b).filter(|base| base.count() > Some(0))?;
    let ty = b.shaped(MemRef, &[], b.shaped(Vector, &base.dims, base.element));
    b.make("vector.type_cast", &[base.value], ty, &[]);
    Some(())
}
