//! The `func` dialect, and calls to the functions of other dialects.

use ir::{Module, Op, OpId, RegionId, text};

use crate::decode::{Decoded, Decoder, exit, value, values};
use crate::machine::{FOREIGN_EXIT, Interpreter, Run, Values};
use crate::{Stop, Value};

/// Saving this many values for a recursive call takes about as long as one op.
const VALUES_SAVED_PER_STEP: usize = 32;

pub fn decode<'m>(decoder: &Decoder<'m>, op: &'m Op<'m>, name: &str) -> Decoded<'m> {
    match name {
        "return" => exit(op),
        "call" => call(decoder, op),
        "constant" => {
            // A function value is the index of its op.
            let function = decoder.symbol(op, "value")?;
            value(op, move |m| {
                m.function_values.insert(function.index() as u64, function);
                Ok(Value::Int(function.index() as u64))
            })
        }
        "call_indirect" => {
            let (&callee, arguments) = op.operands.split_first()?;
            values(op, move |m| {
                let function = m.function_values.get(&m.get(callee).as_bits()?);
                invoke(m, *function.ok_or(Stop::Unmodelled)?, &m.get_all(arguments))
            })
        }
        _ => None,
    }
}

/// A call of the function that the `callee` attribute names.
pub fn call<'m>(decoder: &Decoder<'m>, op: &'m Op<'m>) -> Decoded<'m> {
    let function = decoder.symbol(op, "callee")?;
    values(op, move |m| invoke(m, function, &m.get_all(&op.operands)))
}

/// The argument and result types in a builtin or llvm function type.
pub fn types(function_type: &str) -> Option<(Vec<&str>, Vec<&str>)> {
    if let Some(inner) = text::inside(function_type, "!llvm.func<") {
        let (result, inputs) = text::split_once(inner, b'(')?;
        let results = if result == "void" { vec![] } else { vec![result] };
        return Some((text::split_list(inputs.strip_suffix(')')?).collect(), results));
    }
    match ir::types::Type::parse(function_type) {
        ir::types::Type::Function { inputs, results } => Some((inputs, results)),
        _ => None,
    }
}

/// A function's body, unless its attributes make promises that we do not check.
pub fn body(module: &Module, function: &Op) -> Option<RegionId> {
    let promises = function.properties.iter().chain(&function.attributes).any(|attr| {
        let is_per_value = matches!(attr.name, "arg_attrs" | "res_attrs");
        (is_per_value && (attr.value.contains("llvm.") || attr.value.contains("bufferization.")))
            || matches!(attr.name, "memory" | "memory_effects" | "passthrough")
            || (attr.name == "function_control" && !attr.value.contains("None"))
    });
    let is_function = matches!(function.name, "func.func" | "llvm.func" | "spirv.func");
    let &region = function.regions.first()?;
    (is_function && !promises && !module[region].blocks.is_empty()).then_some(region)
}

pub fn invoke(m: &mut Interpreter, id: OpId, arguments: &[Value]) -> Run<Values> {
    let function = &m.decoder.module[id];
    let body = body(m.decoder.module, function).ok_or(Stop::Unmodelled)?;
    // Each SSA value has one slot, so a recursive call must put its caller's values back.
    let saved = m.calls.contains(&id).then(|| m.values.clone());
    m.spend(saved.as_ref().map_or(0, |saved| saved.len() / VALUES_SAVED_PER_STEP) as u64)?;
    m.calls.push(id);
    let exit = m.with_stack(|m| m.enter(body, arguments))?;
    m.calls.pop();
    let returned = m.get_all(&exit.operands);
    if let Some(saved) = saved {
        m.values = saved;
    }
    match (function.name, exit.name) {
        ("func.func", "func.return")
        | ("llvm.func", "llvm.return")
        | ("func.func" | "spirv.func", "spirv.Return" | "spirv.ReturnValue") => Ok(returned),
        _ => Err(FOREIGN_EXIT),
    }
}
