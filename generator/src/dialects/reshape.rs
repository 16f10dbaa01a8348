//! The ops that tensor and memref have in common.

use ir::types::{Container, Dim, Shaped};

use crate::builder::Builder;
use crate::shaped::{Ranked, product};
use crate::slice::Mixed;

fn name<'a>(b: &Builder<'_, 'a>, container: Container, op: &str) -> &'a str {
    text!(b, "{}.{op}", if container == Container::Tensor { "tensor" } else { "memref" })
}

pub(crate) fn dim(b: &mut Builder, container: Container) -> Option<()> {
    let source = b.ranked_where(container, |source| source.rank() > 0)?;
    let axis = b.index_into(Dim::Fixed(source.rank() as u64));
    b.make(name(b, container, "dim"), &[source.value, axis], "index", &[]);
    Some(())
}

pub(crate) fn rank(b: &mut Builder, container: Container) -> Option<()> {
    let keyword = if container == Container::Tensor { "tensor<" } else { "memref<" };
    let source = b.find(|ty| ty.starts_with(keyword))?;
    b.make(name(b, container, "rank"), &[source], "index", &[]);
    Some(())
}

/// Forgets or claims extents or the rank, and at times casts back.
pub(crate) fn cast(b: &mut Builder, container: Container) -> Option<()> {
    let source = b.ranked_where(container, Ranked::is_plain)?;
    let other = |&dim: &Dim| match dim {
        _ if b.one_in(3) => dim,
        Dim::Dynamic => Dim::Fixed(b.extent()),
        _ => Dim::Dynamic,
    };
    let shape = (!b.wild(4)).then(|| source.dims.iter().map(other).collect());
    let ty = b.module.text(Shaped { container, shape, element: source.element, extra: "" });
    let cast = b.make(name(b, container, "cast"), &[source.value], ty, &[]);
    if b.well_defined {
        // Extents that the type has forgotten cannot be guarded.
        b.site.visible.pop();
    }
    if b.well_defined || b.one_in(3) {
        b.make(name(b, container, "cast"), &[cast], source.ty, &[]);
    }
    Some(())
}

/// Groups neighbouring extents. Gives the reassociation and the extent of each group.
fn group<'a>(b: &Builder<'_, 'a>, dims: &[Dim]) -> (&'a str, Vec<Dim>) {
    if dims.iter().all(|&dim| dim == Dim::Fixed(1)) && (dims.len() < 2 || b.one_in(2)) {
        return ("[]", Vec::new());
    }
    let joined = b.below(dims.len() - 1);
    let places: Vec<_> = (0..dims.len()).collect();
    let groups: Vec<_> = places.chunk_by(|&left, _| left == joined || b.one_in(3)).collect();
    let extent = |group: &&[usize]| {
        product(&dims[group[0]..][..group.len()]).map_or(Dim::Dynamic, Dim::Fixed)
    };
    (b.list(groups.iter().map(|&group| b.list(group))), groups.iter().map(extent).collect())
}

pub(crate) fn collapse(b: &mut Builder, container: Container) -> Option<()> {
    let collapsible = |x: &Ranked| x.is_plain() && (x.rank() > 1 || x.dims == [Dim::Fixed(1)]);
    let source = b.ranked_where(container, |x| collapsible(x) && x.count() != Some(0))?;
    let (groups, dims) = group(b, &source.dims);
    let ty = b.shaped(container, &dims, source.element);
    b.make(name(b, container, "collapse_shape"), &[source.value], ty, &[("reassociation", groups)]);
    Some(())
}

pub(crate) fn expand(b: &mut Builder, container: Container) -> Option<()> {
    let (dims, element) = (b.dims(2 + b.few(if b.well_defined { 1 } else { 3 })), b.scalar_type());
    if dims.contains(&Dim::Fixed(0)) {
        return None;
    }
    let (groups, collapsed) = group(b, &dims);
    let source = b.shaped_value(container, &collapsed, element);
    let sizes = Mixed::of_dims(b, &dims);
    let attrs = [("reassociation", groups), ("static_output_shape", sizes.attr(b))];
    let operands = [&[source][..], &sizes.values].concat();
    b.make(
        name(b, container, "expand_shape"),
        &operands,
        b.shaped(container, &dims, element),
        &attrs,
    );
    Some(())
}

/// A reshape whose new extents are in an operand.
pub(crate) fn reshape(b: &mut Builder, container: Container) -> Option<()> {
    let source = b.ranked_where(container, Ranked::is_plain)?;
    let rank = 1 + b.below(3);
    let sizes = b.shaped_value(container, &[Dim::Fixed(rank as u64)], b.pick(&["index", "i32"]));
    let ty = b.shaped(container, &vec![Dim::Dynamic; rank], source.element);
    b.make(name(b, container, "reshape"), &[source.value, sizes], ty, &[]);
    Some(())
}
