//! Constants of the builtin types, drawn mostly from the values at which folders go wrong.

use ir::types::{Container, Shaped, Type};
use itertools::Itertools;
use rand::Rng;

use super::editor::pick;

/// Longer lists of elements are written as splats.
const MAX_ELEMENTS: u64 = 16;

/// The digits of a number of type `ty`.
fn number(ty: &str, rng: &mut impl Rng) -> Option<String> {
    let integer = |prefix: &str, width: u32, rng: &mut _| {
        let half = 1i128 << (width.clamp(1, 126) - 1);
        let (min, max) = if prefix == "ui" { (0, 2 * half - 1) } else { (-half, half - 1) };
        let width = i128::from(width);
        let value = pick(rng, &[0, 0, 0, 1, 1, 2, 3, 4, -1, -1, width - 1, width, min, max]);
        if width == 0 { 0 } else { value.clamp(min, max) }.to_string()
    };
    Some(match Type::parse(ty) {
        _ if ty == "i1" => rng.random::<bool>().to_string(),
        Type::Index => integer("i", 64, rng),
        Type::Integer { prefix, width } => integer(prefix, width, rng),
        // The bits of infinity, NaN and the smallest subnormal.
        Type::Float("f32") if rng.random_ratio(1, 4) => {
            pick(rng, &["0x7F800000", "0xFF800000", "0x7FC00000", "0x00000001"]).into()
        }
        // This format has neither zero nor a sign.
        Type::Float("f8E8M0FNU") => pick(rng, &["1.0", "2.0"]).into(),
        Type::Float(_) => {
            pick(rng, &["0.0", "0.0", "-0.0", "1.0", "1.0", "-1.0", "0.5", "2.0", "3.0"]).into()
        }
        _ => {
            let part = ir::text::inside(ty, "complex<")?;
            format!("({}, {})", number(part, rng)?, number(part, rng)?)
        }
    })
}

fn nested(shape: &[u64], element: &str, rng: &mut impl Rng) -> Option<String> {
    let Some((&size, rest)) = shape.split_first() else { return number(element, rng) };
    let items: Option<Vec<_>> = (0..size).map(|_| nested(rest, element, rng)).collect();
    Some(format!("[{}]", items?.iter().format(", ")))
}

/// An attribute of type `ty`, if the type has any.
pub(super) fn literal(ty: &str, rng: &mut impl Rng) -> Option<String> {
    let Some(shaped) = Shaped::parse(ty) else {
        let digits = number(ty, rng).filter(|_| !ty.starts_with("complex"))?;
        return Some(if ty == "i1" { digits } else { format!("{digits} : {ty}") });
    };
    let shape = shaped.fixed_shape();
    if shaped.container == Container::MemRef
        || shape.is_none() && shaped.container != Container::Vector
    {
        return None;
    }
    let is_short = |shape: &Vec<u64>| {
        (1..=MAX_ELEMENTS).contains(&shape.iter().copied().fold(1, u64::saturating_mul))
    };
    let shape = shape.filter(|shape| is_short(shape) && rng.random_ratio(1, 3)).unwrap_or_default();
    Some(format!("dense<{}> : {ty}", nested(&shape, shaped.element, rng)?))
}
