//! Ops on numbers, which apply to each element of a tensor or vector.

use ir::Op;

use crate::decode::{Decoded, Decoder, effect, operands, value, values};
use crate::literal::{self, Dense};
use crate::machine::{Interpreter, Run, Values};
use crate::memory::{SHAPE_MISMATCH, Storage};
use crate::scalar::{self, Binary, Cast, FLOAT_PREDICATES, Flags, INT_PREDICATES, Predicate};
use crate::{Scalar, Type, Value};

/// The promises that arith and llvm attach to integer ops.
pub fn flags(op: &Op) -> Flags {
    let mut flags = Flags::default();
    for attr in op.properties.iter().chain(&op.attributes) {
        match attr.name {
            "overflowFlags" => {
                // MLIR 22 prints llvm's flags as a bit mask.
                let bits = literal::integer(attr.value).unwrap_or(0);
                flags.no_signed_wrap = bits & 1 != 0 || attr.value.contains("nsw");
                flags.no_unsigned_wrap = bits & 2 != 0 || attr.value.contains("nuw");
            }
            "isExact" | "isDisjoint" => flags.exact = true,
            "nonNeg" => flags.non_negative = true,
            _ => {}
        }
    }
    flags
}

/// Whether attributes let a floating-point op give another result than IEEE 754's default.
pub fn is_relaxed(op: &Op) -> bool {
    op.properties.iter().chain(&op.attributes).any(|attr| match attr.name {
        "fastmath" | "fastmathFlags" | "fp_fast_math_mode" => !attr.value.ends_with("<none>"),
        "roundingmode" | "fp_rounding_mode" | "relaxed_precision" => true,
        _ => false,
    })
}

/// An op from `N` numbers to `R` numbers.
pub fn map<'m, const N: usize, const R: usize>(
    decoder: &Decoder<'m>,
    op: &'m Op<'m>,
    apply: impl Fn([Value; N]) -> Run<[Value; R]> + 'm,
) -> Decoded<'m> {
    let inputs = operands::<N>(op)?;
    let outputs: [ir::ValueId; R] = op.results[..].try_into().ok()?;
    let relaxed = is_relaxed(op);
    let apply = move |numbers| if relaxed { Ok([Value::Unknown; R]) } else { apply(numbers) };
    match decoder.ty(outputs[0])? {
        Type::Scalar(_) => effect(move |m| m.set_all(&outputs, &apply(inputs.map(|i| m.get(i)))?)),
        Type::Shaped(_) => values(op, move |m| map_elements(m, inputs.map(|i| m.get(i)), &apply)),
    }
}

fn map_elements<const N: usize, const R: usize>(
    m: &mut Interpreter,
    inputs: [Value; N],
    apply: &dyn Fn([Value; N]) -> Run<[Value; R]>,
) -> Run<Values> {
    let sizes = m.sizes(inputs[0])?;
    let mut columns = Vec::with_capacity(N);
    for input in inputs {
        if m.sizes(input)? != sizes {
            return Err(SHAPE_MISMATCH);
        }
        columns.push(m.read_all(input)?);
    }
    let rows = (0..columns[0].len()).map(|row| apply(std::array::from_fn(|n| columns[n][row])));
    let rows = rows.collect::<Run<Vec<_>>>()?;
    (0..R).map(|n| m.allocate(Storage::Fixed, &sizes, rows.iter().map(|row| row[n]))).collect()
}

/// An op whose result is its `value` attribute.
pub fn constant<'m>(decoder: &Decoder<'m>, op: &'m Op<'m>) -> Decoded<'m> {
    let attribute = decoder.attr(op, "value")?;
    match decoder.ty(*op.results.first()?)? {
        Type::Scalar(ty) => {
            // llvm lets the attribute have another type than the result, and does not say how
            // one becomes the other.
            let stated = attribute.split_once(':').map(|(_, ty)| Scalar::parse(ty.trim()));
            let number =
                literal::scalar(attribute, ty).filter(|_| stated.is_none_or(|s| s == Some(ty)))?;
            value(op, move |_| Ok(number))
        }
        Type::Shaped(ty) => {
            let dense = Dense::parse(attribute)?;
            (dense.element == ty.element && Some(&dense.shape) == ty.shape.as_ref())
                .then_some(())?;
            value(op, move |m| m.allocate(Storage::Fixed, &dense.shape, dense.values()))
        }
    }
}

pub fn binary<'m>(decoder: &Decoder<'m>, op: &'m Op<'m>, kind: Binary) -> Decoded<'m> {
    let (ty, flags) = (decoder.element(&op.results)?, flags(op));
    map(decoder, op, move |[a, b]| Ok([kind.apply(a, b, ty, flags)?]))
}

pub fn negate<'m>(decoder: &Decoder<'m>, op: &'m Op<'m>) -> Decoded<'m> {
    map(decoder, op, |[x]| Ok([if let Value::Float(x) = x { Value::Float(-x) } else { x }]))
}

pub fn compare<'m>(decoder: &Decoder<'m>, op: &'m Op<'m>, predicate: &str) -> Decoded<'m> {
    let (width, predicate) = (decoder.element(&op.operands)?.width(), Predicate::named(predicate));
    map(decoder, op, move |[a, b]| Ok([predicate.apply(a, b, width)]))
}

/// A comparison whose `predicate` attribute is a number.
pub fn compare_by_number<'m>(decoder: &Decoder<'m>, op: &'m Op<'m>) -> Decoded<'m> {
    let names: &[&str] = match decoder.element(&op.operands)? {
        Scalar::Int(_) => &INT_PREDICATES,
        Scalar::Float(_) => &FLOAT_PREDICATES,
    };
    compare(decoder, op, names.get(decoder.integer(op, "predicate")? as usize)?)
}

pub fn cast<'m>(decoder: &Decoder<'m>, op: &'m Op<'m>, kind: Cast) -> Decoded<'m> {
    let (from, to) = (decoder.element(&op.operands)?, decoder.element(&op.results)?);
    let is_memref = decoder.type_text(op.results[0]).starts_with("memref");
    if is_memref || (kind == Cast::Bits && from.width() != to.width()) {
        return None;
    }
    let flags = flags(op);
    map(decoder, op, move |[x]| Ok([kind.apply(x, from, to, flags)]))
}

pub fn select<'m>(decoder: &Decoder<'m>, op: &'m Op<'m>) -> Decoded<'m> {
    let [condition, left, right] = operands(op)?;
    match decoder.ty(condition)? {
        Type::Scalar(_) if !is_relaxed(op) => {
            value(op, move |m| Ok(scalar::select(m.get(condition), m.get(left), m.get(right))))
        }
        _ => map(decoder, op, |[condition, a, b]| Ok([scalar::select(condition, a, b)])),
    }
}

/// An op whose result is `filler`, or is full of it.
pub fn filled<'m>(decoder: &Decoder<'m>, op: &'m Op<'m>, filler: Value) -> Decoded<'m> {
    match decoder.shaped(*op.results.first()?) {
        Some(ty) if ty.container == ir::types::Container::Vector => {
            let shape = ty.shape?;
            value(op, move |m| m.allocate(Storage::Fixed, &shape, std::iter::repeat(filler)))
        }
        _ => value(op, move |_| Ok(filler)),
    }
}
