//! The `ub` dialect.

use ir::Op;

use super::elementwise;
use crate::decode::{Decoded, Decoder, effect};
use crate::{Stop, Value};

pub fn decode<'m>(decoder: &Decoder<'m>, op: &'m Op<'m>, name: &str) -> Decoded<'m> {
    match name {
        "poison" => elementwise::filled(decoder, op, Value::Poison),
        "unreachable" => unreachable(),
        _ => None,
    }
}

pub fn unreachable<'m>() -> Decoded<'m> {
    effect(|_| Err(Stop::Undefined("reaching an unreachable point")))
}
