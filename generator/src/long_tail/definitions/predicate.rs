//! Type constraints. TableGen gives them as trees with C++ at the leaves; a leaf that is not
//! understood counts as "perhaps", so a type is only ruled out when it is certainly wrong.

use std::cmp::Ordering;

use ir::types::{Container, Dim, Shaped, Type};
use serde::{Deserialize, Serialize};

use crate::long_tail::words;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(in crate::long_tail) enum Predicate {
    Unknown,
    All(Vec<Predicate>),
    Any(Vec<Predicate>),
    Not(Box<Predicate>),
    /// Holds for the element type.
    Element(Box<Predicate>),
    /// The type's text up to its first `<` is this.
    Named(String),
    /// The type is one, unknown which, of those that start with this text.
    Among(String),
    Integer {
        prefix: Option<String>,
        width: Option<u32>,
    },
    Float,
    Ranked,
    Static,
    Scalable,
    /// The tensor has an encoding.
    Encoded,
    Rank {
        min: u64,
        max: u64,
    },
    Count {
        min: u64,
        max: u64,
    },
    Shape(Vec<u64>),
}

/// A type, taken apart once for many questions.
pub(in crate::long_tail) struct TypeView<'t> {
    pub text: &'t str,
    parsed: Type<'t>,
    /// What a container holds, or else the type itself.
    pub element: &'t str,
}

impl<'t> TypeView<'t> {
    pub fn new(text: &'t str) -> Self {
        let parsed = Type::parse(text);
        let element = match &parsed {
            Type::Shaped(shaped) => shaped.element,
            Type::Other(_) => words::scalars(text).next().map_or(text, |word| &text[word]),
            _ => text,
        };
        TypeView { text, parsed, element }
    }

    pub fn shaped(&self) -> Option<&Shaped<'t>> {
        if let Type::Shaped(shaped) = &self.parsed { Some(shaped) } else { None }
    }

    fn dims(&self) -> Option<&[Dim]> {
        self.shaped()?.shape.as_deref()
    }

    fn extents(&self) -> Option<impl Iterator<Item = u64>> {
        Some(self.dims()?.iter().map(|&dim| match dim {
            Dim::Fixed(size) | Dim::Scalable(size) => size,
            Dim::Dynamic => u64::MAX,
        }))
    }

    /// The text before the first `<`.
    pub fn name(&self) -> &'t str {
        self.text.split('<').next().unwrap_or(self.text)
    }
}

impl Predicate {
    /// False only if the type certainly breaks the constraint.
    pub fn allows(&self, ty: &TypeView) -> bool {
        self.holds(ty) != Some(false)
    }

    fn holds(&self, ty: &TypeView) -> Option<bool> {
        Some(match self {
            Self::Unknown => return None,
            Self::All(parts) => return Self::decide(parts, ty, false),
            Self::Any(parts) => return Self::decide(parts, ty, true),
            Self::Not(inner) => !inner.holds(ty)?,
            // What a dialect's type holds is not known.
            Self::Element(_) if ty.text.starts_with('!') => return None,
            Self::Element(inner) => inner.holds(&TypeView::new(ty.element))?,
            Self::Named(name) => ty.name() == name,
            Self::Among(prefix) if ty.text.starts_with(prefix) => return None,
            Self::Among(_) => false,
            Self::Integer { prefix: wanted_prefix, width: wanted_width } => {
                matches!(ty.parsed, Type::Integer { prefix, width }
                    if wanted_prefix.as_ref().is_none_or(|wanted| wanted == prefix)
                        && wanted_width.is_none_or(|wanted| wanted == width))
            }
            Self::Float => matches!(ty.parsed, Type::Float(_)),
            Self::Ranked => ty.shaped()?.shape.is_some(),
            Self::Static => ty.shaped()?.shape.as_ref().is_some_and(|d| !d.contains(&Dim::Dynamic)),
            Self::Scalable => ty.dims()?.iter().any(|dim| matches!(dim, Dim::Scalable(_))),
            Self::Encoded => {
                ty.shaped().is_some_and(|s| s.container == Container::Tensor && !s.extra.is_empty())
            }
            Self::Rank { min, max } => (*min..=*max).contains(&(ty.dims()?.len() as u64)),
            Self::Count { min, max } => {
                (*min..=*max).contains(&ty.extents()?.fold(1, u64::saturating_mul))
            }
            Self::Shape(wanted) => ty.extents()?.cmp(wanted.iter().copied()) == Ordering::Equal,
        })
    }

    /// A conjunction or disjunction: the first part that gives `decisive` settles it.
    fn decide(parts: &[Predicate], ty: &TypeView, decisive: bool) -> Option<bool> {
        let mut answer = Some(!decisive);
        for part in parts {
            match part.holds(ty) {
                Some(value) if value == decisive => return Some(decisive),
                Some(_) => {}
                None => answer = None,
            }
        }
        answer
    }

    /// Reads a leaf. `class` resolves the name of a dialect's C++ type.
    pub fn of_cpp(code: &str, class: impl Fn(&str) -> Predicate) -> Predicate {
        let code: String = code.split_whitespace().collect();
        let code = ["::mlir::", "mlir::", "::llvm::", "llvm::"]
            .iter()
            .fold(code, |code, namespace| code.replace(namespace, ""));
        let mut code = code.as_str();
        while let Some(inner) = code.strip_prefix('(').and_then(|code| code.strip_suffix(')')) {
            code = inner;
        }
        let classes = code.strip_prefix("isa<").and_then(|rest| rest.strip_suffix(">($_self)"));
        let classes = classes.or_else(|| code.strip_prefix("$_self.isa<")?.strip_suffix(">()"));
        if let Some(classes) = classes {
            let one = |name| Self::of_builtin_class(name).unwrap_or_else(|| class(name));
            return Self::Any(classes.split(',').map(one).collect());
        }
        match code {
            "true" => Self::All(Vec::new()),
            "!!sparse_tensor::getSparseTensorEncoding($_self)" => Self::Encoded,
            "LLVM::isCompatibleFloatingPointType($_self)" => Self::Float,
            "LLVM::isCompatibleVectorType($_self)" => {
                Self::All(vec![named("vector"), Self::Rank { min: 1, max: 1 }])
            }
            _ if code.contains("&&") || code.contains("||") => Self::Unknown,
            _ => (code.strip_prefix("$_self.").and_then(Self::of_type_method))
                .or_else(|| Self::of_shape_method(code.strip_prefix("cast<")?))
                .unwrap_or(Self::Unknown),
        }
    }

    fn of_builtin_class(class: &str) -> Option<Predicate> {
        let not = |inner| Self::Not(Box::new(inner));
        Some(match class {
            "IntegerType" => Self::Integer { prefix: None, width: None },
            "FloatType" => Self::Float,
            "IndexType" => named("index"),
            "NoneType" => named("none"),
            "ComplexType" => named("complex"),
            "TupleType" => named("tuple"),
            "BFloat16Type" => named("bf16"),
            "FloatTF32Type" => named("tf32"),
            "FunctionType" => Self::Among("(".into()),
            "TensorType" => named("tensor"),
            "RankedTensorType" => Self::All(vec![named("tensor"), Self::Ranked]),
            "UnrankedTensorType" => Self::All(vec![named("tensor"), not(Self::Ranked)]),
            "BaseMemRefType" => named("memref"),
            "MemRefType" => Self::All(vec![named("memref"), Self::Ranked]),
            "UnrankedMemRefType" => Self::All(vec![named("memref"), not(Self::Ranked)]),
            "VectorType" => named("vector"),
            "FixedVectorType" => Self::All(vec![named("vector"), not(Self::Scalable)]),
            "ScalableVectorType" => Self::All(vec![named("vector"), Self::Scalable]),
            "ShapedType" => {
                let builtin = ["tensor", "memref", "vector"].map(named);
                Self::Any(builtin.into_iter().chain([Self::Among("!".into())]).collect())
            }
            _ => named(&format!("f{}", class.strip_prefix("Float")?.strip_suffix("Type")?)),
        })
    }

    fn of_type_method(call: &str) -> Option<Predicate> {
        let (method, argument) = call.strip_suffix(')')?.split_once('(')?;
        let integer = |prefix: Option<&str>| Self::Integer {
            prefix: prefix.map(str::to_owned),
            width: argument.parse().ok(),
        };
        Some(match method {
            "isInteger" => integer(None),
            "isSignlessInteger" => integer(Some("i")),
            "isSignedInteger" => integer(Some("si")),
            "isUnsignedInteger" => integer(Some("ui")),
            "isSignlessIntOrIndex" => Self::Any(vec![integer(Some("i")), named("index")]),
            "isIndex" => named("index"),
            "isBF16" => named("bf16"),
            "isTF32" => named("tf32"),
            "hasTrait<ValueSemantics>" => Self::Any(vec![named("tensor"), named("vector")]),
            _ => {
                let format = method.strip_prefix("isFloat").or(method.strip_prefix("isF"))?;
                format.starts_with(char::is_numeric).then(|| named(&format!("f{format}")))?
            }
        })
    }

    fn of_shape_method(cast: &str) -> Option<Predicate> {
        let (method, comparison) = cast.split_once(">($_self).")?.1.split_once("()")?;
        let bounds = || {
            let (operator, number) = comparison.split_at(comparison.find(char::is_numeric)?);
            let number: u64 = number.parse().ok()?;
            match operator {
                "==" => Some((number, number)),
                ">" => Some((number + 1, u64::MAX)),
                ">=" => Some((number, u64::MAX)),
                "<=" => Some((0, number)),
                _ => None,
            }
        };
        match method {
            "hasRank" => Some(Self::Ranked),
            "hasStaticShape" => Some(Self::Static),
            "isScalable" => Some(Self::Scalable),
            "allDimsScalable" => Some(Self::All(vec![Self::Scalable, Self::Unknown])),
            "getRank" => bounds().map(|(min, max)| Self::Rank { min, max }),
            "getNumElements" => bounds().map(|(min, max)| Self::Count { min, max }),
            "getShape" => {
                let sizes = comparison.split_once('{')?.1.split_once('}')?.0.split(',');
                sizes.map(|size| size.parse().ok()).collect::<Option<_>>().map(Self::Shape)
            }
            _ => None,
        }
    }
}

fn named(name: &str) -> Predicate {
    Predicate::Named(name.into())
}
