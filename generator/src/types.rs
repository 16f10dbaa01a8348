//! Drawing types, and telling them apart. All are spelled as MLIR prints them, so that equal
//! types have equal text.

use ir::List;
use ir::types::{Container, Dim, Shaped, Type};
use itertools::Itertools;

use crate::builder::Builder;
use crate::functions::Host;
use crate::table::Family;

pub(crate) const ODD_INTEGERS: &[&str] = &["i128", "i1", "i4", "i0", "i2", "i7", "i33", "i65"];
pub(crate) const ODD_FLOATS: &[&str] =
    &["bf16", "f16", "f8E5M2", "f8E4M3FN", "f80", "f128", "tf32", "f8E4M3FNUZ"];
/// Element types that arith does not compute with.
const ODD_ELEMENTS: &[&str] = &["complex<f32>", "si32", "ui8", "complex<f64>", "ui64", "si8"];
/// Types that builtin, LLVM and SPIR-V ops all take.
pub(crate) const COMMON: &[&str] = &["i32", "f32", "i1", "i64"];

/// The width of a signless integer or index type.
pub(crate) fn integer_width(ty: &str) -> Option<u32> {
    if ty == "index" { Some(64) } else { ty.strip_prefix('i')?.parse().ok() }
}

/// Whether it is a signless integer or index type.
pub(crate) fn is_integer(ty: &str) -> bool {
    integer_width(ty).is_some()
}

pub(crate) fn float_width(ty: &str) -> Option<u32> {
    match ty {
        "f16" | "bf16" => Some(16),
        "f32" => Some(32),
        "tf32" => Some(19),
        "f64" => Some(64),
        "f80" => Some(80),
        "f128" => Some(128),
        _ => ty.starts_with("f8E").then_some(8),
    }
}

pub(crate) fn is_float(ty: &str) -> bool {
    float_width(ty).is_some()
}

/// Whether arith computes with it.
pub(crate) fn is_scalar(ty: &str) -> bool {
    is_integer(ty) || is_float(ty)
}

/// The element type of a vector or tensor; any other type itself.
pub(crate) fn element_of(ty: &str) -> &str {
    match ty.starts_with("vector<") || ty.starts_with("tensor<") {
        true => Shaped::parse(ty).map_or(ty, |shaped| shaped.element),
        false => ty,
    }
}

impl<'a> Builder<'_, 'a> {
    pub fn integer_type(&self) -> &'a str {
        self.pick(&self.swarm.integers)
    }

    /// An integer, index or float type.
    pub fn scalar_type(&self) -> &'a str {
        let floats = !self.well_defined || self.swarm.mix[Family::Float as usize] > 0;
        if floats && self.one_in(2) { self.swarm.float } else { self.integer_type() }
    }

    /// The element type of a tensor or memref.
    pub fn element_type(&self) -> &'a str {
        match self.swarm.odd_types && self.one_in(4) {
            true if self.one_in(3) => self.vector_type(self.scalar_type()),
            true => self.pick(ODD_ELEMENTS),
            false => self.scalar_type(),
        }
    }

    /// A fixed extent that is not zero.
    pub fn extent(&self) -> u64 {
        self.pick(&self.swarm.extents)
    }

    /// One extent of a tensor or memref.
    pub fn dim(&self) -> Dim {
        match () {
            _ if self.swarm.dynamic_shapes && self.one_in(3) => Dim::Dynamic,
            _ if self.swarm.odd_types && self.one_in(8) => Dim::Fixed(0),
            _ => Dim::Fixed(self.extent()),
        }
    }

    pub fn rank(&self) -> usize {
        match self.well_defined {
            true => self.pick(&[1, 1, 2, 0, 1, 2]),
            false => self.pick(&[1, 2, 1, 2, 0, 3, 2, 1, 2, 3, 1, 4]),
        }
    }

    pub fn dims(&self, rank: usize) -> Vec<Dim> {
        (0..rank).map(|_| self.dim()).collect()
    }

    /// The extents of a vector. Lowerings unroll all but the last, so those are small.
    pub fn vector_dims(&self, rank: usize) -> Vec<Dim> {
        let dim = |place| match (place + 1 == rank, self.swarm.odd_types && self.one_in(4)) {
            (true, false) => Dim::Fixed(self.extent()),
            (false, false) => Dim::Fixed(self.extent().min(4)),
            (_, true) => Dim::Scalable(self.pick(&[4, 2, 1, 8])),
        };
        (0..rank).map(dim).collect()
    }

    pub fn vector_type(&self, element: &'a str) -> &'a str {
        let dims = self.vector_dims(self.pick(&[1, 2, 1, 1, 2, 3, 0, 1]));
        self.shaped(Container::Vector, &dims, element)
    }

    /// A ranked type without layout or encoding.
    pub fn shaped(&self, container: Container, dims: &[Dim], element: &'a str) -> &'a str {
        self.module.text(Shaped { container, shape: Some(dims.to_vec()), element, extra: "" })
    }

    /// A ranked type of the given kind, with a layout, memory space or encoding if types are odd.
    pub fn ranked_type(&self, container: Container) -> &'a str {
        if container == Container::Vector {
            return self.vector_type(self.scalar_type());
        }
        let dims = self.dims(self.rank());
        let extra = self.extra(container, dims.len());
        self.module.text(Shaped {
            container,
            shape: Some(dims),
            element: self.element_type(),
            extra,
        })
    }

    /// A layout or memory space for a memref, or an encoding for a tensor; mostly none.
    pub fn extra(&self, container: Container, rank: usize) -> &'a str {
        if !(self.swarm.odd_types && self.one_in(2)) {
            return "";
        }
        match (container, rank, self.below(3)) {
            (Container::MemRef, 1, 0) => self.pick(&[
                "strided<[?], offset: ?>",
                "strided<[2], offset: 3>",
                "strided<[-1], offset: 64>",
                "affine_map<(d0) -> (d0 floordiv 4, d0 mod 4)>",
                "affine_map<(d0)[s0] -> (d0 + s0)>",
            ]),
            (Container::MemRef, 2, 0) => self.pick(&[
                "strided<[?, 1], offset: ?>",
                "strided<[?, ?], offset: ?>",
                "strided<[64, 1]>",
                "affine_map<(d0, d1) -> (d1, d0)>",
                "affine_map<(d0, d1) -> (d0 floordiv 2, d1, d0 mod 2)>",
            ]),
            (Container::MemRef, ..) => self.pick(&[
                "1",
                "3",
                "#gpu.address_space<workgroup>",
                "#spirv.storage_class<StorageBuffer>",
                "#spirv.storage_class<Function>",
                "\"far\"",
            ]),
            (Container::Tensor, 1.., _) if self.target == crate::Target::All => {
                self.sparse_encoding(rank)
            }
            _ => "",
        }
    }

    fn sparse_encoding(&self, rank: usize) -> &'a str {
        let dims = (0..rank).map(|axis| format!("d{axis}")).join(", ");
        let level =
            |axis| format!("d{axis} : {}", self.pick(&["compressed", "dense", "compressed"]));
        let levels = self.permutation(rank).into_iter().map(level).join(", ");
        text!(self, "#sparse_tensor.encoding<{{ map = ({dims}) -> ({levels}) }}>")
    }

    /// A type for an argument or result, from the dialects that are on.
    pub fn any_type(&self) -> &'a str {
        let on = |family: Family| self.swarm.mix[family as usize] > 0;
        match (self.frame.host, self.below(8)) {
            (Host::Llvm, 0) => "!llvm.ptr",
            (Host::Llvm | Host::Spirv, _) => self.pick(COMMON),
            (_, 1) if self.swarm.odd_types => self.odd_type(),
            // A buffer that left its scope could be used after its life.
            (_, 2 | 3) if !self.well_defined && (on(Family::MemRef) || on(Family::Affine)) => {
                self.ranked_type(Container::MemRef)
            }
            (_, 4 | 5) if on(Family::Tensor) || on(Family::Linalg) || on(Family::Bufferization) => {
                self.ranked_type(Container::Tensor)
            }
            (_, 3 | 6) if on(Family::Vector) => self.ranked_type(Container::Vector),
            _ => self.scalar_type(),
        }
    }

    fn odd_type(&self) -> &'a str {
        match self.below(5) {
            0 => text!(self, "tensor<*x{}>", self.element_type()),
            1 => text!(self, "memref<*x{}>", self.element_type()),
            2 => self.vector_type(self.scalar_type()),
            3 => self.pick(ODD_ELEMENTS),
            _ => self.pick(&[
                "none",
                "tuple<>",
                "tuple<i32, f32>",
                "() -> ()",
                "(i32) -> i32",
                "!llvm.ptr",
                "memref<2xmemref<?xf32>>",
                "!async.token",
                "!shape.shape",
                "tensor<2x!quant.uniform<i8:f32, 2.000000e+00>>",
            ]),
        }
    }

    /// Types for a region or block to pass on, mostly those of visible values.
    pub fn carried_types(&self, count: usize) -> List<&'a str> {
        let carried = |ty: &str| !(self.well_defined && ty.starts_with("memref"));
        let draw = |_| match self.choose(self.site.visible.iter().rev().take(8)) {
            Some(&value) if carried(self.ty(value)) && !self.one_in(3) => self.ty(value),
            _ => self.any_type(),
        };
        (0..count).map(draw).collect()
    }

    /// `ty` with another element type, if it is a vector or tensor; else that element type.
    pub fn with_element(&self, ty: &'a str, element: &'a str) -> &'a str {
        Shaped::parse(ty).map_or(element, |shaped| self.module.text(Shaped { element, ..shaped }))
    }

    pub fn function_type(&self, inputs: &[&'a str], results: &[&'a str]) -> &'a str {
        self.module.text(Type::Function { inputs: inputs.to_vec(), results: results.to_vec() })
    }
}
