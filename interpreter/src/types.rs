//! The types that the interpreter models. Anything else fails to parse.

use ir::text;
use ir::types::{Container, Dim};
use smallvec::SmallVec;

use crate::{Format, Scalar};

/// MLIR's mark for a size, stride or offset that is known only at run time.
pub const DYNAMIC: i64 = i64::MIN;

/// One number for each dimension.
pub(crate) type Dims = SmallVec<[i64; 4]>;

/// A modelled type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    /// A number.
    Scalar(Scalar),
    /// A memref, tensor or vector of numbers.
    Shaped(ShapedType),
}

/// A memref, tensor or vector of numbers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ShapedType {
    /// Which of the three.
    pub container: Container,
    /// The type of its elements.
    pub element: Scalar,
    /// Its sizes, which may be [`DYNAMIC`]. `None` if unranked.
    pub shape: Option<Dims>,
    /// The strides and offset of a `strided` layout.
    pub layout: Option<(Dims, i64)>,
}

impl Scalar {
    /// The scalar type of this name.
    pub fn parse(name: &str) -> Option<Scalar> {
        Some(match name {
            "index" => Scalar::Int(64),
            "f16" => Scalar::Float(Format::F16),
            "bf16" => Scalar::Float(Format::BF16),
            "f32" => Scalar::Float(Format::F32),
            "f64" => Scalar::Float(Format::F64),
            _ => {
                let width = name.trim_start_matches(['s', 'u']).strip_prefix('i')?.parse().ok()?;
                (1..=64).contains(&width).then_some(Scalar::Int(width))?
            }
        })
    }
}

impl Type {
    /// `None` for a type that is not modelled.
    pub fn parse(source: &str) -> Option<Type> {
        match Scalar::parse(source) {
            Some(scalar) => Some(Type::Scalar(scalar)),
            None => ShapedType::parse(source).map(Type::Shaped),
        }
    }

    /// The type itself, or that of its elements.
    pub fn element(&self) -> Scalar {
        match self {
            Type::Scalar(scalar) => *scalar,
            Type::Shaped(shaped) => shaped.element,
        }
    }
}

impl ShapedType {
    pub(crate) fn parse(source: &str) -> Option<ShapedType> {
        let shaped = ir::types::Shaped::parse(source)?;
        let size = |dim: &Dim| match *dim {
            Dim::Fixed(size) => i64::try_from(size).ok(),
            Dim::Dynamic => Some(DYNAMIC),
            Dim::Scalable(_) => None,
        };
        let shape = match &shaped.shape {
            Some(dims) => Some(dims.iter().map(size).collect::<Option<_>>()?),
            None => None,
        };
        let mut layout = None;
        for item in text::split_list(shaped.extra) {
            let is_memory_space = item.starts_with(|c: char| c.is_ascii_digit());
            match text::inside(item, "strided<") {
                _ if shaped.container != Container::MemRef => return None,
                Some(strided) => layout = Some(parse_layout(strided)?),
                None if is_memory_space => {}
                None => return None,
            }
        }
        let element = Scalar::parse(shaped.element)?;
        Some(ShapedType { container: shaped.container, element, shape, layout })
    }
}

/// `[4, ?], offset: 2`.
fn parse_layout(source: &str) -> Option<(Dims, i64)> {
    let number = |text: &str| if text == "?" { Some(DYNAMIC) } else { text.parse().ok() };
    let (strides, offset) = text::split_once(source, b',').unwrap_or((source, "offset: 0"));
    let strides = text::split_list(text::inside(strides, "[")?).map(number);
    Some((strides.collect::<Option<_>>()?, number(offset.split_once(':')?.1.trim())?))
}
