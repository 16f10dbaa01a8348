//! Functions of any dialect: ops with a `function_type`.

use ir::types::Type;
use ir::{Module, OpId, ValueId, text};
use rustc_hash::FxHashMap;

const FUNCTION_TYPE: &str = "function_type";

/// A function's type, builtin or LLVM's.
pub struct Signature<'a> {
    pub inputs: Vec<&'a str>,
    pub results: Vec<&'a str>,
    is_llvm: bool,
    is_variadic: bool,
}

pub fn is_function(module: &Module, op: OpId) -> bool {
    module[op].attr(FUNCTION_TYPE).is_some()
}

impl<'a> Signature<'a> {
    pub fn of(module: &Module<'a>, op: OpId) -> Option<Self> {
        let ty = module[op].attr(FUNCTION_TYPE)?;
        if let Type::Function { inputs, results } = Type::parse(ty) {
            return Some(Signature { inputs, results, is_llvm: false, is_variadic: false });
        }
        let (result, inputs) = text::split_once(text::inside(ty, "!llvm.func<")?, b'(')?;
        let mut inputs: Vec<_> = text::split_list(inputs.strip_suffix(')')?).collect();
        let is_variadic = inputs.pop_if(|last| *last == "...").is_some();
        let results = if result == "void" { Vec::new() } else { vec![result] };
        Some(Signature { inputs, results, is_llvm: true, is_variadic })
    }

    pub fn store(self, module: &mut Module<'a>, op: OpId) {
        let Signature { mut inputs, results, is_llvm, is_variadic } = self;
        inputs.extend(is_variadic.then_some("..."));
        let ty = if is_llvm {
            let result = results.first().unwrap_or(&"void");
            module.text(format_args!("!llvm.func<{result} ({})>", inputs.join(", ")))
        } else {
            module.text(Type::Function { inputs, results })
        };
        module[op].set_attr(FUNCTION_TYPE, ty);
    }
}

/// Declares the arguments that were added to the end of a function's entry block.
pub fn declare_arguments(module: &mut Module, function: OpId, added: &[ValueId]) {
    let Some(mut signature) = Signature::of(module, function) else { return };
    signature.inputs.extend(module.types_of(added));
    signature.store(module, function);
    if let Some(items) = module[function].attr("arg_attrs").and_then(|l| text::inside(l, "[")) {
        let items = text::split_list(items).chain(added.iter().map(|_| "{}"));
        let list = module.text(format!("[{}]", itertools::join(items, ", ")));
        module[function].set_attr("arg_attrs", list);
    }
}

/// The ops that refer to each symbol, in program order.
pub fn users_by_symbol<'a>(module: &Module<'a>) -> FxHashMap<&'a str, Vec<OpId>> {
    let mut users = FxHashMap::<_, Vec<_>>::default();
    for op in module.live_ops() {
        for name in super::symbols_used(module, op) {
            users.entry(name).or_default().push(op);
        }
    }
    users
}
