//! The casts that a partial conversion leaves behind.

use ir::Op;

use crate::Type;
use crate::decode::{Decoded, Decoder, operands, value};

/// Only a cast between two names of one scalar type, such as `index` and `i64`, has a meaning.
pub fn decode<'m>(decoder: &Decoder<'m>, op: &'m Op<'m>, name: &str) -> Decoded<'m> {
    let [input] = operands(op).filter(|_| name == "unrealized_conversion_cast")?;
    match (decoder.ty(input)?, decoder.ty(*op.results.first()?)?) {
        (Type::Scalar(from), Type::Scalar(to)) if from == to => {
            value(op, move |m| Ok(m.get(input)))
        }
        _ => None,
    }
}
