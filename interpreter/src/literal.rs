//! Numbers, strings and `dense` elements as attributes spell them.

use ir::text;

use crate::types::{Dims, ShapedType};
use crate::{DYNAMIC, Scalar, Value};

/// An attribute without its `: type`.
fn untyped(attribute: &str) -> &str {
    attribute.split_once(':').map_or(attribute, |(literal, _)| literal).trim()
}

/// An integer or boolean attribute, in two's complement.
pub fn integer(attribute: &str) -> Option<i64> {
    let literal = untyped(attribute);
    let digits = literal.trim_start_matches('-').trim_start();
    let magnitude = match (digits, digits.strip_prefix("0x")) {
        ("true", _) => 1,
        ("false", _) => 0,
        (_, Some(hex)) => u64::from_str_radix(hex, 16).ok()? as i64,
        (_, None) => digits.parse::<u64>().ok()? as i64,
    };
    Some(if literal.starts_with('-') { magnitude.wrapping_neg() } else { magnitude })
}

/// The integers of `[1, 2]`.
pub fn integer_list(attribute: &str) -> Option<Dims> {
    text::split_list(text::inside(attribute, "[")?).map(integer).collect()
}

/// A number of type `ty`.
pub fn scalar(attribute: &str, ty: Scalar) -> Option<Value> {
    match ty {
        // MLIR too reads a decimal as an `f64` first.
        Scalar::Float(format) if !attribute.starts_with("0x") => {
            Some(Value::Float(format.round(untyped(attribute).parse().ok()?)))
        }
        _ => Some(ty.decode(integer(attribute)? as u64)),
    }
}

/// The bytes of a string attribute, as text.
pub fn string(attribute: &str) -> Option<String> {
    let mut rest = attribute.strip_prefix('"')?.strip_suffix('"')?;
    let mut bytes = Vec::new();
    while let Some((before, escape)) = rest.split_once('\\') {
        let (byte, length) = match escape.bytes().next()? {
            b'n' => (b'\n', 1),
            b't' => (b'\t', 1),
            byte @ (b'"' | b'\\') => (byte, 1),
            _ => (u8::from_str_radix(escape.get(..2)?, 16).ok()?, 2),
        };
        bytes.extend(before.bytes().chain([byte]));
        rest = &escape[length..];
    }
    bytes.extend(rest.bytes());
    Some(String::from_utf8_lossy(&bytes).into())
}

/// A `dense<...> : type` attribute.
pub struct Dense {
    pub shape: Dims,
    pub element: Scalar,
    /// In row-major order; a splat has one.
    values: Vec<Value>,
}

impl Dense {
    pub fn parse(attribute: &str) -> Option<Dense> {
        let (literal, ty) = attribute.rsplit_once(':')?;
        let ShapedType { shape, element, .. } = ShapedType::parse(ty.trim())?;
        let shape = shape.filter(|shape| !shape.contains(&DYNAMIC))?;
        let literal = text::inside(literal.trim(), "dense<")?;
        let values: Vec<Value> = match literal.strip_prefix("\"0x") {
            Some(hex) => hex_elements(hex.strip_suffix('"')?, element)?,
            None => (literal.split(['[', ']', ',']).map(str::trim))
                .filter(|item| !item.is_empty())
                .map(|item| scalar(item, element))
                .collect::<Option<_>>()?,
        };
        let count = shape.iter().try_fold(1i64, |count, &size| count.checked_mul(size))?;
        let is_complete = values.len() == 1 || values.len() as i64 == count;
        is_complete.then_some(Dense { shape, element, values })
    }

    /// Every element in row-major order.
    pub fn values(&self) -> impl Iterator<Item = Value> {
        self.values.iter().copied().cycle().take(self.shape.iter().product::<i64>() as usize)
    }
}

/// Little-endian elements. Booleans are not read, since versions pack them differently.
fn hex_elements(hex: &str, element: Scalar) -> Option<Vec<Value>> {
    let digits = 2 * element.width().div_ceil(8) as usize;
    let number = |start: usize| {
        let big_endian = u64::from_str_radix(hex.get(start..start + digits)?, 16).ok()?;
        Some(element.decode(big_endian.swap_bytes() >> (64 - 4 * digits)))
    };
    (element.width() > 1).then(|| (0..hex.len()).step_by(digits).map(number).collect())?
}
