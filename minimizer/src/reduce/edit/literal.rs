//! The text of constants.

use std::fmt::Display;

use ir::text;
use ir::types::{Dim, Shaped, Type};

/// No switch has more cases or operand groups, and a longer splat is not worth writing out.
const MAX_SPLAT_ITEMS: u64 = 1 << 16;

/// `number` as an element of type `ty`, without that type.
pub fn element(ty: &str, number: u8) -> Option<String> {
    match Type::parse(ty) {
        Type::Integer { width: 1, prefix: "i" } => Some((number != 0).to_string()),
        Type::Index | Type::Integer { .. } => Some(number.to_string()),
        Type::Float(_) => Some(format!("{number}.0")),
        _ => element(text::inside(ty, "complex<")?, number).map(|part| format!("({part},{part})")),
    }
}

/// The attribute of type `ty` that is `number` throughout.
pub fn splat(ty: &str, number: u8) -> Option<String> {
    match Type::parse(ty) {
        Type::Shaped(Shaped { shape: Some(dims), element: of, .. })
            if !dims.contains(&Dim::Dynamic) =>
        {
            Some(format!("dense<{}> : {ty}", element(of, number)?))
        }
        _ if ty == "i1" => element(ty, number),
        Type::Index | Type::Integer { .. } | Type::Float(_) => {
            Some(format!("{} : {ty}", element(ty, number)?))
        }
        _ => None,
    }
}

/// The elements of a one-dimensional `dense<...> : type`.
pub fn dense_items(attribute: &str) -> Option<Vec<&str>> {
    let (value, ty) = text::split_once(attribute, b':')?;
    let value = text::inside(value, "dense<")?;
    match (text::inside(value, "["), &Shaped::parse(ty)?.fixed_shape()?[..]) {
        (Some(items), _) => Some(text::split_list(items).collect()),
        (None, &[count]) if count <= MAX_SPLAT_ITEMS => Some(vec![value; count as usize]),
        _ => None,
    }
}

/// A one-dimensional `dense<...> : type` with other elements.
pub fn with_dense_items(attribute: &str, items: &[impl Display]) -> Option<String> {
    let mut ty = Shaped::parse(text::split_once(attribute, b':')?.1)?;
    ty.shape = Some(vec![Dim::Fixed(items.len() as u64)]);
    Some(format!("dense<[{}]> : {ty}", itertools::join(items, ", ")))
}
