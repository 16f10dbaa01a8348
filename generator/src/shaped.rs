//! Operands that are tensors, memrefs or vectors, and indices into them.

use ir::types::{Container, Dim, Shaped};
use ir::{List, ValueId};

use crate::builder::Builder;

/// A value of a ranked type, with the type taken apart.
#[derive(Clone)]
pub(crate) struct Ranked<'a> {
    pub value: ValueId,
    pub ty: &'a str,
    pub dims: Vec<Dim>,
    pub element: &'a str,
    /// Layout, memory space or encoding.
    pub extra: &'a str,
}

impl Ranked<'_> {
    pub fn rank(&self) -> usize {
        self.dims.len()
    }

    /// Whether it has no layout, memory space or encoding.
    pub fn is_plain(&self) -> bool {
        self.extra.is_empty()
    }

    /// How many elements it has, if that is fixed.
    pub fn count(&self) -> Option<u64> {
        product(&self.dims)
    }
}

/// The product of fixed extents.
pub(crate) fn product(dims: &[Dim]) -> Option<u64> {
    dims.iter().try_fold(1u64, |product, &dim| product.checked_mul(fixed(dim)?))
}

pub(crate) fn fixed(dim: Dim) -> Option<u64> {
    if let Dim::Fixed(size) = dim { Some(size) } else { None }
}

impl<'a> Builder<'_, 'a> {
    /// `None` unless the value has a ranked type.
    pub fn view(&self, value: ValueId) -> Option<Ranked<'a>> {
        let ty = self.ty(value);
        let Shaped { shape, element, extra, .. } = Shaped::parse(ty)?;
        Some(Ranked { value, ty, dims: shape?, element, extra })
    }

    /// A ranked value that `accept` takes: a visible one, or one new try.
    pub fn ranked_where(
        &mut self,
        container: Container,
        accept: impl Fn(&Ranked<'a>) -> bool,
    ) -> Option<Ranked<'a>> {
        let keyword = match container {
            Container::Tensor => "tensor<",
            Container::MemRef => "memref<",
            Container::Vector => "vector<",
        };
        // Indices can be kept in bounds only if the bounds are known and not empty.
        let well_defined = self.well_defined;
        let fits =
            |ranked: &Ranked<'a>| accept(ranked) && !(well_defined && ranked.count() < Some(1));
        let visible = self.find_value(|value| {
            self.ty(value).starts_with(keyword) && self.view(value).is_some_and(|r| fits(&r))
        });
        let value = match visible {
            Some(value) if !self.one_in(8) => value,
            _ => self.fresh(self.ranked_type(container)),
        };
        self.view(value).filter(fits)
    }

    /// Any ranked value of this kind.
    pub fn ranked(&mut self, container: Container) -> Option<Ranked<'a>> {
        self.ranked_where(container, |_| true)
    }

    /// A value of exactly this shape.
    pub fn shaped_value(
        &mut self,
        container: Container,
        dims: &[Dim],
        element: &'a str,
    ) -> ValueId {
        self.value(self.shaped(container, dims, element))
    }

    /// An index into an extent; in bounds in well-defined mode, and mostly so otherwise.
    pub fn index_into(&mut self, dim: Dim) -> ValueId {
        let Some(size @ 1..) = fixed(dim).map(|size| size as i64) else {
            return self.value("index");
        };
        let in_bounds = self.find_value(|value| {
            self.range(value).is_some_and(|(low, high)| low >= 0 && high < size && low < high)
                && self.ty(value) == "index"
        });
        match (in_bounds, self.below(4)) {
            (Some(value), 0..3) => value,
            (_, 0 | 1) => self.index(self.between(0, size.min(64) - 1)),
            _ if !self.well_defined => self.value("index"),
            _ => {
                let (any, size) = (self.value("index"), self.index(size));
                self.binary("arith.remui", any, size)
            }
        }
    }

    pub fn indices(&mut self, dims: &[Dim]) -> List<ValueId> {
        dims.iter().map(|&dim| self.index_into(dim)).collect()
    }

    /// `first`, then indices into `ranked`.
    pub fn access(&mut self, first: &[ValueId], ranked: &Ranked) -> Vec<ValueId> {
        [first, &[ranked.value], &self.indices(&ranked.dims)].concat()
    }

    /// A size for each dynamic extent.
    pub fn dynamic_sizes(&mut self, dims: &[Dim]) -> List<ValueId> {
        dims.iter().filter(|&&dim| dim == Dim::Dynamic).map(|_| self.value("index")).collect()
    }
}
