//! The arithmetic, branches and direct calls of the `llvm` dialect.

use ir::Op;

use super::{arith, cf, elementwise as each, func, ub};
use crate::Value;
use crate::decode::{Decoded, Decoder, exit};
use crate::scalar::{Cast, Sign};

pub fn decode<'m>(decoder: &Decoder<'m>, op: &'m Op<'m>, name: &str) -> Decoded<'m> {
    match name {
        "br" => cf::branch(op),
        "cond_br" => cf::conditional_branch(decoder, op),
        "switch" => cf::switch(decoder, op),
        "return" => exit(op),
        "unreachable" => ub::unreachable(),
        "call" if !each::is_relaxed(op) => func::call(decoder, op),
        "mlir.constant" => each::constant(decoder, op),
        "mlir.zero" => each::filled(decoder, op, decoder.element(&op.results)?.decode(0)),
        "mlir.poison" => each::filled(decoder, op, Value::Poison),
        "mlir.undef" => each::filled(decoder, op, Value::Unknown),
        "freeze" => {
            each::map(decoder, op, |[x]| Ok([if x.is_definite() { x } else { Value::Unknown }]))
        }
        "icmp" | "fcmp" => each::compare_by_number(decoder, op),
        "select" => each::select(decoder, op),
        "fneg" => each::negate(decoder, op),
        "bitcast" => each::cast(decoder, op, Cast::Bits),
        "sext" | "sitofp" | "fptosi" | "fpext" | "fptrunc" => {
            each::cast(decoder, op, Cast::Convert(Sign::Signed))
        }
        "zext" | "uitofp" | "fptoui" | "trunc" => {
            each::cast(decoder, op, Cast::Convert(Sign::Unsigned))
        }
        _ => each::binary(decoder, op, arith::binary(arith_name(name)?)?),
    }
}

/// The arith op with the same meaning.
fn arith_name(name: &str) -> Option<&'static str> {
    Some(match name {
        "add" => "addi",
        "sub" => "subi",
        "mul" => "muli",
        "and" => "andi",
        "or" => "ori",
        "xor" => "xori",
        "shl" => "shli",
        "ashr" => "shrsi",
        "lshr" => "shrui",
        "sdiv" => "divsi",
        "udiv" => "divui",
        "srem" => "remsi",
        "urem" => "remui",
        "fadd" => "addf",
        "fsub" => "subf",
        "fmul" => "mulf",
        "fdiv" => "divf",
        "frem" => "remf",
        "intr.smin" => "minsi",
        "intr.umin" => "minui",
        "intr.smax" => "maxsi",
        "intr.umax" => "maxui",
        "intr.minimum" => "minimumf",
        "intr.maximum" => "maximumf",
        "intr.minnum" => "minnumf",
        "intr.maxnum" => "maxnumf",
        _ => return None,
    })
}
