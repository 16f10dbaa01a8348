//! The bufferization dialect, which joins tensors to memrefs.

use ir::types::Container::{MemRef, Tensor};

use crate::builder::Builder;
use crate::shaped::Ranked;
use crate::table::Family::Bufferization;
use crate::table::{Row, row};

pub(crate) const ROWS: &[Row] = &[
    row(Bufferization, 4, alloc_tensor),
    row(Bufferization, 4, to_tensor),
    row(Bufferization, 4, to_buffer),
    row(Bufferization, 4, clone),
    row(Bufferization, 3, materialize),
    row(Bufferization, 3, dealloc),
    row(Bufferization, 1, dealloc_tensor),
];

/// A tensor or memref whose elements could be in either.
fn convertible<'a>(b: &mut Builder<'_, 'a>, container: ir::types::Container) -> Option<Ranked<'a>> {
    b.ranked_where(container, |source| !source.element.starts_with(['!', 'm']))
}

fn alloc_tensor(b: &mut Builder) -> Option<()> {
    let model = b.ranked(Tensor)?;
    let copied = b.one_in(3).then_some(model.value);
    let sizes = b.dynamic_sizes(if copied.is_some() { &[] } else { &model.dims });
    let attrs = [("memory_space", b.maybe(8, "1 : i64"))];
    b.emit_grouped(
        "bufferization.alloc_tensor",
        &[&sizes, copied.as_slice(), &[]],
        &[model.ty],
        &attrs,
    );
    Some(())
}

fn to_tensor(b: &mut Builder) -> Option<()> {
    let source = convertible(b, MemRef)?;
    // One-shot bufferization declines a program without `restrict`.
    let attrs =
        [("restrict", if b.one_in(6) { "" } else { "unit" }), ("writable", b.maybe(2, "unit"))];
    b.make(
        "bufferization.to_tensor",
        &[source.value],
        b.shaped(Tensor, &source.dims, source.element),
        &attrs,
    );
    Some(())
}

fn to_buffer(b: &mut Builder) -> Option<()> {
    let source = convertible(b, Tensor).filter(|source| b.version >= 21 || source.is_plain())?;
    let name = if b.version >= 21 { "bufferization.to_buffer" } else { "bufferization.to_memref" };
    let ty = b.shaped(MemRef, &source.dims, source.element);
    b.make(name, &[source.value], ty, &[("read_only", b.maybe(3, "unit"))]);
    Some(())
}

fn clone(b: &mut Builder) -> Option<()> {
    let source =
        b.find(|ty| ty.starts_with("memref<")).unwrap_or_else(|| b.value(b.ranked_type(MemRef)));
    let copy = b.make("bufferization.clone", &[source], b.ty(source), &[]);
    if b.one_in(3) {
        b.emit("memref.dealloc", &[b.pick(&[source, copy])], &[], &[]);
    }
    Some(())
}

fn materialize(b: &mut Builder) -> Option<()> {
    const NAME: &str = "bufferization.materialize_in_destination";
    let source = convertible(b, Tensor)?;
    if b.one_in(2) {
        let target = b.value(source.ty);
        b.make(NAME, &[source.value, target], source.ty, &[]);
    } else {
        let target = b.shaped_value(MemRef, &source.dims, source.element);
        b.emit(
            NAME,
            &[source.value, target],
            &[],
            &[("writable", "unit"), ("restrict", b.maybe(2, "unit"))],
        );
    }
    Some(())
}

fn dealloc(b: &mut Builder) -> Option<()> {
    let mut buffers =
        || (0..b.below(3)).filter_map(|_| Some(b.ranked(MemRef)?.value)).collect::<Vec<_>>();
    let (freed, retained) = (buffers(), buffers());
    let conditions = b.values(&vec!["i1"; freed.len()]);
    b.emit_grouped(
        "bufferization.dealloc",
        &[&freed, &conditions, &retained],
        &vec!["i1"; retained.len()],
        &[],
    );
    Some(())
}

fn dealloc_tensor(b: &mut Builder) -> Option<()> {
    let tensor = b.find(|ty| ty.starts_with("tensor<"))?;
    b.emit("bufferization.dealloc_tensor", &[tensor], &[], &[]);
    Some(())
}
