//! The `index` dialect, at 64 bits.

use ir::Op;

use super::{arith, elementwise as each};
use crate::Value;
use crate::decode::{Decoded, Decoder, value};
use crate::scalar::{Cast, INT_PREDICATES, Sign};

pub fn decode<'m>(decoder: &Decoder<'m>, op: &'m Op<'m>, name: &str) -> Decoded<'m> {
    match name {
        "constant" | "bool.constant" => each::constant(decoder, op),
        "sizeof" => value(op, |_| Ok(Value::Int(64))),
        "casts" => each::cast(decoder, op, Cast::Convert(Sign::Signed)),
        "castu" => each::cast(decoder, op, Cast::Convert(Sign::Unsigned)),
        "cmp" => {
            let mut words = decoder.attr(op, "pred")?.split([' ', '<', '>']);
            each::compare(decoder, op, words.find(|word| INT_PREDICATES.contains(word))?)
        }
        // Each of the others is the arith op of its name with an `i` after it.
        _ => each::binary(decoder, op, arith::binary(&[name, "i"].concat())?),
    }
}
