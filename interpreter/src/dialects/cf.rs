//! The `cf` dialect. The branches of llvm and spirv have the same generic form.

use ir::Op;

use crate::decode::{Decoded, Decoder, control, effect, operands, split};
use crate::literal::Dense;
use crate::machine::Flow;
use crate::{Stop, Value};

pub fn decode<'m>(decoder: &Decoder<'m>, op: &'m Op<'m>, name: &str) -> Decoded<'m> {
    match name {
        "br" => branch(op),
        "cond_br" => conditional_branch(decoder, op),
        "switch" => switch(decoder, op),
        "assert" => {
            let [condition] = operands(op)?;
            effect(move |m| match m.get(condition).as_bits()? {
                0 => Err(Stop::Undefined("an assertion that fails")),
                _ => Ok(()),
            })
        }
        _ => None,
    }
}

pub fn branch<'m>(op: &'m Op<'m>) -> Decoded<'m> {
    let [target] = op.successors[..] else { return None };
    control(move |_| Ok(Flow::Jump(target, &op.operands)))
}

pub fn conditional_branch<'m>(decoder: &Decoder<'m>, op: &'m Op<'m>) -> Decoded<'m> {
    let [&[condition], if_true, if_false] = decoder.segments(op)? else { return None };
    let [taken, other] = op.successors[..] else { return None };
    control(move |m| match m.get(condition).as_bits()? {
        0 => Ok(Flow::Jump(other, if_false)),
        _ => Ok(Flow::Jump(taken, if_true)),
    })
}

pub fn switch<'m>(decoder: &Decoder<'m>, op: &'m Op<'m>) -> Decoded<'m> {
    let [&[flag], otherwise, forwarded] = decoder.segments(op)? else { return None };
    let (&default, targets) = op.successors.split_first()?;
    let forwarded = split(forwarded, &decoder.array(op, "case_operand_segments")?)?;
    let labels: Vec<Value> = match decoder.attr(op, "case_values").or(decoder.attr(op, "literals"))
    {
        Some(labels) => Dense::parse(labels)?.values().take(targets.len()).collect(),
        None => Vec::new(),
    };
    let cases: Vec<_> = itertools::izip!(labels, targets, forwarded).collect();
    decoder.element(&[flag]).filter(|_| cases.len() == targets.len())?;
    control(move |m| {
        let flag = Value::Int(m.get(flag).as_bits()?);
        let mut matching = cases.iter().filter(|case| case.0 == flag);
        match (matching.next(), matching.next()) {
            (None, _) => Ok(Flow::Jump(default, otherwise)),
            (Some(&(_, &target, arguments)), None) => Ok(Flow::Jump(target, arguments)),
            _ => Err(Stop::Unclear("two cases of a switch match")),
        }
    })
}
