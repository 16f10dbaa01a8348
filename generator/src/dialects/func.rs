//! Calls, and the other ops whose effect is seen outside a function.

use ir::ValueId;

use crate::builder::Builder;
use crate::functions::{Host, signature};
use crate::table::Family::{Branch, Call, Integer, Loop};
use crate::table::{Row, row};
use crate::types::is_scalar;

pub(crate) const ROWS: &[Row] = &[
    row(Call, 14, call).when(can_call).defined(),
    row(Call, 2, indirect_call).when(|b| can_call(b) && in_builtin_module(b)).defined(),
    row(Branch, 1, assertion),
    row(Integer, 1, print_any).when(|b| b.well_defined && b.can_write()).defined(),
    row(Loop, 2, print_any).when(|b| b.well_defined && b.can_write()).defined(),
];

/// A callee may write and print, and calls in loops multiply the running time.
fn can_call(b: &Builder) -> bool {
    b.can_write() && !(b.well_defined && b.depth > 1)
}

/// MLIR 19 looks for the target of a `func.constant` in no other kind of symbol table.
fn in_builtin_module(b: &Builder) -> bool {
    b.module[b.symbol_table()].name == "builtin.module"
}

fn call(b: &mut Builder) -> Option<()> {
    let callee = b.callee("func.func", Host::Func)?;
    let (operands, results, name) = b.prepare_call(callee)?;
    b.emit("func.call", &operands, &results, &[("callee", name)]);
    Some(())
}

fn indirect_call(b: &mut Builder) -> Option<()> {
    let callee = b.callee("func.func", Host::Func)?;
    let (inputs, results) = signature(b.module, callee)?;
    let ty = b.function_type(&inputs, &results);
    let address = b.make("func.constant", &[], ty, &[("value", b.reference(callee)?)]);
    let address = if b.wild(4) { b.value(ty) } else { address };
    if b.well_defined {
        // No caller could pass or compare a function.
        b.site.visible.pop();
    }
    let operands = [&[address][..], &b.values(&inputs)].concat();
    b.emit("func.call_indirect", &operands, &results, &[]);
    Some(())
}

fn assertion(b: &mut Builder) -> Option<()> {
    let condition = b.condition();
    b.emit("cf.assert", &[condition], &[], &[("msg", b.pick(&["\"failed\"", "\"\""]))]);
    Some(())
}

pub(crate) fn print(b: &mut Builder, value: ValueId) {
    b.emit("vector.print", &[value], &[], &[]);
}

pub(crate) fn print_any(b: &mut Builder) -> Option<()> {
    print(b, b.find(is_scalar)?);
    Some(())
}
