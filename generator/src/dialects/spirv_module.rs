//! `spirv.module`, the symbols in it and the ops that refer to them.

use ir::{Attr, OpId};

use super::spirv;
use crate::builder::Builder;
use crate::functions::{Host, signature};
use crate::table::Family::Spirv;
use crate::table::{Row, row};

pub(crate) const ROWS: &[Row] = &[
    row(Spirv, 2, address_of).when(|b| b.frame.in_spirv_module),
    row(Spirv, 1, reference_of).when(|b| b.frame.in_spirv_module),
];

const TRIPLE: &str = "#spirv.vce<v1.3, [Shader, Kernel, Int8, Int16, Int64, Float16, Float64], []>";

/// Adds a module with a few functions.
pub(crate) fn build(b: &mut Builder) {
    let (addressing, memory) =
        b.pick(&[("Logical", "GLSL450"), ("Physical64", "OpenCL"), ("Logical", "Vulkan")]);
    let attrs = [
        ("addressing_model", text!(b, "#spirv.addressing_model<{addressing}>")),
        ("memory_model", text!(b, "#spirv.memory_model<{memory}>")),
        ("vce_triple", b.maybe(2, TRIPLE)),
        ("sym_name", b.maybe(3, b.new_symbol("m"))),
    ];
    let op = b.emit("spirv.module", &[], &[], &attrs);
    if !b.one_in(4) {
        let value = text!(b, "#spirv.target_env<{TRIPLE}, #spirv.resource_limits<>>");
        b.module[op].attributes.push(Attr { name: "spirv.target_env", value });
    }
    b.frame.in_spirv_module = true;
    b.region(op, &[], |b, _| {
        for _ in 0..b.pick(&[1, 2, 1, 2, 3, 0]) {
            let function = b.function(Host::Spirv, Some(b.budget / 2 + 1));
            if b.one_in(2) {
                entry_point(b, function);
            }
        }
    });
    b.frame.in_spirv_module = false;
}

/// Makes a function an entry point, or asks for it to become one.
fn entry_point(b: &mut Builder, function: OpId) -> Option<()> {
    if b.one_in(3) {
        let value = "#spirv.entry_point_abi<workgroup_size = [8, 1, 1]>";
        b.module[function].attributes.push(Attr { name: "spirv.entry_point_abi", value });
        let bindings = (0..signature(b.module, function)?.0.len()).map(|binding| {
            format!("{{spirv.interface_var_abi = #spirv.interface_var_abi<(0, {binding}), StorageBuffer>}}")
        });
        let (inputs, _) = signature(b.module, function)?;
        // Only scalars may name a storage class.
        if !inputs.is_empty() && !inputs.iter().any(|ty| ty.starts_with("vector")) {
            let bindings = b.list(bindings);
            b.module[function].set_attr("arg_attrs", bindings);
        }
        return Some(());
    }
    let name = ("fn", b.reference(function)?);
    let model = ("execution_model", "#spirv.execution_model<GLCompute>");
    b.emit("spirv.EntryPoint", &[], &[], &[name, model, ("interface", "[]")]);
    if b.one_in(2) {
        let mode = ("execution_mode", "#spirv.execution_mode<LocalSize>");
        b.emit(
            "spirv.ExecutionMode",
            &[],
            &[],
            &[name, mode, ("values", "[8 : i32, 1 : i32, 1 : i32]")],
        );
    }
    Some(())
}

fn address_of(b: &mut Builder) -> Option<()> {
    let class = b.pick(&["Private", "StorageBuffer", "Input", "Workgroup", "Uniform"]);
    let ty = text!(b, "!spirv.ptr<{}, {class}>", spirv::stored_type(b));
    let binding = b.maybe(2, b.pick(&["0 : i32", "1 : i32"]));
    let attrs = [
        ("sym_name", b.new_symbol("g")),
        ("type", ty),
        ("binding", binding),
        ("descriptor_set", binding),
    ];
    let global = b.at_top_level(|b| b.emit("spirv.GlobalVariable", &[], &[], &attrs))?;
    if !binding.is_empty() && b.one_in(2) {
        b.module[global].attributes.push(Attr { name: "aliased", value: "unit" });
    }
    b.make("spirv.mlir.addressof", &[], ty, &[("variable", b.reference(global)?)]);
    Some(())
}

fn reference_of(b: &mut Builder) -> Option<()> {
    let ty = b.pick(crate::types::COMMON);
    let attrs = [("sym_name", b.new_symbol("c")), ("default_value", b.literal(ty)?)];
    let constant = b.at_top_level(|b| b.emit("spirv.SpecConstant", &[], &[], &attrs))?;
    b.make("spirv.mlir.referenceof", &[], ty, &[("spec_const", b.reference(constant)?)]);
    Some(())
}
