//! The `memref` dialect, for the identity and strided layouts.

use ir::{Op, OpId};

use super::arith;
use super::shapes::{self, SliceOperands, Window};
use crate::decode::{Decoded, Decoder, effect, exit, operands, regions, value, values};
use crate::literal::Dense;
use crate::machine::{FOREIGN_EXIT, Interpreter, Run, index_values};
use crate::memory::{Storage, View};
use crate::scalar::Flags;
use crate::types::{Dims, ShapedType};
use crate::{Scalar, Stop, Value};

pub fn decode<'m>(decoder: &Decoder<'m>, op: &'m Op<'m>, name: &str) -> Decoded<'m> {
    match name {
        "alloc" => shapes::allocation(decoder, op, Storage::Heap),
        "alloca" => shapes::allocation(decoder, op, Storage::Stack),
        "realloc" => realloc(decoder, op),
        "alloca_scope.return" | "atomic_yield" => exit(op),
        "prefetch" => effect(|_| Ok(())),
        "dealloc" => {
            let [memref] = operands(op)?;
            effect(move |m| m.memory.free(m.get(memref)))
        }
        "alloca_scope" => {
            let [body] = regions(op)?;
            values(op, move |m| {
                m.with_stack(|m| m.yielded(body, &[], "memref.alloca_scope.return"))
            })
        }
        "load" => {
            let (&memref, point) = op.operands.split_first()?;
            value(op, move |m| m.memory.load(m.get(memref), &m.indices(point)?))
        }
        "store" => {
            let (&[stored, memref], point) = op.operands.split_first_chunk()?;
            effect(move |m| m.memory.store(m.get(memref), &m.indices(point)?, m.get(stored)))
        }
        "atomic_rmw" => {
            let (&[operand, memref], point) = op.operands.split_first_chunk()?;
            let ty = decoder.element(&op.results)?;
            let kind = arith::atomic_kind(decoder.integer(op, "kind")?, ty)?;
            value(op, move |m| {
                let (memref, point) = (m.get(memref), m.indices(point)?);
                let old = m.memory.load(memref, &point)?;
                let new = kind.apply(old, m.get(operand), ty, Flags::default())?;
                m.memory.store(memref, &point, new)?;
                // The lowering gives the old value, and the documentation "the latest".
                Ok(Value::Unknown)
            })
        }
        "generic_atomic_rmw" => {
            let ((&memref, point), [body]) = (op.operands.split_first()?, regions(op)?);
            value(op, move |m| {
                let (memref, point) = (m.get(memref), m.indices(point)?);
                let old = m.memory.load(memref, &point)?;
                let new = m.yielded(body, &[old], "memref.atomic_yield")?;
                m.memory.store(memref, &point, *new.first().ok_or(FOREIGN_EXIT)?)?;
                Ok(Value::Unknown)
            })
        }
        "copy" => {
            let [from, to] = operands(op)?;
            effect(move |m| match m.overlap(m.get(from), m.get(to))? {
                true => Err(Stop::Unclear("a copy between views that overlap")),
                false => m.copy(m.get(from), m.get(to)),
            })
        }
        "get_global" => {
            let global = Global::decode(decoder, decoder.symbol(op, "name")?)?;
            value(op, move |m| global.get(m))
        }
        "subview" => {
            let [&[source], offsets, sizes, strides] = decoder.segments(op)? else { return None };
            let lists = [offsets, sizes, strides];
            let window = Window::decode(decoder, op, lists, *op.results.first()?)?;
            value(op, move |m| window.of(m, m.get(source)))
        }
        "transpose" => {
            let ([source], shape) = (operands(op)?, decoder.result_shape(op)?);
            let order = decoder.map(op, "permutation")?.plain_results;
            value(op, move |m| {
                let from = m.memory.view(m.get(source))?;
                let permute =
                    |dims: &Dims| order.iter().filter_map(|&d| dims.get(d?).copied()).collect();
                let view =
                    View { sizes: permute(&from.sizes), strides: permute(&from.strides), ..*from };
                shapes::checked(m, view, &shape)
            })
        }
        "reinterpret_cast" => reinterpret_cast(decoder, op),
        "extract_strided_metadata" => strided_metadata(op),
        _ => shapes::decode(decoder, op, name),
    }
}

fn realloc<'m>(decoder: &Decoder<'m>, op: &'m Op<'m>) -> Decoded<'m> {
    let (&source, dynamic) = op.operands.split_first()?;
    let sizes = crate::decode::Mixed::new(decoder.result_shape(op)?, dynamic)?;
    value(op, move |m| {
        let contents = m.read_all(m.get(source))?;
        m.memory.free(m.get(source))?;
        m.allocate(Storage::Heap, &sizes.get(m)?, contents)
    })
}

fn reinterpret_cast<'m>(decoder: &Decoder<'m>, op: &'m Op<'m>) -> Decoded<'m> {
    let [&[source], offsets, sizes, strides] = decoder.segments(op)? else { return None };
    let layout = SliceOperands::decode(decoder, op, [offsets, sizes, strides])?;
    let shape = decoder.result_shape(op)?;
    value(op, move |m| {
        let (buffer, layout) = (m.memory.view(m.get(source))?.buffer, layout.get(m)?);
        let offset = *layout.offsets.first().ok_or(Stop::Unmodelled)?;
        let view = View { buffer, offset, sizes: layout.sizes, strides: layout.strides };
        // Passes take different indices of a memref to be different cells.
        if m.is_strict() && !view.is_one_to_one() {
            return Err(Stop::Unclear("a layout in which indices may share a cell"));
        }
        shapes::checked(m, view, &shape)
    })
}

fn strided_metadata<'m>(op: &'m Op<'m>) -> Decoded<'m> {
    let [source] = operands(op)?;
    values(op, move |m| {
        let view = m.memory.view(m.get(source))?.clone();
        let base =
            View { buffer: view.buffer, offset: 0, sizes: Dims::new(), strides: Dims::new() };
        let mut results = index_values(&[&[view.offset][..], &view.sizes, &view.strides].concat());
        if m.is_strict() {
            // A dimension of size 1 may have any stride.
            let strides = results[1 + view.sizes.len()..].iter_mut().zip(&view.sizes);
            strides
                .filter(|(_, size)| **size <= 1)
                .for_each(|(stride, _)| *stride = Value::Unknown);
        }
        results.insert(0, m.memory.add_view(base));
        Ok(results)
    })
}

/// A `memref.global` with a definition.
pub struct Global {
    id: OpId,
    pub element: Scalar,
    shape: Dims,
    initial: Option<Dense>,
    storage: Storage,
}

impl Global {
    pub fn decode(decoder: &Decoder, id: OpId) -> Option<Global> {
        let op = &decoder.module[id];
        let ty = ShapedType::parse(decoder.attr(op, "type")?).filter(|ty| ty.layout.is_none())?;
        let initial = match decoder.attr(op, "initial_value")? {
            "unit" => None,
            dense => Some(Dense::parse(dense)?),
        };
        let storage = op.attr("constant").map_or(Storage::Fixed, |_| Storage::Constant);
        Some(Global { id, element: ty.element, shape: ty.shape?, initial, storage })
    }

    /// Its buffer, which is made at its first use in a call.
    pub fn get(&self, m: &mut Interpreter) -> Run<Value> {
        if let Some(&memref) = m.globals.get(&self.id) {
            return Ok(memref);
        }
        let initial = self.initial.iter().flat_map(Dense::values);
        let memref = m.allocate(self.storage, &self.shape, initial)?;
        m.globals.insert(self.id, memref);
        Ok(memref)
    }
}
