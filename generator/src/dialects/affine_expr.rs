//! Affine expressions over values that are valid dimensions and symbols.
//!
//! Each expression knows its range where it can. In well-defined mode every input has a small
//! known range, so nothing overflows.

use ir::types::Dim;
use ir::{Def, List, ValueId};
use itertools::Itertools;

use crate::builder::Builder;
use crate::shaped::fixed;

pub(crate) struct Expr {
    pub text: String,
    /// Its least and greatest value.
    pub range: Option<(i64, i64)>,
}

impl Expr {
    pub fn number(number: i64) -> Self {
        Expr { text: number.to_string(), range: Some((number, number)) }
    }

    /// `self OPERATOR number`, where the number is positive for the three divisions.
    pub fn apply(self, operator: &str, number: i64) -> Self {
        let evaluate = |x: i64| match operator {
            "+" => x.checked_add(number),
            "*" => x.checked_mul(number),
            "floordiv" => Some(x.div_euclid(number)),
            _ => Some(x.checked_add(number - 1)?.div_euclid(number)),
        };
        let range = match operator {
            "mod" => Some((0, number - 1)),
            _ => self.range.and_then(|(low, high)| evaluate(low).zip(evaluate(high))),
        };
        Expr {
            text: format!("({} {operator} {number})", self.text),
            range: range.map(|(one, other)| (one.min(other), one.max(other))),
        }
    }

    pub fn plus(self, other: Expr) -> Self {
        let ranges = self.range.zip(other.range);
        let range = ranges.and_then(|(x, y)| x.0.checked_add(y.0).zip(x.1.checked_add(y.1)));
        Expr { text: format!("({} + {})", self.text, other.text), range }
    }
}

/// The operands of one map or set, gathered as its expressions are drawn.
#[derive(Default)]
pub(crate) struct Inputs {
    dims: List<ValueId>,
    symbols: List<ValueId>,
}

impl Inputs {
    /// The expression that stands for a valid dimension or symbol.
    pub fn name(&mut self, b: &Builder, value: ValueId) -> Expr {
        let (letter, list) = match is_symbol(b, value) && !b.one_in(4) {
            true => ('s', &mut self.symbols),
            false => ('d', &mut self.dims),
        };
        let place = list.iter().position(|&other| other == value).unwrap_or_else(|| {
            list.push(value);
            list.len() - 1
        });
        Expr { text: format!("{letter}{place}"), range: b.range(value) }
    }

    /// An expression of at most `depth` levels of operators.
    pub fn expr(&mut self, b: &mut Builder, depth: usize) -> Expr {
        let Some(depth) = depth.checked_sub(1) else {
            let value = operand(b);
            return self.name(b, value);
        };
        let left = self.expr(b, depth);
        match b.below(8) {
            0 => left.apply("+", b.between(-4, 5)),
            1 => left.apply("*", b.pick(&[2, -1, 3, 4, -2, 0])),
            2 => left.plus(self.expr(b, b.below(depth + 1))),
            3 => left.plus(self.expr(b, b.below(depth + 1)).apply("*", -1)),
            // Semi-affine: the divisor may be zero.
            4 if b.wild(2) => {
                let divisor = symbol(b);
                self.symbols.push(divisor);
                let operator = b.pick(&["mod", "floordiv", "ceildiv", "*"]);
                let text = format!("({} {operator} s{})", left.text, self.symbols.len() - 1);
                Expr { text, range: None }
            }
            4 if b.well_defined && b.one_in(2) => self.by_symbol(b, left),
            _ => left.apply(b.pick(&["mod", "floordiv", "ceildiv"]), b.pick(&[2, 3, 4, 5, 1, 8])),
        }
    }

    /// Divides or multiplies by a symbol that is positive.
    fn by_symbol(&mut self, b: &mut Builder, left: Expr) -> Expr {
        let symbol = positive_symbol(b);
        let place = self.symbols.iter().position(|&other| other == symbol).unwrap_or_else(|| {
            self.symbols.push(symbol);
            self.symbols.len() - 1
        });
        let operator = b.pick(&["mod", "floordiv", "ceildiv", "*"]);
        let range =
            left.range.zip(b.range(symbol)).map(|((low, high), (_, most))| match operator {
                "mod" => (0, most - 1),
                "*" => (low.min(0).saturating_mul(most), high.max(0).saturating_mul(most)),
                _ => (low.min(0), high.max(0)),
            });
        Expr { text: format!("({} {operator} s{place})", left.text), range }
    }

    /// An index into an extent: in bounds in well-defined mode, and mostly so otherwise.
    pub fn subscript(&mut self, b: &mut Builder, dim: Dim) -> Expr {
        let size = fixed(dim).unwrap_or(0).min(1 << 32) as i64;
        if b.one_in(6) {
            return Expr::number(b.between(0, size.min(64) - 1));
        }
        let expr = self.expr(b, b.pick(&[0, 0, 0, 1, 0, 1, 2]));
        match expr.range {
            Some((low, high)) if low >= 0 && high < size && !(b.well_defined && b.one_in(2)) => {
                expr
            }
            Some((low, high)) if high.saturating_sub(low) < size && low > i64::MIN => {
                let room = if b.well_defined { b.between(0, size - 1 - (high - low)) } else { 0 };
                expr.apply("+", room - low)
            }
            _ if size == 0 || b.wild(2) => expr,
            _ => expr.apply("mod", size),
        }
    }

    pub fn operands(&self) -> Vec<ValueId> {
        [&self.dims[..], &self.symbols].concat()
    }

    pub fn map<'a>(&self, b: &Builder<'_, 'a>, results: &[Expr]) -> &'a str {
        text!(
            b,
            "affine_map<{} -> ({})>",
            self.header(),
            results.iter().map(|x| &x.text).format(", ")
        )
    }

    pub fn set<'a>(&self, b: &Builder<'_, 'a>, constraints: &[Expr]) -> &'a str {
        let relation = |x: &Expr| format!("{} {} 0", x.text, b.pick(&[">=", ">=", "=="]));
        text!(
            b,
            "affine_set<{} : ({})>",
            self.header(),
            constraints.iter().map(relation).format(", ")
        )
    }

    fn header(&self) -> String {
        let names = |letter, count| (0..count).map(|place| format!("{letter}{place}")).join(", ");
        format!("({})[{}]", names('d', self.dims.len()), names('s', self.symbols.len()))
    }
}

fn is_top_level(b: &Builder, block: ir::BlockId) -> bool {
    b.module[b.module.owner(block)].name == "func.func"
}

fn is_symbol(b: &Builder, value: ValueId) -> bool {
    match b.module[value].def {
        Def::Argument(block) => is_top_level(b, block),
        Def::Result(op) => {
            b.is_constant(value) || b.module[op].parent.is_some_and(|block| is_top_level(b, block))
        }
    }
}

fn is_dimension(b: &Builder, value: ValueId) -> bool {
    match b.module[value].def {
        Def::Result(op) => b.module[op].name == "affine.apply",
        Def::Argument(block) => match b.module[b.module.owner(block)].name {
            "affine.for" => b.module[block].arguments[0] == value,
            name => name == "affine.parallel",
        },
    }
}

fn find_index(b: &Builder, accept: fn(&Builder, ValueId) -> bool) -> Option<ValueId> {
    let is_small =
        |value| b.range(value).is_some_and(|(low, high)| low > -1 << 20 && high < 1 << 20);
    b.find_value(|value| {
        b.ty(value) == "index" && accept(b, value) && (!b.well_defined || is_small(value))
    })
}

/// A valid symbol.
pub(crate) fn symbol(b: &mut Builder) -> ValueId {
    let visible = find_index(b, is_symbol).filter(|&value| !b.is_constant(value) && !b.one_in(4));
    match visible {
        Some(value) => value,
        None if !is_top_level(b, b.site.block) || b.one_in(4) => b.index(b.between(-2, 9)),
        None if !b.well_defined => b.value("index"),
        None => {
            let (any, bound) = (b.value("index"), b.index(16));
            let small = b.binary("arith.remsi", any, bound);
            b.set_range(small, -15..=15);
            small
        }
    }
}

/// A valid symbol that is small and positive.
pub(crate) fn positive_symbol(b: &mut Builder) -> ValueId {
    let is_fit = |b: &Builder, value| {
        is_symbol(b, value) && !b.is_constant(value) && b.range(value).is_some_and(|x| x.0 > 0)
    };
    match find_index(b, is_fit).filter(|_| !b.one_in(4)) {
        Some(value) => value,
        None if !is_top_level(b, b.site.block) => b.index(b.between(1, 5)),
        None => {
            let (any, least, most) = (b.value("index"), b.index(1), b.index(5));
            let symbol = super::scf::clamp(b, any, least, most);
            b.set_range(symbol, 1..=5);
            symbol
        }
    }
}

/// A valid dimension, mostly one that varies with the loops around it.
pub(crate) fn operand(b: &mut Builder) -> ValueId {
    find_index(b, is_dimension).filter(|_| !b.one_in(6)).unwrap_or_else(|| symbol(b))
}
