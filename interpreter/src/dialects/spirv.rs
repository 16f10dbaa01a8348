//! The scalar arithmetic, control flow and function variables of the `spirv` dialect.

use ir::Op;

use super::{arith, cf, elementwise as each, func, ub};
use crate::decode::{Decoded, Decoder, control, effect, exit, operands, regions, value};
use crate::machine::Flow;
use crate::memory::Storage;
use crate::scalar::{Binary, Cast, Division, Flags, IntOp, Sign};
use crate::{Scalar, Value};

pub fn decode<'m>(decoder: &Decoder<'m>, op: &'m Op<'m>, name: &str) -> Decoded<'m> {
    // These decorations make an overflow undefined.
    if op.attr("no_signed_wrap").or(op.attr("no_unsigned_wrap")).is_some() {
        return None;
    }
    match name {
        "Branch" => cf::branch(op),
        "BranchConditional" => cf::conditional_branch(decoder, op),
        "Switch" => cf::switch(decoder, op),
        "Return" | "ReturnValue" | "mlir.merge" => exit(op),
        "Unreachable" => ub::unreachable(),
        "FunctionCall" => func::call(decoder, op),
        "mlir.selection" | "mlir.loop" => structured(decoder, op),
        "Constant" => each::constant(decoder, op),
        "Undef" => each::filled(decoder, op, Value::Unknown),
        "Select" => each::select(decoder, op),
        "FNegate" => each::negate(decoder, op),
        "SNegate" => with_constant(decoder, op, IntOp::Mul),
        "Not" | "LogicalNot" => with_constant(decoder, op, IntOp::Xor),
        "Bitcast" => each::cast(decoder, op, Cast::Bits),
        "SConvert" | "ConvertSToF" | "ConvertFToS" | "FConvert" => {
            each::cast(decoder, op, Cast::Convert(Sign::Signed))
        }
        "UConvert" | "ConvertUToF" | "ConvertFToU" => {
            each::cast(decoder, op, Cast::Convert(Sign::Unsigned))
        }
        "SMod" => {
            each::binary(decoder, op, Binary::Int(IntOp::Divide(Sign::Signed, Division::Modulo)))
        }
        "Variable" => {
            let pointee = decoder.type_text(*op.results.first()?).strip_prefix("!spirv.ptr<")?;
            Scalar::parse(pointee.split_once(',')?.0)?;
            value(op, move |m| m.allocate(Storage::Stack, &[], m.get_all(&op.operands)))
        }
        "Load" => {
            let [pointer] = operands(op)?;
            value(op, move |m| m.memory.load(m.get(pointer), &[]))
        }
        "Store" => {
            let [pointer, stored] = operands(op)?;
            effect(move |m| m.memory.store(m.get(pointer), &[], m.get(stored)))
        }
        _ => match predicate(name) {
            Some(predicate) => each::compare(decoder, op, &predicate),
            None => each::binary(decoder, op, arith::binary(arith_name(name)?)?),
        },
    }
}

/// A selection or loop: its blocks run until they merge, or return from the function.
fn structured<'m>(decoder: &Decoder<'m>, op: &'m Op<'m>) -> Decoded<'m> {
    let [body] = regions(op)?;
    if decoder.module[body].blocks.is_empty() {
        return effect(move |m| m.set_all(&op.results, &[]));
    }
    control(move |m| match m.enter(body, &[])? {
        merge if merge.name == "spirv.mlir.merge" => {
            m.set_all(&op.results, &m.get_all(&merge.operands)).map(|()| Flow::Next)
        }
        exit if exit.dialect() == "spirv" => Ok(Flow::Exit(exit)),
        _ => Err(crate::machine::FOREIGN_EXIT),
    })
}

/// A unary op that combines its operand with -1.
fn with_constant<'m>(decoder: &Decoder<'m>, op: &'m Op<'m>, kind: IntOp) -> Decoded<'m> {
    let ty = decoder.element(&op.results)?;
    let all_ones = ty.decode(u64::MAX);
    each::map(decoder, op, move |[x]| {
        Ok([kind.apply(x, all_ones, ty.width(), Flags::default())?])
    })
}

/// The arith predicate of a comparison such as `FUnordLessThan`.
fn predicate(name: &str) -> Option<String> {
    const KINDS: [(&str, &str); 6] =
        [("FOrd", "o"), ("FUnord", "u"), ("Logical", ""), ("I", ""), ("S", "s"), ("U", "u")];
    let (relation, kind) =
        KINDS.iter().find_map(|&(prefix, kind)| Some((name.strip_prefix(prefix)?, kind)))?;
    let relation = match relation {
        "Equal" => "eq",
        "NotEqual" => "ne",
        "LessThan" => "lt",
        "LessThanEqual" => "le",
        "GreaterThan" => "gt",
        "GreaterThanEqual" => "ge",
        _ => return None,
    };
    Some([kind, relation].concat())
}

/// The arith op with the same meaning.
fn arith_name(name: &str) -> Option<&'static str> {
    Some(match name {
        "IAdd" => "addi",
        "ISub" => "subi",
        "IMul" => "muli",
        "BitwiseAnd" | "LogicalAnd" => "andi",
        "BitwiseOr" | "LogicalOr" => "ori",
        "BitwiseXor" => "xori",
        "ShiftLeftLogical" => "shli",
        "ShiftRightArithmetic" => "shrsi",
        "ShiftRightLogical" => "shrui",
        "SDiv" => "divsi",
        "UDiv" => "divui",
        "SRem" => "remsi",
        "UMod" => "remui",
        "FAdd" => "addf",
        "FSub" => "subf",
        "FMul" => "mulf",
        "FDiv" => "divf",
        _ => return None,
    })
}
