//! Calling a function from outside, and collecting what the caller can see.
//!
//! Each call starts from fresh memory and globals, and no two arguments alias.

use std::fmt;

use ir::types::Container;
use ir::{Op, OpId};

use crate::dialects::{func, memref};
use crate::machine::{Interpreter, Run, Stop, Values};
use crate::memory::Storage;
use crate::{Datum, Effects, Type, Value};

/// The types of a function that can be called from outside.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    /// Those of its arguments.
    pub inputs: Vec<Type>,
    /// Those of its results.
    pub results: Vec<Type>,
}

/// Why and where a call ended early.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Halt<'m> {
    /// Why.
    pub stop: Stop,
    /// The name of the op, if it was in one.
    pub op: Option<&'m str>,
}

impl fmt::Display for Halt<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.stop)?;
        self.op.iter().try_for_each(|op| write!(f, " ({op})"))
    }
}

fn is_public(op: &Op) -> bool {
    op.attr("sym_visibility").is_none_or(|visibility| visibility == "\"public\"")
}

impl<'m> Interpreter<'m> {
    /// The public symbols of the outermost module that are ops of this name, in order.
    pub fn public_symbols(&self, op_name: &str) -> Vec<(&'m str, &'m Op<'m>)> {
        let module = self.decoder.module;
        (module.blocks_of(module.root).flat_map(|block| &module[block].ops))
            .map(|&op| &module[op])
            .filter(|op| op.name == op_name && is_public(op))
            .filter_map(|op| Some((op.symbol()?, op)))
            .collect()
    }

    /// The signature of a public function with a body, if its types are modelled.
    pub fn signature(&self, name: &str) -> Option<Signature> {
        let function = &self.decoder.module[*self.decoder.symbols.get(name)?];
        func::body(self.decoder.module, function).filter(|_| is_public(function))?;
        let (inputs, results) = func::types(self.decoder.attr(function, "function_type")?)?;
        let parse = |types: Vec<&'m str>| {
            types.into_iter().map(|ty| Type::parse(self.decoder.resolve(ty))).collect::<Option<_>>()
        };
        Some(Signature { inputs: parse(inputs)?, results: parse(results)? })
    }

    /// Calls a function that has this signature, and takes the steps that it used off `steps`.
    ///
    /// The effects include the final contents of `globals`.
    pub fn call(
        &mut self,
        name: &str,
        signature: &Signature,
        arguments: &[Datum],
        globals: &[&str],
        steps: &mut u64,
    ) -> Result<Effects, Halt<'m>> {
        self.memory.clear();
        self.printed.clear();
        self.globals.clear();
        self.calls.clear();
        self.steps_left = *steps;
        let effects = self.observe(name, signature, arguments, globals);
        *steps = self.steps_left;
        effects.map_err(|stop| Halt { stop, op: self.stopped_at.take() })
    }

    fn observe(
        &mut self,
        name: &str,
        signature: &Signature,
        arguments: &[Datum],
        globals: &[&str],
    ) -> Run<Effects> {
        let passed: Values = arguments.iter().map(|datum| self.pass(datum)).collect::<Run<_>>()?;
        let returned = func::invoke(self, self.lookup(name)?, &passed)?;
        let mut effects = Effects::default();
        for (&value, ty) in returned.iter().zip(&signature.results) {
            effects.results.push(self.datum(value, ty.element())?);
        }
        for (position, (&value, ty)) in passed.iter().zip(&signature.inputs).enumerate() {
            if matches!(ty, Type::Shaped(shaped) if shaped.container == Container::MemRef) {
                effects.arguments.push((position, self.datum(value, ty.element())?));
            }
        }
        for &name in globals {
            let id = self.lookup(name)?;
            let global = memref::Global::decode(&self.decoder, id).ok_or(Stop::Unmodelled)?;
            let value = global.get(self)?;
            effects.globals.push((name.into(), self.datum(value, global.element)?));
        }
        effects.printed = std::mem::take(&mut self.printed);
        Ok(effects)
    }

    fn lookup(&self, name: &str) -> Run<OpId> {
        let symbol = self.decoder.symbols.get(name).copied();
        symbol.filter(|&op| is_public(&self.decoder.module[op])).ok_or(Stop::Unmodelled)
    }

    fn pass(&mut self, datum: &Datum) -> Run<Value> {
        match &datum.shape {
            Some(shape) => self.allocate(Storage::Fixed, shape, datum.values.iter().copied()),
            None => datum.values.first().copied().ok_or(Stop::Unmodelled),
        }
    }

    fn datum(&mut self, value: Value, element: crate::Scalar) -> Run<Datum> {
        Ok(match value {
            Value::Shaped(_) => {
                let shape = Some(self.sizes(value)?);
                Datum { element, shape, values: self.read_all(value)?.into() }
            }
            _ => Datum::scalar(element, value),
        })
    }
}
