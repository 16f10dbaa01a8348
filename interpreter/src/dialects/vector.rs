//! `vector.print`, which writes what MLIR's runtime library would.

use ir::Op;

use crate::decode::{Decoded, Decoder, effect};
use crate::{Printed, Scalar, Value, literal};

pub fn decode<'m>(decoder: &Decoder<'m>, op: &'m Op<'m>, name: &str) -> Decoded<'m> {
    if name != "print" {
        return None;
    }
    let punctuation = decoder.attr(op, "punctuation").unwrap_or("<newline>");
    let ending = match (decoder.attr(op, "stringLiteral"), punctuation.rsplit_once('<')?.1) {
        (Some(string), _) => literal::string(string)?.into(),
        (None, "newline>") => "\n".into(),
        (None, "comma>") => ", ".into(),
        (None, "open>") => "( ".into(),
        (None, "close>") => " )".into(),
        (None, _) => "".into(),
    };
    let ending = Some(Printed::Text(ending)).filter(|text| *text != Printed::Text("".into()));
    let source = match op.operands.first() {
        Some(&source) => {
            let is_unsigned = decoder.type_text(source).contains("ui");
            Some((
                source,
                if is_unsigned { Scalar::Int(64) } else { decoder.element(&op.operands)? },
            ))
        }
        None => None,
    };
    effect(move |m| {
        m.memory.record_output()?;
        if let Some((source, ty)) = source {
            let widen = |value| match value {
                Value::Int(bits) => Value::index(ty.signed(bits)),
                _ => value,
            };
            match m.get(source) {
                vector @ Value::Shaped(_) => {
                    let (sizes, elements) = (m.sizes(vector)?, m.read_all(vector)?);
                    let sizes = if sizes.is_empty() { &[1][..] } else { &sizes };
                    print_nested(&mut m.printed, sizes, &mut elements.into_iter().map(widen));
                }
                number => m.printed.push(Printed::Number(widen(number))),
            }
        }
        m.printed.extend(ending.clone());
        Ok(())
    })
}

fn print_nested(out: &mut Vec<Printed>, sizes: &[i64], elements: &mut impl Iterator<Item = Value>) {
    let Some((&size, inner)) = sizes.split_first() else {
        return out.extend(elements.next().map(Printed::Number));
    };
    for position in 0..size {
        out.push(Printed::Text(if position == 0 { "( " } else { ", " }.into()));
        print_nested(out, inner, elements);
    }
    out.push(Printed::Text(" )".into()));
}
