//! What a caller sees of a call, and whether one call refines another.
//!
//! Anything refines a value that is not definite. All NaNs are alike, and the two zeros are not.

use std::fmt;

use itertools::{EitherOrBoth, Itertools};
use smallvec::{SmallVec, smallvec};

use crate::memory::points;
use crate::types::Dims;
use crate::{Scalar, Value};

/// A message shows this many elements of a memref or tensor.
const MAX_SHOWN: usize = 16;

/// A number, or the contents of a memref, tensor or vector.
#[derive(Clone, Debug, PartialEq)]
pub struct Datum {
    /// The type of the numbers.
    pub element: Scalar,
    /// `None` for a single number.
    pub shape: Option<Dims>,
    /// In row-major order.
    pub values: SmallVec<[Value; 1]>,
}

impl Datum {
    /// A single number.
    pub fn scalar(element: Scalar, value: Value) -> Datum {
        Datum { element, shape: None, values: smallvec![value] }
    }

    fn difference(&self, actual: &Datum, place: impl Fn() -> String) -> Option<Difference> {
        if self.shape != actual.shape {
            let both_shaped = self.shape.is_some() && actual.shape.is_some();
            let is_poison = self.shape.is_some() && actual.values[..] == [Value::Poison];
            return (both_shaped || is_poison).then(|| Difference::new(place(), self, actual));
        }
        let (position, (&expected, &found)) =
            self.values.iter().zip(&actual.values).find_position(|(a, b)| !refines(**a, **b))?;
        let point = self.shape.iter().flat_map(|shape| points(shape).nth(position));
        let place = point.fold(place(), |place, point| format!("{place} at {point:?}"));
        let difference =
            Difference::new(place, Number(self.element, expected), Number(self.element, found));
        Some(Difference { is_definite: found.is_definite(), ..difference })
    }
}

impl fmt::Display for Datum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = self.values.iter().take(MAX_SHOWN).map(|&value| Number(self.element, value));
        let more = if self.values.len() > MAX_SHOWN { ", ..." } else { "" };
        match &self.shape {
            None => write!(f, "{}", shown.format("")),
            Some(shape) => {
                write!(f, "<{}>[{}{more}]", shape.iter().format("x"), shown.format(", "))
            }
        }
    }
}

struct Number(Scalar, Value);

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.1 {
            Value::Int(bits) => write!(f, "{}", self.0.signed(bits)),
            Value::Float(number) => write!(f, "{number:?}"),
            Value::Poison => f.write_str("poison"),
            Value::Uninitialised => f.write_str("uninitialised memory"),
            Value::Unknown | Value::Shaped(_) => f.write_str("an unspecified value"),
        }
    }
}

fn refines(expected: Value, actual: Value) -> bool {
    match (expected, actual) {
        (Value::Float(a), Value::Float(b)) => {
            a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan())
        }
        _ => !expected.is_definite() || actual == Value::Unknown || expected == actual,
    }
}

/// One piece of a program's output.
#[derive(Clone, Debug, PartialEq)]
pub enum Printed {
    /// A number. Integers are extended to 64 bits, as `vector.print` does.
    Number(Value),
    /// Punctuation or a string.
    Text(std::borrow::Cow<'static, str>),
}

impl fmt::Display for Printed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Printed::Number(value) => Number(Scalar::Int(64), *value).fmt(f),
            Printed::Text(text) => write!(f, "{text:?}"),
        }
    }
}

/// All that a caller can see of a call.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Effects {
    /// What it printed.
    pub printed: Vec<Printed>,
    /// What it returned.
    pub results: Vec<Datum>,
    /// The final contents of its memref arguments, by position.
    pub arguments: Vec<(usize, Datum)>,
    /// The final contents of the globals that were asked for.
    pub globals: Vec<(String, Datum)>,
}

/// One place at which a call does not refine another.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    /// Which result, printed value or memory cell.
    pub place: String,
    /// What the first call gave there.
    pub expected: String,
    /// What the second gave.
    pub actual: String,
    /// False if that is poison or the like, which a real run may happen not to show.
    pub is_definite: bool,
}

impl Difference {
    fn new(place: String, expected: impl fmt::Display, actual: impl fmt::Display) -> Self {
        let (expected, actual) = (expected.to_string(), actual.to_string());
        Difference { place, expected, actual, is_definite: true }
    }
}

impl Effects {
    /// Whether there is any definite value in which another call could differ.
    pub fn is_observable(&self) -> bool {
        let arguments = self.arguments.iter().map(|(_, datum)| datum);
        let globals = self.globals.iter().map(|(_, datum)| datum);
        let data = self.results.iter().chain(arguments).chain(globals);
        !self.printed.is_empty() || data.flat_map(|d| &d.values).any(|value| value.is_definite())
    }

    /// A place at which `actual` does not refine these effects; a definite one if there is any.
    pub fn difference(&self, actual: &Effects) -> Option<Difference> {
        let results = (self.results.iter().zip(&actual.results).enumerate())
            .filter_map(|(n, (a, b))| a.difference(b, || format!("result {n}")));
        let arguments = (self.arguments.iter().zip(&actual.arguments))
            .filter_map(|((n, a), (_, b))| a.difference(b, || format!("argument {n}")));
        let globals = (self.globals.iter().zip(&actual.globals))
            .filter_map(|((name, a), (_, b))| a.difference(b, || format!("@{name}")));
        let all = results.chain(self.printed_difference(actual)).chain(arguments).chain(globals);
        all.min_by_key(|difference| !difference.is_definite)
    }

    fn printed_difference(&self, actual: &Effects) -> Option<Difference> {
        use Printed::Number;
        let mut pairs = self.printed.iter().zip_longest(&actual.printed);
        let (position, pair) = pairs.find_position(|pair| match pair {
            EitherOrBoth::Both(Number(a), Number(b)) => !refines(*a, *b),
            EitherOrBoth::Both(a, b) => a != b,
            _ => true,
        })?;
        let numbers = self.printed[..position].iter().filter(|item| matches!(item, Number(_)));
        let place = format!("printed value {}", numbers.count());
        let (expected, found) = pair.left_and_right();
        let show = |item: Option<&Printed>| item.map_or("nothing".into(), Printed::to_string);
        let is_definite = !matches!(found, Some(Number(value)) if !value.is_definite());
        Some(Difference { is_definite, ..Difference::new(place, show(expected), show(found)) })
    }
}
