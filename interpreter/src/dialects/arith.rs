//! The `arith` dialect.

use ir::Op;

use super::elementwise as each;
use crate::decode::{Decoded, Decoder};
use crate::scalar::Sign::{Signed, Unsigned};
use crate::scalar::{Binary, Cast, Division, Flags, FloatOp, IntOp, Predicate};
use crate::{Scalar, Value};

pub fn decode<'m>(decoder: &Decoder<'m>, op: &'m Op<'m>, name: &str) -> Decoded<'m> {
    match name {
        "constant" => each::constant(decoder, op),
        "cmpi" | "cmpf" => each::compare_by_number(decoder, op),
        "select" => each::select(decoder, op),
        "negf" => each::negate(decoder, op),
        "bitcast" => each::cast(decoder, op, Cast::Bits),
        "extsi" | "index_cast" | "sitofp" | "fptosi" | "extf" | "truncf" => {
            each::cast(decoder, op, Cast::Convert(Signed))
        }
        "extui" | "index_castui" | "uitofp" | "fptoui" | "trunci" => {
            each::cast(decoder, op, Cast::Convert(Unsigned))
        }
        "addui_extended" => {
            let (width, below) = (decoder.element(&op.operands)?.width(), Predicate::named("ult"));
            each::map(decoder, op, move |[a, b]| {
                let sum = IntOp::Add.apply(a, b, width, Flags::default())?;
                Ok([sum, below.apply(sum, a, width)])
            })
        }
        "mulsi_extended" | "mului_extended" => {
            let width = decoder.element(&op.operands)?.width();
            let high = IntOp::MulHigh(if name == "mulsi_extended" { Signed } else { Unsigned });
            each::map(decoder, op, move |[a, b]: [Value; 2]| {
                let half = |half: IntOp| half.apply(a, b, width, Flags::default());
                Ok([half(IntOp::Mul)?, half(high)?])
            })
        }
        _ => each::binary(decoder, op, binary(name)?),
    }
}

/// The op of this name, if it combines two numbers.
pub fn binary(name: &str) -> Option<Binary> {
    use Binary::{Float, Int};
    Some(match name {
        "addi" => Int(IntOp::Add),
        "subi" => Int(IntOp::Sub),
        "muli" => Int(IntOp::Mul),
        "andi" => Int(IntOp::And),
        "ori" => Int(IntOp::Or),
        "xori" => Int(IntOp::Xor),
        "minsi" => Int(IntOp::Min(Signed)),
        "minui" => Int(IntOp::Min(Unsigned)),
        "maxsi" => Int(IntOp::Max(Signed)),
        "maxui" => Int(IntOp::Max(Unsigned)),
        "shli" => Int(IntOp::ShiftLeft),
        "shrsi" => Int(IntOp::ShiftRight(Signed)),
        "shrui" => Int(IntOp::ShiftRight(Unsigned)),
        "divsi" => Int(IntOp::Divide(Signed, Division::Truncating)),
        "divui" => Int(IntOp::Divide(Unsigned, Division::Truncating)),
        "ceildivsi" => Int(IntOp::Divide(Signed, Division::Ceiling)),
        "ceildivui" => Int(IntOp::Divide(Unsigned, Division::Ceiling)),
        "floordivsi" => Int(IntOp::Divide(Signed, Division::Floor)),
        "remsi" => Int(IntOp::Divide(Signed, Division::Remainder)),
        "remui" => Int(IntOp::Divide(Unsigned, Division::Remainder)),
        "addf" => Float(FloatOp::Add),
        "subf" => Float(FloatOp::Sub),
        "mulf" => Float(FloatOp::Mul),
        "divf" => Float(FloatOp::Div),
        "remf" => Float(FloatOp::Rem),
        "minimumf" => Float(FloatOp::Minimum),
        "maximumf" => Float(FloatOp::Maximum),
        "minnumf" => Float(FloatOp::MinNum),
        "maxnumf" => Float(FloatOp::MaxNum),
        _ => return None,
    })
}

/// The op that an `AtomicRMWKind` stands for.
///
/// The generic form gives only a number, and MLIR 22 renumbered the kinds. The type tells most
/// of them apart; the rest, and `assign`, are not modelled.
pub fn atomic_kind(number: i64, ty: Scalar) -> Option<Binary> {
    binary(match (ty, number) {
        (Scalar::Int(_), 1) => "addi",
        (Scalar::Int(_), 4 | 6) => "maxsi",
        (Scalar::Int(_), 5) => "maxui",
        (Scalar::Int(_), 8) => "minui",
        (Scalar::Int(_), 12) => "andi",
        (Scalar::Int(_), 13) => "muli",
        (Scalar::Int(_), 14) => "ori",
        (Scalar::Int(_), 15) => "xori",
        (Scalar::Float(_), 0) => "addf",
        (Scalar::Float(_), 4) => "maximumf",
        (Scalar::Float(_), 5 | 13) => "maxnumf",
        (Scalar::Float(_), 6 | 8) => "minimumf",
        (Scalar::Float(_), 12) => "mulf",
        (Scalar::Float(_), 14) => "minnumf",
        _ => return None,
    })
}
