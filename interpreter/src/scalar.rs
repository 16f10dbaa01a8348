//! Arithmetic on single numbers, shared by every dialect that spells it.

use crate::machine::{Run, Stop};
use crate::value::{mask, sign_extend};
use crate::{Format, Scalar, Value};

/// Promises about an integer op. A broken one gives poison.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flags {
    pub no_signed_wrap: bool,
    pub no_unsigned_wrap: bool,
    /// A division or right shift drops no bits, or the operands of an `or` share none.
    pub exact: bool,
    pub non_negative: bool,
}

impl Flags {
    /// The result of `width` bits, given what it is without wrapping as signed and as unsigned.
    fn wrap(self, signed: i128, unsigned: u128, width: u32) -> Value {
        let bits = unsigned as u64 & mask(width);
        let is_broken = (self.no_signed_wrap && signed != sign_extend(bits, width).into())
            || (self.no_unsigned_wrap && unsigned != bits.into());
        if is_broken { Value::Poison } else { Value::Int(bits) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sign {
    Signed,
    Unsigned,
}

impl Sign {
    /// The number that `width` bits stand for.
    pub fn read(self, bits: u64, width: u32) -> i128 {
        match self {
            Sign::Signed => sign_extend(bits, width).into(),
            Sign::Unsigned => bits.into(),
        }
    }

    /// Whether `width` bits can stand for `number`.
    pub fn fits(self, number: i128, width: u32) -> bool {
        self.read(number as u64 & mask(width), width) == number
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Division {
    Truncating,
    Ceiling,
    Floor,
    /// With the sign of the dividend.
    Remainder,
    /// With the sign of the divisor.
    Modulo,
}

/// An op on two integers of one width.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IntOp {
    Add,
    Sub,
    Mul,
    /// The high half of the full product.
    MulHigh(Sign),
    And,
    Or,
    Xor,
    Min(Sign),
    Max(Sign),
    ShiftLeft,
    ShiftRight(Sign),
    Divide(Sign, Division),
}

impl IntOp {
    pub fn apply(self, left: Value, right: Value, width: u32, flags: Flags) -> Run<Value> {
        let (Value::Int(a), Value::Int(b)) = (left, right) else {
            return self.apply_indefinite(left, right, width);
        };
        let (signed_a, signed_b) = (Sign::Signed.read(a, width), Sign::Signed.read(b, width));
        let (wide_a, wide_b) = (u128::from(a), u128::from(b));
        let int = |number: i128| Value::Int(number as u64 & mask(width));
        Ok(match self {
            IntOp::Add => flags.wrap(signed_a + signed_b, wide_a + wide_b, width),
            IntOp::Sub => flags.wrap(signed_a - signed_b, wide_a.wrapping_sub(wide_b), width),
            IntOp::Mul => flags.wrap(signed_a * signed_b, wide_a * wide_b, width),
            IntOp::MulHigh(s) => int(s.read(a, width).wrapping_mul(s.read(b, width)) >> width),
            IntOp::And => Value::Int(a & b),
            IntOp::Or if flags.exact && a & b != 0 => Value::Poison,
            IntOp::Or => Value::Int(a | b),
            IntOp::Xor => Value::Int(a ^ b),
            IntOp::Min(sign) => int(sign.read(a, width).min(sign.read(b, width))),
            IntOp::Max(sign) => int(sign.read(a, width).max(sign.read(b, width))),
            IntOp::ShiftLeft | IntOp::ShiftRight(_) if b >= width.into() => Value::Poison,
            IntOp::ShiftLeft => flags.wrap(signed_a << b, wide_a << b, width),
            IntOp::ShiftRight(_) if flags.exact && a >> b << b != a => Value::Poison,
            IntOp::ShiftRight(sign) => int(sign.read(a, width) >> b),
            IntOp::Divide(sign, division) => {
                let (a, b) = (sign.read(a, width), sign.read(b, width));
                let result = division.apply(a, b, sign, width)?;
                if flags.exact && a % b != 0 { Value::Poison } else { int(result) }
            }
        })
    }

    fn apply_indefinite(self, left: Value, right: Value, width: u32) -> Run<Value> {
        use Value::{Int, Uninitialised};
        Ok(match (self, left, right) {
            (IntOp::Divide(..), _, Int(0)) => return Err(DIVISION_BY_ZERO),
            (IntOp::Divide(Sign::Signed, _), _, Int(b)) if b == mask(width) => {
                return Err(Stop::Unclear("a signed division may overflow"));
            }
            (IntOp::Divide(..), _, divisor) if !divisor.is_definite() => {
                return Err(Stop::needing(divisor));
            }
            // These lose nothing of the uninitialised operand.
            (IntOp::Add | IntOp::Sub | IntOp::Xor, Uninitialised, Int(_))
            | (IntOp::Add | IntOp::Sub | IntOp::Xor, Int(_), Uninitialised) => Uninitialised,
            (IntOp::Mul, Uninitialised, Int(odd)) | (IntOp::Mul, Int(odd), Uninitialised)
                if odd % 2 == 1 =>
            {
                Uninitialised
            }
            _ => Value::indefinite(&[left, right]),
        })
    }

    /// The neutral element, for the ops that are associative and commutative.
    fn identity(self, width: u32) -> Option<u64> {
        Some(match self {
            IntOp::Add | IntOp::Or | IntOp::Xor | IntOp::Max(Sign::Unsigned) => 0,
            IntOp::Mul => 1,
            IntOp::And | IntOp::Min(Sign::Unsigned) => mask(width),
            IntOp::Min(Sign::Signed) => mask(width) >> 1,
            IntOp::Max(Sign::Signed) => 1 << (width - 1),
            _ => return None,
        })
    }
}

const DIVISION_BY_ZERO: Stop = Stop::Undefined("division by zero");

impl Division {
    fn apply(self, a: i128, b: i128, sign: Sign, width: u32) -> Run<i128> {
        let quotient = a.checked_div(b).ok_or(DIVISION_BY_ZERO)?;
        let remainder = a - quotient * b;
        let rounded_up = remainder != 0 && (remainder < 0) != (b < 0);
        Ok(match self {
            // arith leaves this case open, and LLVM makes it undefined.
            Division::Remainder | Division::Modulo if !sign.fits(quotient, width) => {
                return Err(Stop::Unclear("the remainder of a division that overflows"));
            }
            _ if !sign.fits(quotient, width) => {
                return Err(Stop::Undefined("signed division overflow"));
            }
            Division::Truncating => quotient,
            Division::Floor => quotient - i128::from(rounded_up),
            Division::Ceiling => quotient + i128::from(remainder != 0 && !rounded_up),
            Division::Remainder => remainder,
            Division::Modulo => remainder + if rounded_up { b } else { 0 },
        })
    }
}

/// An op on two floats of one format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloatOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    /// A NaN wins, and -0 is less than 0.
    Minimum,
    Maximum,
    /// A number wins over a NaN, and either zero may win.
    MinNum,
    MaxNum,
}

impl FloatOp {
    pub fn apply(self, left: Value, right: Value, format: Format) -> Value {
        let (Value::Float(a), Value::Float(b)) = (left, right) else {
            return Value::indefinite(&[left, right]);
        };
        // An `f64` has more than twice the digits of the other formats, so rounding twice is exact.
        Value::Float(format.round(match self {
            FloatOp::Add => a + b,
            FloatOp::Sub => a - b,
            FloatOp::Mul => a * b,
            FloatOp::Div => a / b,
            FloatOp::Rem => a % b,
            FloatOp::Minimum | FloatOp::Maximum if a.is_nan() || b.is_nan() => f64::NAN,
            FloatOp::Minimum => std::cmp::min_by(a, b, f64::total_cmp),
            FloatOp::Maximum => std::cmp::max_by(a, b, f64::total_cmp),
            _ if a == b && a.to_bits() != b.to_bits() => return Value::Unknown,
            FloatOp::MinNum => a.min(b),
            FloatOp::MaxNum => a.max(b),
        }))
    }
}

/// An op that combines two numbers of one type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Int(IntOp),
    Float(FloatOp),
}

impl Binary {
    pub fn apply(self, left: Value, right: Value, ty: Scalar, flags: Flags) -> Run<Value> {
        match (self, ty) {
            (Binary::Int(op), Scalar::Int(width)) => op.apply(left, right, width, flags),
            (Binary::Float(op), Scalar::Float(format)) => Ok(op.apply(left, right, format)),
            _ => Err(Stop::Unmodelled),
        }
    }

    /// Whether a reduction with it gives one result in every order.
    pub fn is_order_free(self) -> bool {
        match self {
            Binary::Int(op) => op.identity(1).is_some(),
            Binary::Float(op) => matches!(op, FloatOp::Minimum | FloatOp::Maximum),
        }
    }

    /// What a reduction of nothing gives.
    pub fn identity(self, ty: Scalar) -> Value {
        match self {
            Binary::Int(op) => op.identity(ty.width()).map_or(Value::Unknown, Value::Int),
            Binary::Float(FloatOp::Add) => Value::Float(0.0),
            Binary::Float(FloatOp::Mul) => Value::Float(1.0),
            Binary::Float(FloatOp::Minimum) => Value::Float(f64::INFINITY),
            Binary::Float(FloatOp::Maximum) => Value::Float(f64::NEG_INFINITY),
            Binary::Float(_) => Value::Unknown,
        }
    }
}

/// The integer predicates, in the order in which arith and llvm number them.
pub const INT_PREDICATES: [&str; 10] =
    ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];

/// The float predicates, likewise.
pub const FLOAT_PREDICATES: [&str; 16] = [
    "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "ueq", "ugt", "uge", "ult", "ule",
    "une", "uno", "true",
];

/// A comparison, as the outcomes for which it holds.
#[derive(Clone, Copy, Debug)]
pub struct Predicate {
    /// For less, equal and greater.
    ordered: [bool; 3],
    /// Starts with `u`: unsigned for integers, and true of a NaN for floats.
    unordered: bool,
}

impl Predicate {
    /// Takes a name from [`INT_PREDICATES`] or [`FLOAT_PREDICATES`].
    pub fn named(name: &str) -> Predicate {
        let ordered = match &name[name.len() - 2..] {
            "eq" => [false, true, false],
            "ne" => [true, false, true],
            "lt" => [true, false, false],
            "le" => [true, true, false],
            "gt" => [false, false, true],
            "ge" => [false, true, true],
            _ => [matches!(name, "ord" | "true"); 3],
        };
        Predicate { ordered, unordered: name.starts_with('u') || name == "true" }
    }

    pub fn apply(self, left: Value, right: Value, width: u32) -> Value {
        let order = match (left, right) {
            (Value::Int(a), Value::Int(b)) if self.unordered => Some(a.cmp(&b)),
            (Value::Int(a), Value::Int(b)) => {
                Some(sign_extend(a, width).cmp(&sign_extend(b, width)))
            }
            (Value::Float(a), Value::Float(b)) => a.partial_cmp(&b),
            _ => return Value::indefinite(&[left, right]),
        };
        Value::bool(order.map_or(self.unordered, |order| self.ordered[(order as i8 + 1) as usize]))
    }
}

/// A change of type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cast {
    /// Keeps the number as far as it can. The sign is that of the integer on either side.
    Convert(Sign),
    /// Keeps the bits.
    Bits,
}

impl Cast {
    pub fn apply(self, value: Value, from: Scalar, to: Scalar, flags: Flags) -> Value {
        match (self, value, from, to) {
            (Cast::Bits, Value::Int(bits), ..) => to.decode(bits),
            (Cast::Bits, Value::Float(x), Scalar::Float(format), _) if !x.is_nan() => {
                to.decode(format.encode(x))
            }
            (Cast::Bits, Value::Float(_), ..) => Value::Unknown,
            (_, Value::Int(bits), ..)
                if flags.non_negative && sign_extend(bits, from.width()) < 0 =>
            {
                Value::Poison
            }
            (Cast::Convert(sign), Value::Int(bits), _, Scalar::Int(width)) => {
                let signed = Sign::Signed.read(bits, from.width());
                let kept = sign.read(bits, from.width()) as u64 & mask(width.max(from.width()));
                flags.wrap(signed, kept.into(), width)
            }
            (Cast::Convert(sign), Value::Int(bits), _, Scalar::Float(format)) => {
                Value::Float(int_to_float(sign.read(bits, from.width()), format))
            }
            (Cast::Convert(sign), Value::Float(x), _, Scalar::Int(width)) => {
                let fits = !x.is_nan() && sign.fits(x as i128, width);
                if fits { to.decode(x as i128 as u64) } else { Value::Poison }
            }
            (_, Value::Float(x), _, Scalar::Float(format)) => Value::Float(format.round(x)),
            _ => value,
        }
    }
}

fn int_to_float(number: i128, format: Format) -> f64 {
    // Bits that an `f64` would round away are kept as one sticky bit, so there is one rounding.
    const LOW_BITS: u128 = (1 << 11) - 1;
    let mut magnitude = number.unsigned_abs();
    if format != Format::F64 && magnitude >> 53 != 0 && magnitude & LOW_BITS != 0 {
        magnitude = magnitude & !LOW_BITS | (LOW_BITS + 1);
    }
    format.round((magnitude as f64).copysign(number as f64))
}

/// `left` if `condition` holds, else `right`.
pub fn select(condition: Value, left: Value, right: Value) -> Value {
    match condition {
        Value::Int(0) => right,
        Value::Int(_) => left,
        _ => Value::indefinite(&[condition]),
    }
}
