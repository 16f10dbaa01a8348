//! The memref dialect. In well-defined mode a buffer is filled as it is made, is never freed
//! while visible, and never leaves its region.

use ir::ValueId;
use ir::types::Container::{MemRef, Tensor};
use ir::types::{Dim, Shaped};
use itertools::Itertools;

use super::reshape;
use crate::builder::Builder;
use crate::functions::Host;
use crate::shaped::{Ranked, fixed};
use crate::slice::{DYNAMIC, Mixed, Slice};
use crate::table::{Family, Row, row};
use crate::types::{is_float, is_integer, is_scalar};

const MEMREF: Family = Family::MemRef;

pub(crate) const ROWS: &[Row] = &[
    row(MEMREF, 6, |b| b.ranked(MemRef).map(|source| load(b, &source))).defined(),
    row(MEMREF, 6, store).when(|b| b.can_write()).defined(),
    row(MEMREF, 2, |b| allocate(b, b.ranked_type(MemRef)).map(drop)).defined(),
    row(MEMREF, 2, dealloc).defined(),
    row(MEMREF, 2, copy).when(|b| b.can_write()).defined(),
    row(MEMREF, 4, subview).defined(),
    row(MEMREF, 1, reinterpret_cast),
    row(MEMREF, 1, view),
    row(MEMREF, 1, transpose).defined(),
    row(MEMREF, 1, realloc),
    row(MEMREF, 2, metadata),
    row(MEMREF, 1, memory_space_cast),
    row(MEMREF, 2, global).defined(),
    row(MEMREF, 1, atomic).when(|b| b.can_write()),
    row(MEMREF, 1, dma),
    row(MEMREF, 1, alloca_scope).nests().defined(),
    row(MEMREF, 1, |b| reshape::dim(b, MemRef)).defined(),
    row(MEMREF, 1, |b| reshape::rank(b, MemRef)),
    row(MEMREF, 2, |b| reshape::cast(b, MemRef)).defined(),
    row(MEMREF, 1, |b| reshape::collapse(b, MemRef)).defined(),
    row(MEMREF, 1, |b| reshape::expand(b, MemRef)).defined(),
    row(MEMREF, 1, |b| reshape::reshape(b, MemRef)),
];

/// A new buffer. `None` if the type is unranked or its layout needs symbols.
pub(crate) fn allocate<'a>(b: &mut Builder<'_, 'a>, ty: &'a str) -> Option<ValueId> {
    let shaped = Shaped::parse(ty).filter(|shaped| !shaped.extra.contains(['?', '[']))?;
    let dims = shaped.shape?;
    let sizes = b.dynamic_sizes(&dims);
    // Only some functions are allocation scopes.
    let on_stack = matches!(b.frame.host, Host::Func | Host::Gpu) && b.one_in(2);
    let name = if on_stack { "memref.alloca" } else { "memref.alloc" };
    let op = b.emit_grouped(name, &[&sizes, &[]], &[ty], &[("alignment", b.maybe(8, "64 : i64"))]);
    let buffer = b.module[op].results[0];
    if b.well_defined {
        let filler = b.value(shaped.element);
        initialize(b, &dims, &mut vec![filler, buffer]);
    }
    Some(buffer)
}

/// Nests a loop for each extent around a store. `store` holds its operands so far.
fn initialize(b: &mut Builder, dims: &[Dim], store: &mut Vec<ValueId>) {
    let Some((&dim, inner)) = dims.split_first() else {
        b.emit("memref.store", store, &[], &[]);
        return;
    };
    // Only a buffer whose indices are all constant can be split into scalars.
    if let (Dim::Fixed(size @ ..=3), true) = (dim, b.one_in(2)) {
        for place in 0..size as i64 {
            let mut store = [&store[..], &[b.index(place)]].concat();
            store[0] = b.value(b.ty(store[0]));
            initialize(b, inner, &mut store);
        }
        return;
    }
    let bounds = [0, fixed(dim).unwrap_or(0) as i64, 1].map(|number| b.index(number));
    let op = b.emit("scf.for", &bounds, &[], &[]);
    b.region(op, &["index"], |b, index| {
        store.push(index[0]);
        // Equal elements would hide a wrong index.
        if let ty @ ("i8" | "i16" | "i32" | "i64") = b.ty(store[0]) {
            let offset = b.make("arith.index_cast", index, ty, &[]);
            store[0] = b.binary("arith.addi", store[0], offset);
        }
        initialize(b, inner, store);
        b.terminate("scf.yield", &[]);
    });
}

/// Reads from the nearest local buffers, so that what was stored in them can be returned.
pub(crate) fn observe(b: &mut Builder) {
    let local = b.site.visible.iter().rev().filter(|&&value| {
        b.ty(value).starts_with("memref") && b.module.defining_op(value).is_some()
    });
    for buffer in local.filter_map(|&value| b.view(value)).take(2).collect_vec() {
        load(b, &buffer);
    }
}

fn load<'a>(b: &mut Builder<'_, 'a>, source: &Ranked<'a>) {
    let operands = b.access(&[], source);
    b.make("memref.load", &operands, source.element, &[("nontemporal", b.maybe(16, "true"))]);
}

fn store(b: &mut Builder) -> Option<()> {
    let target = b.ranked(MemRef)?;
    let stored = b.value(target.element);
    let operands = b.access(&[stored], &target);
    b.emit("memref.store", &operands, &[], &[]);
    Some(())
}

/// A buffer that is used for a while and freed. Then it is hidden, with all that may be a view of it.
fn scratch(b: &mut Builder) -> Option<()> {
    let buffer = allocate(b, b.ranked_type(MemRef))?;
    b.fill(1 + b.few(3));
    observe(b);
    if b.module[b.module.defining_op(buffer)?].name == "memref.alloc" {
        b.emit("memref.dealloc", &[buffer], &[], &[]);
    }
    let module = &*b.module;
    b.site
        .visible
        .retain(|value| value.index() < buffer.index() || !module[*value].ty.starts_with("memref"));
    Some(())
}

fn dealloc(b: &mut Builder) -> Option<()> {
    if b.well_defined {
        return scratch(b);
    }
    let buffer = b.find(|ty| ty.starts_with("memref<"))?;
    b.emit("memref.dealloc", &[buffer], &[], &[]);
    Some(())
}

fn copy(b: &mut Builder) -> Option<()> {
    let source = b.ranked(MemRef)?;
    let ty = b.shaped(MemRef, &source.dims, source.element);
    // Visible buffers may overlap.
    let target = if b.well_defined { allocate(b, ty)? } else { b.value(ty) };
    b.emit("memref.copy", &[source.value, target], &[], &[]);
    Some(())
}

/// The offset and strides of a buffer, with [`DYNAMIC`] for what is not known.
struct Layout {
    offset: i64,
    strides: Vec<i64>,
}

fn multiply(left: i64, right: i64) -> i64 {
    match (left, right) {
        (0, _) | (_, 0) => 0,
        (DYNAMIC, _) | (_, DYNAMIC) => DYNAMIC,
        _ => left.checked_mul(right).unwrap_or(DYNAMIC),
    }
}

impl Layout {
    /// `None` for a buffer that is empty, is in a memory space or has a map for its layout.
    fn of(buffer: &Ranked) -> Option<Self> {
        if buffer.dims.contains(&Dim::Fixed(0)) {
            return None;
        }
        if buffer.is_plain() {
            let mut strides = vec![1; buffer.rank()];
            for axis in (1..buffer.rank()).rev() {
                let size = fixed(buffer.dims[axis]).map_or(DYNAMIC, |size| size as i64);
                strides[axis - 1] = multiply(strides[axis], size);
            }
            return Some(Layout { offset: 0, strides });
        }
        let number = |text: &str| if text == "?" { Some(DYNAMIC) } else { text.parse().ok() };
        let (strides, rest) = ir::text::inside(buffer.extra, "strided<[")?.split_once(']')?;
        let offset = if rest.is_empty() { 0 } else { number(rest.strip_prefix(", offset: ")?)? };
        let strides: Vec<_> = ir::text::split_list(strides).map(number).collect::<Option<_>>()?;
        // An earlier mutation may have left a type that MLIR would reject.
        (strides.len() == buffer.rank()).then_some(Layout { offset, strides })
    }

    fn ty<'a>(&self, b: &Builder<'_, 'a>, dims: Vec<Dim>, element: &'a str) -> &'a str {
        let show = |&number: &i64| if number == DYNAMIC { "?".into() } else { number.to_string() };
        let strides = self.strides.iter().map(show).format(", ");
        let extra = match self.offset {
            0 => text!(b, "strided<[{strides}]>"),
            offset => text!(b, "strided<[{strides}], offset: {}>", show(&offset)),
        };
        b.module.text(Shaped { container: MemRef, shape: Some(dims), element, extra })
    }
}

fn strided<'a>(b: &mut Builder<'_, 'a>) -> Option<(Ranked<'a>, Layout)> {
    let buffer = b.ranked_where(MemRef, |buffer| Layout::of(buffer).is_some())?;
    Layout::of(&buffer).map(|layout| (buffer, layout))
}

fn subview(b: &mut Builder) -> Option<()> {
    let (source, mut layout) = strided(b)?;
    let slice = Slice::draw(b, &source.dims);
    for (axis, stride) in layout.strides.iter_mut().enumerate() {
        layout.offset = match (layout.offset, multiply(slice.offsets.numbers[axis], *stride)) {
            (DYNAMIC, _) | (_, DYNAMIC) => DYNAMIC,
            (offset, skipped) => offset.saturating_add(skipped),
        };
        *stride = multiply(*stride, slice.strides.numbers[axis]);
    }
    let dims = slice.dims(b);
    layout.strides.drain(..source.rank() - dims.len());
    slice.emit(b, "memref.subview", &[source.value], &[layout.ty(b, dims, source.element)]);
    Some(())
}

fn reinterpret_cast(b: &mut Builder) -> Option<()> {
    let (source, _) = strided(b)?;
    let dims = b.dims(b.rank());
    let mut slice = Slice { sizes: Mixed::of_dims(b, &dims), ..Slice::default() };
    slice.offsets.push(b, b.few(4) as i64);
    for _ in &dims {
        slice.strides.push(b, b.pick(&[1, b.extent() as i64]));
    }
    let layout =
        Layout { offset: slice.offsets.numbers[0], strides: slice.strides.numbers.to_vec() };
    slice.emit(
        b,
        "memref.reinterpret_cast",
        &[source.value],
        &[layout.ty(b, dims, source.element)],
    );
    Some(())
}

fn transpose(b: &mut Builder) -> Option<()> {
    let (source, mut layout) = strided(b).filter(|(source, _)| source.rank() > 0)?;
    let order = b.permutation(source.rank());
    layout.strides = order.iter().map(|&axis| layout.strides[axis]).collect();
    let ty = layout.ty(b, order.iter().map(|&axis| source.dims[axis]).collect(), source.element);
    let map = super::linalg::projection(b, order.len(), &order);
    b.make("memref.transpose", &[source.value], ty, &[("permutation", map)]);
    Some(())
}

fn view(b: &mut Builder) -> Option<()> {
    let dims = b.dims(b.rank());
    let bytes = b.value(b.pick(&["memref<2048xi8>", "memref<?xi8>"]));
    let operands = [&[bytes, b.value("index")][..], &b.dynamic_sizes(&dims)].concat();
    b.make("memref.view", &operands, b.shaped(MemRef, &dims, b.element_type()), &[]);
    Some(())
}

fn realloc(b: &mut Builder) -> Option<()> {
    let source = b.ranked_where(MemRef, |source| source.is_plain() && source.rank() == 1)?;
    let dims = b.dims(1);
    let operands = [&[source.value][..], &b.dynamic_sizes(&dims)].concat();
    b.make("memref.realloc", &operands, b.shaped(MemRef, &dims, source.element), &[]);
    Some(())
}

fn metadata(b: &mut Builder) -> Option<()> {
    let (source, _) = strided(b)?;
    match b.below(4) {
        0 => b.emit("memref.extract_aligned_pointer_as_index", &[source.value], &["index"], &[]),
        1 => {
            let results = if b.version >= 21 { &[source.ty][..] } else { &[] };
            b.emit(
                "memref.assume_alignment",
                &[source.value],
                results,
                &[("alignment", "16 : i32")],
            )
        }
        _ => {
            let mut results = vec!["index"; 2 + 2 * source.rank()];
            results[0] = b.shaped(MemRef, &[], source.element);
            b.emit("memref.extract_strided_metadata", &[source.value], &results, &[])
        }
    };
    Some(())
}

fn memory_space_cast(b: &mut Builder) -> Option<()> {
    let Ranked { value, dims, element, .. } = b.ranked_where(MemRef, Ranked::is_plain)?;
    let extra = b.pick(&["1", "#gpu.address_space<global>"]);
    let ty = b.module.text(Shaped { container: MemRef, shape: Some(dims), element, extra });
    b.make("memref.memory_space_cast", &[value], ty, &[]);
    Some(())
}

fn global(b: &mut Builder) -> Option<()> {
    let global = match b.choose(b.symbols("memref.global")) {
        Some(global) if b.one_in(2) => global,
        _ => {
            let dims: Vec<_> = (0..b.rank()).map(|_| Dim::Fixed(b.extent())).collect();
            let element = b.scalar_type();
            let contents = b.literal(b.shaped(Tensor, &dims, element))?;
            let attrs = [
                ("sym_name", b.new_symbol("g")),
                ("sym_visibility", if b.wild(4) { "" } else { "\"private\"" }),
                ("type", b.shaped(MemRef, &dims, element)),
                ("initial_value", if b.wild(3) { b.pick(&["unit", ""]) } else { contents }),
                ("constant", b.maybe(3, "unit")),
            ];
            b.at_top_level(|b| b.emit("memref.global", &[], &[], &attrs))?
        }
    };
    let ty = b.module[global].attr("type")?;
    b.make("memref.get_global", &[], ty, &[("name", b.reference(global)?)]);
    Some(())
}

/// The number of a kind of atomic update or affine reduction that suits the type.
pub(crate) fn atomic_kind(b: &Builder, ty: &str) -> Option<usize> {
    // Addition, multiplication, extrema and bitwise ops. MLIR 22 renumbered them.
    let kinds: &[usize] = match (is_float(ty), b.version >= 22) {
        (true, true) => &[0, 4, 8, 12],
        (true, false) => &[0, 3, 6, 9],
        _ if !is_integer(ty) || ty == "index" => return None,
        (false, true) => &[1, 2, 13, 14],
        (false, false) => &[1, 10, 11, 12],
    };
    Some(b.pick(kinds))
}

fn atomic(b: &mut Builder) -> Option<()> {
    let target = b.ranked_where(MemRef, |x| is_scalar(x.element) && x.element != "index")?;
    let ty = target.element;
    if b.one_in(2) {
        let kind = text!(b, "{} : i64", atomic_kind(b, ty)?);
        let update = b.value(ty);
        let operands = b.access(&[update], &target);
        b.make("memref.atomic_rmw", &operands, ty, &[("kind", kind)]);
        return Some(());
    }
    let (other, operands) = (b.value(ty), b.access(&[], &target));
    let op = b.emit("memref.generic_atomic_rmw", &operands, &[ty], &[]);
    b.region(op, &[ty], |b, old| {
        let new = b.binary(super::arith::reduction_of(b, ty), old[0], other);
        b.emit("memref.atomic_yield", &[new], &[], &[]);
    });
    Some(())
}

fn dma(b: &mut Builder) -> Option<()> {
    let source = b.ranked_where(MemRef, Ranked::is_plain)?;
    let target = b.value(source.ty);
    let (target, count) = (b.view(target)?, b.value("index"));
    let tag = [b.value("memref<1xi32>"), b.index(0)];
    let operands = [&b.access(&[], &source)[..], &b.access(&[], &target), &[count], &tag].concat();
    b.emit("memref.dma_start", &operands, &[], &[]);
    b.emit("memref.dma_wait", &[tag[0], tag[1], count], &[], &[]);
    Some(())
}

fn alloca_scope(b: &mut Builder) -> Option<()> {
    let results = b.carried_types(b.below(2));
    let op = b.emit("memref.alloca_scope", &[], &results, &[]);
    b.body(op, &[], "memref.alloca_scope.return", &results);
    Some(())
}
