//! Lists that mix numbers and values, and the slices made of three such lists.

use ir::types::Dim;
use ir::{List, OpId, ValueId};

use crate::builder::Builder;
use crate::shaped::fixed;

/// What stands for a value in a static list.
pub(crate) const DYNAMIC: i64 = i64::MIN;

/// The two halves of a list such as `[%i, 0, 4]`.
#[derive(Default)]
pub(crate) struct Mixed {
    pub numbers: List<i64>,
    pub values: List<ValueId>,
}

impl Mixed {
    pub fn push_number(&mut self, number: i64) {
        self.numbers.push(number);
    }

    pub fn push_value(&mut self, value: ValueId) {
        self.numbers.push(DYNAMIC);
        self.values.push(value);
    }

    /// Adds `number`, now and then as a constant op for a canonicalizer to fold back.
    pub fn push(&mut self, b: &mut Builder, number: i64) {
        match b.one_in(5) {
            true => self.push_value(b.index(number)),
            false => self.push_number(number),
        }
    }

    /// The sizes of a shape.
    pub fn of_dims(b: &mut Builder, dims: &[Dim]) -> Self {
        let numbers = dims.iter().map(|&dim| fixed(dim).map_or(DYNAMIC, |size| size as i64));
        Mixed { numbers: numbers.collect(), values: b.dynamic_sizes(dims) }
    }

    /// The shape with these sizes.
    pub fn dims(&self) -> Vec<Dim> {
        self.numbers.iter().map(|&size| size.try_into().map_or(Dim::Dynamic, Dim::Fixed)).collect()
    }

    pub fn attr<'a>(&self, b: &Builder<'_, 'a>) -> &'a str {
        b.array("i64", &self.numbers)
    }
}

/// Offsets, sizes and strides. What is static of them stays in bounds.
#[derive(Default)]
pub(crate) struct Slice {
    pub offsets: Mixed,
    pub sizes: Mixed,
    pub strides: Mixed,
}

impl Slice {
    pub fn draw(b: &mut Builder, dims: &[Dim]) -> Self {
        let mut slice = Slice::default();
        for &dim in dims {
            let extent = fixed(dim).unwrap_or(8).min(1 << 20) as i64;
            let stride = if b.one_in(5) { 2 } else { 1 };
            let most = (extent + stride - 1) / stride;
            let size = b.pick(&[most, 1, b.between(1, most)]).min(most);
            let room = extent - (size - 1) * stride;
            match extent == 0 || b.one_in(3) {
                true => slice.offsets.push_value(b.index_into(Dim::Fixed(room as u64))),
                false => slice.offsets.push_number(b.pick(&[0, b.between(0, room - 1)])),
            }
            match b.swarm.dynamic_shapes && b.one_in(4) {
                true => slice.sizes.push_value(b.value("index")),
                false => slice.sizes.push_number(size),
            }
            match b.wild(12) {
                true => slice.strides.push_value(b.value("index")),
                false => slice.strides.push_number(stride),
            }
        }
        slice
    }

    /// The shape of the slice, now and then without its leading extents of 1.
    pub fn dims(&self, b: &Builder) -> Vec<Dim> {
        let mut dims = self.sizes.dims();
        while dims.first() == Some(&Dim::Fixed(1)) && b.one_in(2) {
            dims.remove(0);
        }
        dims
    }

    /// Adds an op that takes `sources`, then this slice.
    pub fn emit<'a>(
        &self,
        b: &mut Builder<'_, 'a>,
        name: &'a str,
        sources: &[ValueId],
        results: &[&'a str],
    ) -> OpId {
        let lists = [&self.offsets, &self.sizes, &self.strides];
        let groups: Vec<_> = sources.chunks(1).chain(lists.map(|list| &list.values[..])).collect();
        let [offsets, sizes, strides] = lists.map(|list| list.attr(b));
        let attrs =
            [("static_offsets", offsets), ("static_sizes", sizes), ("static_strides", strides)];
        b.emit_grouped(name, &groups, results, &attrs)
    }
}
