//! Literals, and new values of any type.

use ir::ValueId;
use ir::types::{Container, Dim, Shaped, Type};
use itertools::Itertools;

use crate::builder::Builder;
use crate::dialects::{llvm, memref, spirv, tensor};
use crate::dice::Dice;
use crate::functions::Host;
use crate::types::{element_of, is_scalar};

/// A small or boundary number that fits `width` signed bits.
pub(crate) fn draw_integer(dice: &Dice, width: u32) -> i128 {
    let Some(sign @ ..128) = width.checked_sub(1) else { return 0 };
    let max = i128::MAX >> (127 - sign);
    let number = match dice.below(8) {
        0..3 => dice.pick(&[0, 1, 2, -1]),
        3 | 4 => dice.between(-9, 17).into(),
        5 => dice.pick(&[max, !max, max - 1, -max, width.into(), sign.into()]),
        6 => (1i128 << dice.below(width as usize)).wrapping_sub(dice.below(2) as i128),
        _ => (dice.bits() as i64 >> dice.below(64)).into(),
    };
    number << (127 - sign) >> (127 - sign)
}

/// A literal of an integer, index or float type, without the type.
pub(crate) fn draw_literal(dice: &Dice, ty: &str) -> Option<String> {
    Some(match Type::parse(ty) {
        _ if ty == "i1" => dice.pick(&["true", "false"]).into(),
        // Indices become sizes and trip counts, where a huge one only makes a pass slow.
        Type::Index if !dice.one_in(8) => dice.pick(&[0, 1, 2, 3, 4, 0, 1, 8, 5, -1]).to_string(),
        Type::Index => draw_integer(dice, 64).to_string(),
        Type::Integer { prefix: "ui", width } => (draw_integer(dice, width) / 2).abs().to_string(),
        Type::Integer { width, .. } => draw_integer(dice, width).to_string(),
        // Infinities, a NaN, the largest number and the smallest.
        Type::Float("f32") if dice.one_in(6) => dice
            .pick(&["0x7F800000", "0xFF800000", "0x7FC00000", "0x7F7FFFFF", "0x00000001"])
            .into(),
        Type::Float("f64") if dice.one_in(6) => {
            dice.pick(&["0x7FF0000000000000", "0xFFF0000000000000", "0x7FF8000000000000"]).into()
        }
        Type::Float("f8E8M0FNU") => "1.0".into(),
        Type::Float(_) => {
            dice.pick(&["0.0", "1.0", "-1.0", "2.0", "0.5", "-0.0", "3.0", "-2.5", "0.1"]).into()
        }
        _ => return None,
    })
}

impl<'a> Builder<'_, 'a> {
    /// An attribute of a scalar type, or of a vector or tensor type without dynamic extents.
    pub fn literal(&self, ty: &'a str) -> Option<&'a str> {
        let Some(shaped) = Shaped::parse(ty) else {
            let literal = draw_literal(self, ty)?;
            return Some(if ty == "i1" {
                self.module.text(literal)
            } else {
                text!(self, "{literal} : {ty}")
            });
        };
        let dims = shaped.shape.filter(|dims| !dims.contains(&Dim::Dynamic))?;
        let element = || draw_literal(self, shaped.element);
        match dims[..] {
            _ if shaped.container == Container::MemRef || shaped.element == "i0" => None,
            [Dim::Fixed(length @ 1..=8)] if self.one_in(2) => {
                let items: Vec<_> = (0..length).map(|_| element()).collect::<Option<_>>()?;
                Some(text!(self, "dense<[{}]> : {ty}", items.iter().format(", ")))
            }
            _ => Some(text!(self, "dense<{}> : {ty}", element()?)),
        }
    }

    /// The constant `number` of a signless integer or index type that it fits.
    pub fn integer(&mut self, ty: &'a str, number: i64) -> ValueId {
        let is_same = |&&value: &&ValueId| {
            self.range(value) == Some((number, number))
                && self.ty(value) == ty
                && self.module.defining_op(value).is_some()
        };
        if let Some(&value) = self.site.visible.iter().find(is_same) {
            return value;
        }
        let value = self.constant_of(ty, text!(self, "{number} : {ty}"));
        self.set_range(value, number..=number);
        value
    }

    pub fn index(&mut self, number: i64) -> ValueId {
        self.integer("index", number)
    }

    /// A constant op, from the function's own dialect where it has one for the type.
    pub fn constant_of(&mut self, ty: &'a str, literal: &'a str) -> ValueId {
        let name = match self.frame.host {
            Host::Spirv if spirv::is_numeric(ty) => "spirv.Constant",
            Host::Llvm if llvm::is_numeric(ty) => "llvm.mlir.constant",
            _ => "arith.constant",
        };
        self.make(name, &[], ty, &[("value", literal)])
    }

    /// A constant, if the type has any.
    pub fn constant(&mut self, ty: &'a str) -> Option<ValueId> {
        let literal = self.literal(ty).filter(|_| is_scalar(element_of(ty)))?;
        Some(self.constant_of(ty, literal))
    }

    /// A new value of any type: an argument of the function, a constant, a buffer or a poison.
    pub fn fresh(&mut self, ty: &'a str) -> ValueId {
        let made = match Shaped::parse(ty).map(|shaped| shaped.container) {
            _ if self.one_in(2) && self.frame.takes_argument(ty) => self.new_argument(ty),
            _ if self.frame.host == Host::Spirv && spirv::is_type(ty) => spirv::fresh(self, ty),
            _ if ty.starts_with("!llvm.") => llvm::fresh(self, ty),
            Some(Container::MemRef) => memref::allocate(self, ty),
            Some(Container::Tensor) if self.wild(3) => tensor::empty(self, ty),
            Some(Container::Tensor) => self.constant(ty).or_else(|| tensor::empty(self, ty)),
            _ => self.constant(ty),
        };
        made.unwrap_or_else(|| self.opaque(ty))
    }

    /// A value of which passes know nothing.
    pub fn opaque(&mut self, ty: &'a str) -> ValueId {
        match self.one_in(2) {
            true => self.make("builtin.unrealized_conversion_cast", &[], ty, &[]),
            false => self.make("ub.poison", &[], ty, &[("value", "#ub.poison")]),
        }
    }

    /// Whether a constant op defines the value.
    pub fn is_constant(&self, value: ValueId) -> bool {
        self.module.defining_op(value).is_some_and(|op| {
            let name = self.module[op].name;
            name.ends_with(".constant") || name == "spirv.Constant"
        })
    }
}
