//! Writes a `@main` that makes calls and prints all that they let a caller see.
//!
//! A float is printed with its bits after it, since the runtime library shows only six digits.

use std::fmt::Write;

use interpreter::{Datum, Interpreter, Mode, Scalar, Value};
use ir::Module;
use ir::types::{Container, Dim, Shaped, Type};
use itertools::Itertools;

use super::arguments::Arguments;
use super::comparison::{entries, visible_globals};

/// Holds the place of `@main`, which is written in custom syntax.
const PLACEHOLDER: &str = "mlir_fuzz.main";

/// A public function with its arguments.
#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    /// Its name, without `@`.
    pub function: String,
    /// One for each of its parameters.
    pub arguments: Vec<Datum>,
}

/// A call of each function that the oracle would compare, with the arguments of one round.
pub fn sample_calls(module: &Module, round: u64) -> Vec<Call> {
    let arguments = Arguments::new(module);
    let functions = entries(&Interpreter::new(module, Mode::EveryExecution)).into_iter();
    let call = |(name, signature): (&str, interpreter::Signature)| Call {
        function: name.into(),
        arguments: arguments.of_round(round, &signature.inputs),
    };
    functions.map(call).collect()
}

/// The program with a `@main` that makes `calls`; `None` if their types do not allow one.
pub fn with_main(module: &Module, calls: &[Call]) -> Option<String> {
    let mut module = module.clone();
    module.inline_aliases(ir::MAX_NESTING);
    let original = module.clone();
    let symbols = Interpreter::new(&original, Mode::EveryExecution);
    let (functions, globals) = (symbols.public_symbols("func.func"), visible_globals(&symbols));
    let functions: rustc_hash::FxHashMap<_, _> = functions.into_iter().collect();
    let type_of = |name: &str| functions.get(name)?.attr("function_type");
    if matches!(calls, [only] if only.function == "main")
        && type_of("main") == Some("() -> ()")
        && globals.is_empty()
    {
        return Some(module.to_string());
    }

    let printed = module.to_string();
    let unused =
        |stem: &str| (0..).map(|n| format!("{stem}{n}")).find(|name| !printed.contains(name));
    let (old_main, data) = (unused("main")?, unused("data")?);
    let new_name = |name: &str| format!("@\"{}\"", if name == "main" { &old_main } else { name });
    let mut main = Main { data, ..Main::default() };
    for call in calls {
        main.call(&new_name(&call.function), type_of(&call.function)?, &call.arguments)?;
    }
    for (name, op) in symbols.public_symbols("memref.global") {
        if globals.contains(&name) {
            let ty = op.attr("type")?;
            let memref = main.define(format_args!("memref.get_global {} : {ty}", new_name(name)));
            main.print(&memref, ty)?;
        }
    }

    rename_main(&mut module, &old_main);
    let placeholder = module.create_op(PLACEHOLDER, &[], &[]);
    module.append(module.body(), placeholder);
    let printed = module.to_string();
    let (before, after) = printed.rsplit_once(&format!("\"{PLACEHOLDER}\"() : () -> ()"))?;
    Some(format!("{before}{}func.func @main() {{\n{}return\n}}{after}", main.globals, main.body))
}

fn rename_main(module: &mut Module, name: &str) {
    let (definition, reference) =
        (module.text(format_args!("\"{name}\"")), module.text(format_args!("@{name}")));
    for op in module.live_ops() {
        let op = &mut module[op];
        for attr in op.properties.iter_mut().chain(&mut op.attributes) {
            match (attr.name, attr.value) {
                ("sym_name", "\"main\"") => attr.value = definition,
                (_, "@main") => attr.value = reference,
                _ => {}
            }
        }
    }
}

#[derive(Default)]
struct Main {
    /// The start of the names of the globals that hold memref arguments.
    data: String,
    globals: String,
    body: String,
    values: usize,
}

impl Main {
    fn fresh(&mut self) -> String {
        self.values += 1;
        format!("%main{}", self.values)
    }

    fn line(&mut self, line: impl std::fmt::Display) {
        // Writing to a string cannot fail.
        let _ = writeln!(self.body, "{line}");
    }

    fn define(&mut self, op: impl std::fmt::Display) -> String {
        let name = self.fresh();
        self.line(format_args!("{name} = {op}"));
        name
    }

    fn call(&mut self, callee: &str, function_type: &str, arguments: &[Datum]) -> Option<()> {
        let Type::Function { inputs, results } = Type::parse(function_type) else { return None };
        let operands = inputs.iter().zip(arguments).map(|(ty, datum)| self.argument(ty, datum));
        let operands = operands.collect::<Option<Vec<_>>>()?;
        let names = results.iter().map(|_| self.fresh()).collect_vec();
        let assign = if names.is_empty() { String::new() } else { names.join(", ") + " = " };
        let list = operands.join(", ");
        self.line(format_args!("{assign}func.call {callee}({list}) : {function_type}"));
        let memrefs = operands.iter().zip(inputs).filter(|(_, ty)| ty.starts_with("memref"));
        names.iter().zip(results).chain(memrefs).try_for_each(|(name, ty)| self.print(name, ty))
    }

    fn argument(&mut self, ty: &str, datum: &Datum) -> Option<String> {
        let mut numbers = datum.values.iter().map(|&value| literal(datum.element, value));
        let (Some(shaped), Some(shape)) = (Shaped::parse(ty), &datum.shape) else {
            let suffix = if ty == "i1" { String::new() } else { format!(" : {ty}") };
            return Some(self.define(format_args!("arith.constant {}{suffix}", numbers.next()?)));
        };
        let contents =
            if datum.values.is_empty() { String::new() } else { nested(shape, &mut numbers) };
        let dims = shape.iter().map(|&size| Dim::Fixed(size as u64)).collect();
        let fixed = Shaped { shape: Some(dims), ..shaped };
        let (value, dialect) = match shaped.container {
            Container::MemRef => {
                let name = format!("@{}_{}", self.data, self.values);
                self.globals +=
                    &format!("memref.global \"private\" {name} : {fixed} = dense<{contents}>\n");
                (self.define(format_args!("memref.get_global {name} : {fixed}")), "memref")
            }
            _ => {
                (self.define(format_args!("arith.constant dense<{contents}> : {fixed}")), "tensor")
            }
        };
        Some(match fixed.to_string() == ty {
            true => value,
            false => self.define(format_args!("{dialect}.cast {value} : {fixed} to {ty}")),
        })
    }

    fn print(&mut self, value: &str, ty: &str) -> Option<()> {
        let Some(shaped) = Shaped::parse(ty) else {
            self.line(format_args!("vector.print {value} : {ty}"));
            if let Scalar::Float(format) = Scalar::parse(ty)? {
                let integer = format!("i{}", format.width());
                let bits = self.define(format_args!("arith.bitcast {value} : {ty} to {integer}"));
                self.print(&bits, &integer)?;
            }
            return Some(());
        };
        let (dialect, read) = match shaped.container {
            Container::MemRef => ("memref", "load"),
            _ => ("tensor", "extract"),
        };
        let mut point = Vec::new();
        for dim in 0..shaped.shape?.len() {
            let [zero, one, dim] =
                [0, 1, dim].map(|n| self.define(format_args!("arith.constant {n} : index")));
            let size = self.define(format_args!("{dialect}.dim {value}, {dim} : {ty}"));
            let index = self.fresh();
            self.line(format_args!("scf.for {index} = {zero} to {size} step {one} {{"));
            point.push(index);
        }
        let element =
            self.define(format_args!("{dialect}.{read} {value}[{}] : {ty}", point.join(", ")));
        self.print(&element, shaped.element)?;
        self.line("}".repeat(point.len()));
        Some(())
    }
}

fn literal(ty: Scalar, value: Value) -> String {
    match (ty, value) {
        (Scalar::Int(1), _) => (value == Value::Int(1)).to_string(),
        (Scalar::Float(format), Value::Float(number)) => format!("{:#X}", format.encode(number)),
        (_, Value::Int(bits)) => ty.signed(bits).to_string(),
        _ => "0".into(),
    }
}

/// Row-major numbers in the brackets of a `dense` attribute.
fn nested(shape: &[i64], numbers: &mut impl Iterator<Item = String>) -> String {
    match shape.split_first() {
        Some((&size, inner)) => {
            format!("[{}]", (0..size).map(|_| nested(inner, numbers)).join(", "))
        }
        None => numbers.next().unwrap_or_default(),
    }
}
