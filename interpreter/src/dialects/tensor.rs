//! The `tensor` dialect. Every tensor is a row-major buffer of its own.

use ir::{Op, RegionId};

use super::shapes::{self, Window};
use crate::decode::{Decoded, Decoder, Mixed, effect, exit, operands, regions, value};
use crate::machine::{FOREIGN_EXIT, Interpreter, Run, index_values};
use crate::memory::{OUT_OF_BOUNDS, SHAPE_MISMATCH, Slice, Storage, element_count, points};
use crate::types::Dims;
use crate::{Stop, Value};

pub fn decode<'m>(decoder: &Decoder<'m>, op: &'m Op<'m>, name: &str) -> Decoded<'m> {
    let result_sizes = |dynamic| Mixed::new(decoder.result_shape(op)?, dynamic);
    match name {
        "yield" => exit(op),
        "empty" => shapes::allocation(decoder, op, Storage::Fixed),
        "pad" => pad(decoder, op),
        "concat" => concat(decoder, op),
        "insert_slice" | "parallel_insert_slice" => insert_slice(decoder, op),
        "from_elements" => {
            let shape = decoder.result_shape(op)?;
            value(op, move |m| m.allocate(Storage::Fixed, &shape, m.get_all(&op.operands)))
        }
        "splat" => {
            let (&element, dynamic) = op.operands.split_first()?;
            let sizes = result_sizes(dynamic)?;
            value(op, move |m| {
                m.allocate(Storage::Fixed, &sizes.get(m)?, std::iter::repeat(m.get(element)))
            })
        }
        "generate" => {
            let [body] = regions(op).filter(|_| decoder.has_pure_body(op))?;
            let sizes = result_sizes(&op.operands)?;
            value(op, move |m| generate(m, &sizes.get(m)?, body))
        }
        "extract" => {
            let (&tensor, point) = op.operands.split_first()?;
            value(op, move |m| {
                let element = m.indices(point).and_then(|at| m.memory.load(m.get(tensor), &at));
                speculated(m, element)
            })
        }
        "insert" => {
            let (&[element, tensor], point) = op.operands.split_first_chunk()?;
            value(op, move |m| {
                let copy = m.snapshot(m.get(tensor))?;
                let stored =
                    m.indices(point).and_then(|at| m.memory.store(copy, &at, m.get(element)));
                speculated(m, stored.map(|()| copy))
            })
        }
        "extract_slice" => {
            let [&[source], offsets, sizes, strides] = decoder.segments(op)? else { return None };
            let lists = [offsets, sizes, strides];
            let window = Window::decode(decoder, op, lists, *op.results.first()?)?;
            value(op, move |m| {
                let slice = window.of(m, m.get(source)).and_then(|part| m.snapshot(part));
                speculated(m, slice)
            })
        }
        "reshape" => {
            let ([source, sizes], shape) = (operands(op)?, decoder.result_shape(op)?);
            value(op, move |m| {
                let sizes = crate::machine::as_indices(&m.read_all(m.get(sizes))?)?;
                let elements = m.read_all(m.get(source))?;
                if element_count(&sizes)? != elements.len() as i64 {
                    return speculated(m, Err(SHAPE_MISMATCH));
                }
                let tensor = m.allocate(Storage::Fixed, &sizes, elements)?;
                shapes::checked(m, m.memory.view(tensor)?.clone(), &shape)
            })
        }
        _ => shapes::decode(decoder, op, name),
    }
}

/// MLIR declares these ops safe to speculate, so after a pass a fault counts only if it is used.
fn speculated(m: &Interpreter, result: Run<Value>) -> Run<Value> {
    match result {
        Err(Stop::Undefined(_)) if !m.is_strict() => Ok(Value::Poison),
        _ => result,
    }
}

fn generate(m: &mut Interpreter, sizes: &[i64], body: RegionId) -> Run<Value> {
    element_count(sizes)?;
    let element = |point: Dims| {
        m.yielded(body, &index_values(&point), "tensor.yield")?.first().copied().ok_or(FOREIGN_EXIT)
    };
    let elements = points(sizes).map(element).collect::<Run<Vec<_>>>()?;
    m.allocate(Storage::Fixed, sizes, elements)
}

/// Copies all of `part` into `whole`, starting at `offsets`.
fn place(m: &mut Interpreter, part: Value, whole: Value, offsets: Dims) -> Run<()> {
    let (sizes, rank) = (m.sizes(part)?, offsets.len());
    let whole = m.memory.view(whole)?;
    if sizes.len() != rank || whole.sizes.len() != rank {
        return Err(OUT_OF_BOUNDS);
    }
    let slice = Slice { offsets, sizes, strides: Dims::from_elem(1, rank) };
    let window = whole.slice(&slice, &Vec::from_iter(0..rank));
    let window = m.memory.add_view(window);
    m.copy(part, window)
}

fn insert_slice<'m>(decoder: &Decoder<'m>, op: &'m Op<'m>) -> Decoded<'m> {
    let [&[part], &[whole], offsets, sizes, strides] = decoder.segments(op)? else { return None };
    let window = Window::decode(decoder, op, [offsets, sizes, strides], part)?;
    let write = move |m: &mut Interpreter<'m>, whole| {
        window.of(m, whole).and_then(|window| m.copy(m.get(part), window)).map(|()| whole)
    };
    match op.results.is_empty() {
        // The parallel form writes to the shared output of its `scf.forall`.
        true => effect(move |m| write(m, m.get(whole)).map(drop)),
        false => value(op, move |m| {
            let copy = m.snapshot(m.get(whole))?;
            let written = write(m, copy);
            speculated(m, written)
        }),
    }
}

fn pad<'m>(decoder: &Decoder<'m>, op: &'m Op<'m>) -> Decoded<'m> {
    let [&[source], low, high] = decoder.segments(op)? else { return None };
    let (low, high) =
        (decoder.mixed(op, "static_low", low)?, decoder.mixed(op, "static_high", high)?);
    let [body] = regions(op).filter(|_| decoder.has_pure_body(op))?;
    let shape = decoder.result_shape(op)?;
    value(op, move |m| {
        let (low, high) = (low.get(m)?, high.get(m)?);
        if low.iter().chain(&high).any(|&padding| padding < 0) {
            return Err(Stop::Unclear("negative padding"));
        }
        let sizes = itertools::izip!(m.sizes(m.get(source))?, &low, high)
            .map(|(size, &low, high)| size.saturating_add(low).saturating_add(high));
        // The body also runs where it need not, so its faults prove nothing.
        let padded = generate(m, &sizes.collect::<Dims>(), body).map_err(|stop| match stop {
            Stop::Undefined(reason) => Stop::Unclear(reason),
            _ => stop,
        })?;
        place(m, m.get(source), padded, low)?;
        shapes::checked(m, m.memory.view(padded)?.clone(), &shape)
    })
}

fn concat<'m>(decoder: &Decoder<'m>, op: &'m Op<'m>) -> Decoded<'m> {
    let (&first, shape) = (op.operands.first()?, decoder.result_shape(op)?);
    let dim = usize::try_from(decoder.integer(op, "dim")?).ok().filter(|&dim| dim < shape.len())?;
    value(op, move |m| {
        let (mut sizes, mut starts) = (m.sizes(m.get(first))?, Vec::new());
        *sizes.get_mut(dim).ok_or(SHAPE_MISMATCH)? = 0;
        for &part in &op.operands {
            let mut part = m.sizes(m.get(part))?;
            let length = std::mem::replace(part.get_mut(dim).ok_or(SHAPE_MISMATCH)?, sizes[dim]);
            if part != sizes {
                return speculated(m, Err(SHAPE_MISMATCH));
            }
            starts.push(sizes[dim]);
            sizes[dim] = sizes[dim].saturating_add(length);
        }
        let whole = m.allocate(Storage::Fixed, &sizes, [])?;
        for (&part, start) in op.operands.iter().zip(starts) {
            let offsets = (0..sizes.len()).map(|d| if d == dim { start } else { 0 }).collect();
            place(m, m.get(part), whole, offsets)?;
        }
        shapes::checked(m, m.memory.view(whole)?.clone(), &shape)
    })
}
