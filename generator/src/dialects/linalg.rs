//! The linalg dialect, on tensors and on buffers. Operand shapes follow from the loops' extents.

use ir::types::{Container, Dim, Shaped};
use ir::{OpId, ValueId};
use itertools::Itertools;

use super::arith;
use crate::builder::Builder;
use crate::shaped::{Ranked, fixed};
use crate::table::Family::{self, Linalg};
use crate::table::{Row, row};
use crate::types::{is_float, is_scalar};

pub(crate) const ROWS: &[Row] = &[
    row(Linalg, 12, generic).nests().defined(),
    row(Linalg, 4, fill).defined(),
    row(Linalg, 4, contraction),
    row(Linalg, 3, convolution),
    row(Linalg, 3, elementwise),
    row(Linalg, 2, map).nests(),
    row(Linalg, 2, reduce),
    row(Linalg, 2, transpose),
    row(Linalg, 2, broadcast),
    row(Linalg, 2, pack),
    row(Linalg, 1, softmax),
];

/// The map from `rank` dimensions to those in `kept`.
pub(crate) fn projection<'a>(b: &Builder<'_, 'a>, rank: usize, kept: &[usize]) -> &'a str {
    map_to(b, rank, kept.iter().map(|axis| format!("d{axis}")))
}

/// The map from `rank` dimensions to some expressions.
pub(crate) fn map_to<'a>(
    b: &Builder<'_, 'a>,
    rank: usize,
    results: impl Iterator<Item = String>,
) -> &'a str {
    let dims = (0..rank).format_with(", ", |axis, write| write(&format_args!("d{axis}")));
    text!(b, "affine_map<({dims}) -> ({})>", results.format(", "))
}

/// The items of `all` at the given places.
pub(crate) fn select<T: Copy>(all: &[T], places: &[usize]) -> Vec<T> {
    places.iter().map(|&place| all[place]).collect()
}

/// Buffers only if the program has other ops on them, and if they may overlap.
fn container(b: &Builder) -> Container {
    if b.well_defined {
        return Container::Tensor;
    }
    let buffers = b.swarm.mix[Family::MemRef as usize] + b.swarm.mix[Family::Affine as usize] > 0;
    if b.one_in(if buffers { 2 } else { 6 }) { Container::MemRef } else { Container::Tensor }
}

/// A first operand with scalar elements, and its kind.
fn source<'a>(b: &mut Builder<'_, 'a>) -> Option<(Container, Ranked<'a>)> {
    let container = container(b);
    Some((container, b.ranked_where(container, |source| is_scalar(source.element))?))
}

fn element<'a>(b: &Builder<'_, 'a>, operand: ValueId) -> &'a str {
    Shaped::parse(b.ty(operand)).map_or(b.ty(operand), |shaped| shaped.element)
}

/// Adds an op that has a result for each tensor among its outputs.
fn structured<'a>(
    b: &mut Builder<'_, 'a>,
    name: &'a str,
    [inputs, outputs]: [&[ValueId]; 2],
    attrs: &[(&'a str, &'a str)],
) -> OpId {
    let mut results = b.module.types_of(outputs);
    results.retain(|ty| ty.starts_with("tensor"));
    match name {
        "linalg.map" | "linalg.reduce" | "linalg.transpose" | "linalg.broadcast" => {
            b.emit(name, &[inputs, outputs].concat(), &results, attrs)
        }
        _ => b.emit_grouped(name, &[inputs, outputs], &results, attrs),
    }
}

/// Gives an op a body that yields what `compute` makes of one element of each operand.
fn payload<'a>(
    b: &mut Builder<'_, 'a>,
    op: OpId,
    compute: impl FnOnce(&mut Builder<'_, 'a>, &[ValueId]) -> ValueId,
) {
    let elements = b.module[op].operands.iter().map(|&operand| element(b, operand)).collect_vec();
    b.region(op, &elements, |b, arguments| {
        let result = compute(b, arguments);
        b.emit("linalg.yield", &[result], &[], &[]);
    });
}

fn generic(b: &mut Builder) -> Option<()> {
    let (container, first) = source(b)?;
    let rank = first.rank();
    let order = b.permutation(rank);
    let mut loops = first.dims.clone();
    order.iter().zip(&first.dims).for_each(|(&axis, &dim)| loops[axis] = dim);
    let has_reductions = b.one_in(3);
    let parallel = (0..rank).filter(|_| !(has_reductions && b.one_in(2))).collect_vec();

    let (mut inputs, mut outputs, mut maps) =
        (vec![first.value], vec![], vec![projection(b, rank, &order)]);
    let operand = |b: &mut Builder, axes: &[usize]| {
        let element = if b.one_in(4) { b.element_type() } else { element(b, first.value) };
        let (shape, extra) = (Some(select(&loops, axes)), b.extra(container, axes.len()));
        b.value(b.module.text(Shaped { container, shape, element, extra }))
    };
    for _ in 0..b.few(3) {
        let axes = b.permutation(rank).into_iter().filter(|_| !b.one_in(4)).collect_vec();
        inputs.push(if axes.is_empty() && b.one_in(2) {
            b.value(first.element)
        } else {
            operand(b, &axes)
        });
        maps.push(projection(b, rank, &axes));
    }
    for _ in 0..b.pick(&[1, 1, 1, 1, 2]) {
        outputs.push(operand(b, &parallel));
        maps.push(projection(b, rank, &parallel));
    }
    // An op without inputs is a fill that may depend on the indices.
    if parallel.len() == rank && b.one_in(8) {
        maps.drain(..inputs.len());
        inputs.clear();
    }
    let iterators = (0..rank).map(|axis| match parallel.contains(&axis) {
        true => "#linalg.iterator_type<parallel>",
        false => "#linalg.iterator_type<reduction>",
    });
    let attrs = [("indexing_maps", b.list(maps)), ("iterator_types", b.list(iterators))];
    let op = structured(b, "linalg.generic", [&inputs, &outputs], &attrs);
    let elements = inputs.iter().chain(&outputs).map(|&operand| element(b, operand)).collect_vec();
    b.region(op, &elements, |b, arguments| {
        if rank > 0 && b.one_in(4) {
            b.make("linalg.index", &[], "index", &[("dim", text!(b, "{} : i64", b.below(rank)))]);
        }
        match b.well_defined {
            // Any other row might touch memory.
            true => b.in_any_order(|b| _ = super::idioms::consume(b, Family::Integer)),
            false => b.fill(b.few(3)),
        }
        let yielded = arith::accumulate(b, &arguments[inputs.len()..]);
        b.emit("linalg.yield", &yielded, &[], &[]);
    });
    Some(())
}

fn fill(b: &mut Builder) -> Option<()> {
    let (_, target) = source(b)?;
    let filler = b.value(target.element);
    let op = structured(b, "linalg.fill", [&[filler], &[target.value]], &[]);
    payload(b, op, |_, arguments| arguments[0]);
    Some(())
}

/// The body of contractions and convolutions.
fn multiply_add(b: &mut Builder, arguments: &[ValueId]) -> ValueId {
    let [multiply, add] = match is_float(b.ty(arguments[0])) {
        true => ["arith.mulf", "arith.addf"],
        false => ["arith.muli", "arith.addi"],
    };
    let product = b.binary(multiply, arguments[0], arguments[1]);
    b.binary(add, arguments[2], product)
}

/// Three operands whose extents are named by letters. An upper-case letter is an input extent
/// that a window slides over: `H` has room for the output's `h` and the window's next letter, `i`.
fn lettered(b: &mut Builder, shapes: [&str; 3]) -> [ValueId; 3] {
    let (container, element) = (container(b), b.scalar_type());
    let mut extents = [None; 26];
    let mut extent = |b: &Builder, letter: u8| {
        let dim = || Some(b.dim()).filter(|&dim| dim != Dim::Fixed(0)).unwrap_or(Dim::Fixed(1));
        *extents[usize::from(letter - b'a')].get_or_insert_with(dim)
    };
    shapes.map(|shape| {
        let dim = |letter: u8| match letter.to_ascii_lowercase() {
            lower if lower == letter => extent(b, letter),
            lower => match (fixed(extent(b, lower)), fixed(extent(b, lower + 1))) {
                (Some(output), Some(window)) => Dim::Fixed(output + window - 1),
                _ => Dim::Dynamic,
            },
        };
        let dims = shape.bytes().map(dim).collect_vec();
        b.shaped_value(container, &dims, element)
    })
}

fn contraction(b: &mut Builder) -> Option<()> {
    let (name, shapes) = b.pick(&[
        ("linalg.matmul", ["mk", "kn", "mn"]),
        ("linalg.matmul", ["mk", "kn", "mn"]),
        ("linalg.batch_matmul", ["bmk", "bkn", "bmn"]),
        ("linalg.batch_reduce_matmul", ["bmk", "bkn", "mn"]),
        ("linalg.matvec", ["mk", "k", "m"]),
        ("linalg.vecmat", ["k", "kn", "n"]),
        ("linalg.batch_matvec", ["bmk", "bk", "bm"]),
        ("linalg.dot", ["k", "k", ""]),
        ("linalg.mmt4d", ["mkac", "nkbc", "mnab"]),
    ]);
    let operands = lettered(b, shapes);
    let op = structured(b, name, [&operands[..2], &operands[2..]], &[]);
    payload(b, op, multiply_add);
    Some(())
}

fn convolution(b: &mut Builder) -> Option<()> {
    let (name, shapes) = b.pick(&[
        ("linalg.conv_1d", ["W", "x", "w"]),
        ("linalg.conv_2d", ["HW", "ix", "hw"]),
        ("linalg.conv_1d_nwc_wcf", ["nWc", "xcf", "nwf"]),
        ("linalg.conv_2d_nhwc_hwcf", ["nHWc", "ixcf", "nhwf"]),
        ("linalg.conv_2d_nchw_fchw", ["ncHW", "fcix", "nfhw"]),
        ("linalg.depthwise_conv_1d_nwc_wc", ["nWc", "xc", "nwc"]),
        ("linalg.depthwise_conv_2d_nhwc_hwc", ["nHWc", "ixc", "nhwc"]),
        ("linalg.depthwise_conv_2d_nhwc_hwcm", ["nHWc", "ixcm", "nhwcm"]),
        ("linalg.pooling_nhwc_sum", ["nHWc", "ix", "nhwc"]),
        ("linalg.pooling_nwc_sum", ["nWc", "x", "nwc"]),
    ]);
    let operands = lettered(b, shapes);
    let op = structured(b, name, [&operands[..2], &operands[2..]], &[]);
    payload(b, op, |b, arguments| match name.contains("pooling") {
        true if is_float(b.ty(arguments[0])) => b.binary("arith.addf", arguments[2], arguments[0]),
        true => b.binary("arith.addi", arguments[2], arguments[0]),
        false => multiply_add(b, arguments),
    });
    Some(())
}

fn elementwise(b: &mut Builder) -> Option<()> {
    let (_, first) = source(b)?;
    let (name, scalar_op, arity) = match is_float(first.element) {
        _ if b.one_in(4) => ("linalg.copy", "", 1),
        true => b.pick(&[
            ("linalg.add", "arith.addf", 2),
            ("linalg.mul", "arith.mulf", 2),
            ("linalg.div", "arith.divf", 2),
            ("linalg.max", "arith.maximumf", 2),
            ("linalg.exp", "math.exp", 1),
            ("linalg.negf", "arith.negf", 1),
        ]),
        false => b.pick(&[("linalg.add", "arith.addi", 2), ("linalg.sub", "arith.subi", 2)]),
    };
    let operands = [&[first.value][..], &b.values(&vec![first.ty; arity])].concat();
    let op = structured(b, name, [&operands[..arity], &operands[arity..]], &[]);
    payload(b, op, |b, arguments| match scalar_op {
        "" => arguments[0],
        _ => b.make(scalar_op, &arguments[..arity], first.element, &[]),
    });
    Some(())
}

fn map(b: &mut Builder) -> Option<()> {
    let (_, target) = source(b)?;
    let inputs = b.values(&vec![target.ty; b.below(3)]);
    let op = structured(b, "linalg.map", [&inputs, &[target.value]], &[]);
    let arguments = vec![target.element; inputs.len() + usize::from(b.version >= 22)];
    b.body(op, &arguments, "linalg.yield", &[target.element]);
    Some(())
}

/// Splits the axes of `whole` in two, and finds a value with the shape of the second part.
fn without_some_axes<'a>(
    b: &mut Builder<'_, 'a>,
    container: Container,
    whole: &Ranked<'a>,
) -> (&'a str, ValueId) {
    let (dropped, kept): (Vec<_>, Vec<_>) = (0..whole.rank()).partition(|_| !b.one_in(2));
    (b.array("i64", dropped), b.shaped_value(container, &select(&whole.dims, &kept), whole.element))
}

fn reduce(b: &mut Builder) -> Option<()> {
    let (container, input) = source(b)?;
    let (axes, output) = without_some_axes(b, container, &input);
    let op = structured(b, "linalg.reduce", [&[input.value], &[output]], &[("dimensions", axes)]);
    payload(b, op, |b, pair| b.binary(arith::reduction_of(b, input.element), pair[0], pair[1]));
    Some(())
}

fn broadcast(b: &mut Builder) -> Option<()> {
    let (container, output) = source(b)?;
    let (axes, input) = without_some_axes(b, container, &output);
    let op =
        structured(b, "linalg.broadcast", [&[input], &[output.value]], &[("dimensions", axes)]);
    payload(b, op, |_, arguments| arguments[0]);
    Some(())
}

fn transpose(b: &mut Builder) -> Option<()> {
    // The verifier itself crashes on rank 0.
    let (container, input) = source(b).filter(|(_, input)| input.rank() > 0)?;
    let order = b.permutation(input.rank());
    let output = b.shaped_value(container, &select(&input.dims, &order), input.element);
    let attrs = [("permutation", b.array("i64", order))];
    let op = structured(b, "linalg.transpose", [&[input.value], &[output]], &attrs);
    payload(b, op, |_, arguments| arguments[0]);
    Some(())
}

/// Packs one axis into tiles, or unpacks it. These ops moved here from tensor in MLIR 21.
fn pack(b: &mut Builder) -> Option<()> {
    let flat = b.ranked_where(Container::Tensor, |x| {
        x.is_plain() && x.rank() > 0 && x.count() != Some(0)
    })?;
    let (axis, tile, mut dims) = (b.below(flat.rank()), b.extent(), flat.dims.clone());
    let needs_padding = fixed(dims[axis]).is_some_and(|size| size % tile != 0);
    dims[axis] = fixed(dims[axis]).map_or(Dim::Dynamic, |size| Dim::Fixed(size.div_ceil(tile)));
    let order = b.permutation(dims.len());
    let dims = [select(&dims, &order), vec![Dim::Fixed(tile)]].concat();
    let packed = b.shaped_value(Container::Tensor, &dims, flat.element);
    let attrs = [
        ("inner_dims_pos", b.array("i64", [axis])),
        ("static_inner_tiles", b.array("i64", [tile])),
        ("outer_dims_perm", if order.is_sorted() { "" } else { b.array("i64", order) }),
    ];
    let dialect = if b.version >= 21 { "linalg" } else { "tensor" };
    if b.one_in(2) {
        b.make(text!(b, "{dialect}.unpack"), &[packed, flat.value], flat.ty, &attrs);
    } else {
        let padding = b.values(&vec![flat.element; usize::from(needs_padding || b.one_in(4))]);
        let groups = [&[flat.value][..], &[packed], &padding, &[]];
        b.emit_grouped(text!(b, "{dialect}.pack"), &groups, &[b.ty(packed)], &attrs);
    }
    Some(())
}

fn softmax(b: &mut Builder) -> Option<()> {
    let input =
        b.ranked_where(Container::Tensor, |input| input.rank() > 0 && is_float(input.element))?;
    let operands = [input.value, b.value(input.ty)];
    let axis = text!(b, "{} : i64", b.below(input.rank()));
    b.make("linalg.softmax", &operands, input.ty, &[("dimension", axis)]);
    Some(())
}
