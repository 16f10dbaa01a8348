//! Run-time values.
//!
//! An integer is stored zero-extended from its width. A float is stored as the `f64` of the same
//! value, so a NaN has neither payload nor sign.

/// What an SSA value or a memory cell holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    /// An integer or index.
    Int(u64),
    /// A floating-point number.
    Float(f64),
    /// Poison, as the `ub` dialect defines it.
    Poison,
    /// Depends on memory that was never written.
    Uninitialised,
    /// Valid, but not fixed by the documentation: a fast-math result or the bits of a NaN.
    Unknown,
    /// A memref, tensor or vector, as a handle that lasts for one call.
    Shaped(u32),
}

impl Value {
    /// Whether this is one definite number.
    pub fn is_definite(self) -> bool {
        matches!(self, Value::Int(_) | Value::Float(_))
    }

    pub(crate) fn index(value: i64) -> Value {
        Value::Int(value as u64)
    }

    pub(crate) fn bool(value: bool) -> Value {
        Value::Int(value.into())
    }

    /// The result of an op that might ignore some bits of operands that are not all definite.
    pub(crate) fn indefinite(operands: &[Value]) -> Value {
        if operands.contains(&Value::Poison) { Value::Poison } else { Value::Unknown }
    }
}

/// A binary floating-point format in the style of IEEE 754.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    exponent_bits: u32,
    fraction_bits: u32,
}

impl Format {
    pub(crate) const F16: Format = Format { exponent_bits: 5, fraction_bits: 10 };
    pub(crate) const BF16: Format = Format { exponent_bits: 8, fraction_bits: 7 };
    pub(crate) const F32: Format = Format { exponent_bits: 8, fraction_bits: 23 };
    pub(crate) const F64: Format = Format { exponent_bits: 11, fraction_bits: 52 };

    /// Its size in bits.
    pub fn width(self) -> u32 {
        1 + self.exponent_bits + self.fraction_bits
    }

    fn bias(self) -> i32 {
        (1 << (self.exponent_bits - 1)) - 1
    }

    /// The exponent with which this format stores `x`, and the weight of its last bit.
    fn scale(self, x: f64) -> (i32, f64) {
        let exponent = (((x.to_bits() >> 52) & 0x7ff) as i32 - 1023).max(1 - self.bias());
        (exponent, 2f64.powi(exponent - self.fraction_bits as i32))
    }

    /// The nearest number of this format, ties to even.
    pub fn round(self, x: f64) -> f64 {
        match self {
            Format::F64 => x,
            Format::F32 => x as f32 as f64,
            _ if !x.is_finite() => x,
            _ => {
                let (_, unit) = self.scale(x);
                let rounded = (x / unit).round_ties_even() * unit;
                let overflows = rounded.abs() >= 2f64.powi(self.bias() + 1);
                if overflows { f64::INFINITY.copysign(x) } else { rounded }
            }
        }
    }

    /// The encoding of a number of this format.
    pub fn encode(self, x: f64) -> u64 {
        let infinity = mask(self.exponent_bits) << self.fraction_bits;
        let magnitude = match self {
            _ if x.is_nan() => return infinity | 1 << (self.fraction_bits - 1),
            Format::F64 => return x.to_bits(),
            _ if x.is_infinite() => infinity,
            _ => {
                let (exponent, unit) = self.scale(x);
                // The leading bit of a normal number carries into the exponent field.
                (((exponent + self.bias() - 1) as u64) << self.fraction_bits)
                    + (x.abs() / unit) as u64
            }
        };
        u64::from(x.is_sign_negative()) << (self.width() - 1) | magnitude
    }

    /// The number with this encoding.
    pub fn decode(self, bits: u64) -> f64 {
        let fraction = bits & mask(self.fraction_bits);
        let field = (bits >> self.fraction_bits) & mask(self.exponent_bits);
        let magnitude = match self {
            Format::F64 => return f64::from_bits(bits),
            _ if field == mask(self.exponent_bits) && fraction == 0 => f64::INFINITY,
            _ if field == mask(self.exponent_bits) => f64::NAN,
            _ => {
                let significand = fraction | u64::from(field > 0) << self.fraction_bits;
                let exponent = field.max(1) as i32 - self.bias() - self.fraction_bits as i32;
                significand as f64 * 2f64.powi(exponent)
            }
        };
        if bits >> (self.width() - 1) & 1 == 1 { -magnitude } else { magnitude }
    }
}

/// The type of one number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    /// An integer of 1 to 64 bits, or `index`.
    Int(u32),
    /// `f16`, `bf16`, `f32` or `f64`.
    Float(Format),
}

impl Scalar {
    /// Its size in bits.
    pub fn width(self) -> u32 {
        match self {
            Scalar::Int(width) => width,
            Scalar::Float(format) => format.width(),
        }
    }

    /// The value of this type whose encoding is the low bits of `bits`.
    pub fn decode(self, bits: u64) -> Value {
        match self {
            Scalar::Int(width) => Value::Int(bits & mask(width)),
            Scalar::Float(format) => Value::Float(format.decode(bits)),
        }
    }

    /// An integer of this type as a signed number. Booleans are 0 and 1.
    pub fn signed(self, bits: u64) -> i64 {
        if self.width() == 1 { bits as i64 } else { sign_extend(bits, self.width()) }
    }
}

/// The low `width` bits, for a width of 1 to 64.
pub(crate) fn mask(width: u32) -> u64 {
    u64::MAX >> (64 - width)
}

pub(crate) fn sign_extend(bits: u64, width: u32) -> i64 {
    (bits << (64 - width)) as i64 >> (64 - width)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_half_precision_number_survives_a_round_trip() {
        for format in [Format::F16, Format::BF16] {
            for bits in (0..=0xffff).filter(|&bits| !format.decode(bits).is_nan()) {
                assert_eq!(format.encode(format.round(format.decode(bits))), bits);
            }
        }
    }

    #[test]
    fn rounding_goes_to_even_and_overflows_to_infinity() {
        let rounded = [2049.0, 2051.0, 65519.0, 65520.0, 1e-9].map(|x| Format::F16.round(x));
        assert_eq!(rounded, [2048.0, 2052.0, 65504.0, f64::INFINITY, 0.0]);
    }

    proptest::proptest! {
        #[test]
        fn single_precision_is_encoded_as_the_hardware_does(bits: u32) {
            let number = f64::from(f32::from_bits(bits));
            if !number.is_nan() {
                assert_eq!(Format::F32.decode(bits.into()).to_bits(), number.to_bits());
                assert_eq!(Format::F32.encode(number), u64::from(bits));
            }
        }
    }
}
