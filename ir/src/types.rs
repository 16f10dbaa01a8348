//! Structure for the builtin types. Printing a parsed type gives MLIR's own spelling back.

use std::fmt;

use itertools::Itertools;

use crate::text;

/// The outermost level of a type; its parts stay as text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type<'a> {
    /// `index`.
    Index,
    /// `i32`, `si32` or `ui32`.
    Integer {
        /// `i`, `si` or `ui`.
        prefix: &'a str,
        /// In bits.
        width: u32,
    },
    /// `f32`, `bf16`, `f8E5M2` and the like, by name.
    Float(&'a str),
    /// A tensor, memref or vector.
    Shaped(Shaped<'a>),
    /// `(inputs) -> results`.
    Function {
        /// Argument types.
        inputs: Vec<&'a str>,
        /// Result types.
        results: Vec<&'a str>,
    },
    /// Anything else, as written.
    Other(&'a str),
}

/// Which builtin container a [`Shaped`] type is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Container {
    /// `tensor<...>`.
    Tensor,
    /// `memref<...>`.
    MemRef,
    /// `vector<...>`.
    Vector,
}

/// One extent of a shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dim {
    /// `4`.
    Fixed(u64),
    /// `?`.
    Dynamic,
    /// `[4]`.
    Scalable(u64),
}

/// A tensor, memref or vector type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shaped<'a> {
    /// Which of the three.
    pub container: Container,
    /// `None` if unranked.
    pub shape: Option<Vec<Dim>>,
    /// The element type.
    pub element: &'a str,
    /// Encoding, layout and memory space as written; empty if there are none.
    pub extra: &'a str,
}

impl<'a> Type<'a> {
    /// Takes a type apart. Aliases are not followed.
    pub fn parse(source: &'a str) -> Self {
        let digits = source.find(|c: char| c.is_ascii_digit()).unwrap_or(0);
        let (prefix, rest) = source.split_at(digits);
        match (prefix, rest.parse()) {
            _ if source == "index" => Type::Index,
            ("i" | "si" | "ui", Ok(width)) => Type::Integer { prefix, width },
            ("f" | "bf" | "tf", _) => Type::Float(source),
            _ => Shaped::parse(source)
                .map(Type::Shaped)
                .or_else(|| Self::parse_function(source))
                .unwrap_or(Type::Other(source)),
        }
    }

    fn parse_function(source: &'a str) -> Option<Self> {
        source.strip_prefix('(')?;
        let (inputs, rest) = source.split_at(text::group_end(source, 0).ok()?);
        let results = rest.trim_start().strip_prefix("->")?.trim_start();
        Some(Type::Function {
            inputs: text::split_list(text::inside(inputs, "(")?).collect(),
            results: text::split_list(text::inside(results, "(").unwrap_or(results)).collect(),
        })
    }
}

impl<'a> Shaped<'a> {
    /// `None` if `source` is no tensor, memref or vector.
    pub fn parse(source: &'a str) -> Option<Self> {
        let (keyword, rest) = source.split_once('<')?;
        let container = match keyword {
            "tensor" => Container::Tensor,
            "memref" => Container::MemRef,
            "vector" => Container::Vector,
            _ => return None,
        };
        let mut rest = rest.strip_suffix('>')?;
        let mut shape = Some(Vec::new());
        while let Some((extent, after)) = rest.split_once('x') {
            match (extent.trim(), &mut shape) {
                ("*", _) => shape = None,
                (extent, Some(dims)) => match Dim::parse(extent) {
                    Some(dim) => dims.push(dim),
                    None => break,
                },
                _ => break,
            }
            rest = after;
        }
        let (element, extra) = text::split_once(rest, b',').unwrap_or((rest.trim(), ""));
        Some(Shaped { container, shape, element, extra })
    }

    /// The extents, if all are fixed.
    pub fn fixed_shape(&self) -> Option<Vec<u64>> {
        let fixed = |dim: &Dim| if let Dim::Fixed(size) = dim { Some(*size) } else { None };
        self.shape.as_ref()?.iter().map(fixed).collect()
    }
}

impl Dim {
    fn parse(source: &str) -> Option<Self> {
        match text::inside(source, "[") {
            Some(size) => size.parse().ok().map(Dim::Scalable),
            None if source == "?" => Some(Dim::Dynamic),
            None => source.parse().ok().map(Dim::Fixed),
        }
    }
}

impl fmt::Display for Dim {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Dim::Fixed(size) => write!(f, "{size}"),
            Dim::Dynamic => f.write_str("?"),
            Dim::Scalable(size) => write!(f, "[{size}]"),
        }
    }
}

impl fmt::Display for Shaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.container {
            Container::Tensor => "tensor<",
            Container::MemRef => "memref<",
            Container::Vector => "vector<",
        })?;
        match &self.shape {
            Some(dims) => dims.iter().try_for_each(|dim| write!(f, "{dim}x"))?,
            None => f.write_str("*x")?,
        }
        let comma = if self.extra.is_empty() { "" } else { ", " };
        write!(f, "{}{comma}{}>", self.element, self.extra)
    }
}

impl fmt::Display for Type<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Type::Index => f.write_str("index"),
            Type::Integer { prefix, width } => write!(f, "{prefix}{width}"),
            Type::Float(source) | Type::Other(source) => f.write_str(source),
            Type::Shaped(shaped) => shaped.fmt(f),
            Type::Function { inputs, results } => {
                write!(f, "({}) -> ", inputs.iter().format(", "))?;
                match results[..] {
                    [only] if !only.starts_with('(') => f.write_str(only),
                    _ => write!(f, "({})", results.iter().format(", ")),
                }
            }
        }
    }
}
