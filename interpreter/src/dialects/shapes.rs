//! The ops on shapes that memref and tensor share.

use ir::{Op, ValueId, text};

use crate::decode::{Decoded, Decoder, Mixed, operands, value};
use crate::machine::{Interpreter, Run};
use crate::memory::{SHAPE_MISMATCH, Slice, Storage, View, element_count, row_major};
use crate::types::Dims;
use crate::{DYNAMIC, Stop, Value, literal};

pub fn decode<'m>(decoder: &Decoder<'m>, op: &'m Op<'m>, name: &str) -> Decoded<'m> {
    match name {
        "rank" => {
            let [source] = operands(op)?;
            value(op, move |m| Ok(Value::index(m.sizes(m.get(source))?.len() as i64)))
        }
        "dim" => {
            let [source, dim] = operands(op)?;
            value(op, move |m| {
                let dim = m.get(dim).as_index().map_err(|_| NO_SUCH_DIMENSION)?;
                let size = m.memory.view(m.get(source))?.sizes.get(dim as usize).copied();
                size.map(Value::index).ok_or(NO_SUCH_DIMENSION)
            })
        }
        "cast" => cast(decoder, op),
        "collapse_shape" => collapse(decoder, op),
        "expand_shape" => expand(decoder, op),
        _ => None,
    }
}

const NO_SUCH_DIMENSION: Stop = Stop::Unclear("the size of a dimension that may not exist");

/// An op that makes an uninitialised buffer, with its dynamic sizes as operands.
pub fn allocation<'m>(decoder: &Decoder<'m>, op: &'m Op<'m>, storage: Storage) -> Decoded<'m> {
    let ty = decoder.shaped(*op.results.first()?).filter(|ty| ty.layout.is_none())?;
    let sizes = Mixed::new(ty.shape?, &op.operands)?;
    value(op, move |m| m.allocate(storage, &sizes.get(m)?, []))
}

/// Gives a view as a result, if it has the shape that the result's type states.
pub fn checked(m: &mut Interpreter, view: View, shape: &[i64]) -> Run<Value> {
    match view.has_shape(shape) {
        true => Ok(m.memory.add_view(view)),
        // These ops may be speculated, so a mismatch need not be the fault of a pass.
        false => Err(Stop::Unclear("a shape that its type does not allow")),
    }
}

fn cast<'m>(decoder: &Decoder<'m>, op: &'m Op<'m>) -> Decoded<'m> {
    let ([source], ty) = (operands(op)?, decoder.shaped(*op.results.first()?)?);
    value(op, move |m| {
        let view = m.memory.view(m.get(source))?.clone();
        let (strides, offset) = ty.layout.clone().unwrap_or_else(|| (row_major(&view.sizes), 0));
        let agrees = |stated: i64, actual: i64| stated == DYNAMIC || stated == actual;
        let has_layout = agrees(offset, view.offset)
            && itertools::izip!(&view.sizes, strides, &view.strides)
                .all(|(&size, stated, &actual)| size == 1 || agrees(stated, actual));
        match &ty.shape {
            None => Ok(m.get(source)),
            Some(shape) if has_layout => checked(m, view, shape),
            Some(_) => Err(Stop::Unclear("a layout that its type does not allow")),
        }
    })
}

/// The `reassociation` attribute: for each collapsed dimension, the range of expanded ones.
fn groups<'m>(decoder: &Decoder<'m>, op: &Op<'m>) -> Option<Vec<std::ops::Range<usize>>> {
    let groups = text::split_list(text::inside(decoder.attr(op, "reassociation")?, "[")?);
    let range = |group| {
        let dims = literal::integer_list(group)?;
        Some(*dims.first()? as usize..*dims.last()? as usize + 1)
    };
    groups.map(range).collect()
}

fn collapse<'m>(decoder: &Decoder<'m>, op: &'m Op<'m>) -> Decoded<'m> {
    let ([source], shape) = (operands(op)?, decoder.result_shape(op)?);
    let groups = groups(decoder, op)?;
    value(op, move |m| {
        let from = m.memory.view(m.get(source))?;
        let mut view = View { sizes: Dims::new(), strides: Dims::new(), ..*from };
        for group in &groups {
            let sizes = from.sizes.get(group.clone()).ok_or(SHAPE_MISMATCH)?;
            let inner = group.clone().rfind(|&dim| from.sizes[dim] != 1).unwrap_or(group.end - 1);
            let stride = from.strides[inner];
            let is_contiguous =
                itertools::izip!(sizes, row_major(sizes), &from.strides[group.clone()]).all(
                    |(&size, dense, &actual)| size == 1 || dense.wrapping_mul(stride) == actual,
                );
            if !is_contiguous {
                return Err(Stop::Unclear("collapsing dimensions that are not contiguous"));
            }
            view.sizes.push(element_count(sizes)?);
            view.strides.push(stride);
        }
        checked(m, view, &shape)
    })
}

fn expand<'m>(decoder: &Decoder<'m>, op: &'m Op<'m>) -> Decoded<'m> {
    let ((&source, dynamic), shape) = (op.operands.split_first()?, decoder.result_shape(op)?);
    let sizes = decoder.mixed(op, "static_output_shape", dynamic)?;
    let groups = groups(decoder, op)?;
    value(op, move |m| {
        let (from, sizes) = (m.memory.view(m.get(source))?, sizes.get(m)?);
        let mut strides = row_major(&sizes);
        for (group, &size, &stride) in itertools::izip!(&groups, &from.sizes, &from.strides) {
            let parts = sizes.get(group.clone()).ok_or(SHAPE_MISMATCH)?;
            if element_count(parts)? != size {
                return Err(Stop::Unclear("expanding a dimension to another size"));
            }
            for (dim, dense) in group.clone().zip(row_major(parts)) {
                strides[dim] = dense.wrapping_mul(stride);
            }
        }
        let view = View { sizes, strides, ..*from };
        checked(m, view, &shape)
    })
}

/// The offsets, sizes and strides of an op that takes them as attributes and operands.
pub struct SliceOperands<'m> {
    offsets: Mixed<'m>,
    sizes: Mixed<'m>,
    strides: Mixed<'m>,
}

impl<'m> SliceOperands<'m> {
    pub fn decode(
        decoder: &Decoder<'m>,
        op: &Op<'m>,
        [offsets, sizes, strides]: [&'m [ValueId]; 3],
    ) -> Option<Self> {
        Some(SliceOperands {
            offsets: decoder.mixed(op, "static_offsets", offsets)?,
            sizes: decoder.mixed(op, "static_sizes", sizes)?,
            strides: decoder.mixed(op, "static_strides", strides)?,
        })
    }

    pub fn get(&self, m: &Interpreter) -> Run<Slice> {
        let (offsets, sizes) = (self.offsets.get(m)?, self.sizes.get(m)?);
        Ok(Slice { offsets, sizes, strides: self.strides.get(m)? })
    }
}

/// A slice that may drop dimensions of size 1.
pub struct Window<'m> {
    operands: SliceOperands<'m>,
    kept: Vec<usize>,
}

impl<'m> Window<'m> {
    /// `part` is the value whose type has the shape of the slice.
    pub fn decode(
        decoder: &Decoder<'m>,
        op: &Op<'m>,
        lists: [&'m [ValueId]; 3],
        part: ValueId,
    ) -> Option<Self> {
        let operands = SliceOperands::decode(decoder, op, lists)?;
        let (shape, mut kept) = (decoder.shaped(part)?.shape?, Vec::new());
        for (dim, size) in operands.sizes.fixed.iter().enumerate() {
            if *size != 1 || shape.get(kept.len()) == Some(size) {
                kept.push(dim);
            }
        }
        (kept.len() == shape.len()).then_some(Window { operands, kept })
    }

    /// A view of this part of `whole`.
    pub fn of(&self, m: &mut Interpreter, whole: Value) -> Run<Value> {
        let slice = self.operands.get(m).map_err(|_| Stop::Unclear("an indefinite slice"))?;
        let view = m.memory.view(whole)?;
        // Slices may be speculated; after a pass, only an access through one is at fault.
        if view.sizes.len() != slice.sizes.len() || (m.is_strict() && !view.holds(&slice)) {
            return Err(Stop::Undefined("a slice out of bounds"));
        }
        let part = view.slice(&slice, &self.kept);
        Ok(m.memory.add_view(part))
    }
}
