//! Running regions.
//!
//! An op is decoded into a closure the first time that it runs, so no attribute is read twice and
//! dead code costs nothing. Every op, iteration and memory cell costs a step.

use std::rc::Rc;

use ir::{Module, Op, OpId, RegionId, ValueId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::decode::Decoder;
use crate::memory::{Memory, element_count, points};
use crate::types::Dims;
use crate::{Printed, Value, dialects};

/// Regions and calls nest on the interpreter's own stack, and this many fit a thread's 2 MiB.
const MAX_DEPTH: usize = 200;

/// What to do where a program may behave in several ways.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Gives only what every valid execution gives. For the program before a pass.
    EveryExecution,
    /// Runs parallel loops in order, as the lowering to a CPU does. For the program after it.
    OneExecution,
}

/// Why a run ended early.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Stop {
    /// The program has undefined behaviour.
    #[error("undefined behaviour: {0}")]
    Undefined(&'static str),
    /// The documentation does not say, or allows more than one behaviour.
    #[error("no single behaviour: {0}")]
    Unclear(&'static str),
    /// An op, type or attribute is not modelled.
    #[error("not modelled")]
    Unmodelled,
    /// The step budget or the nesting limit ran out.
    #[error("out of steps")]
    Limit,
}

impl Stop {
    /// What becomes of an op that needs a definite number and gets `value`.
    pub(crate) fn needing(value: Value) -> Stop {
        match value {
            Value::Poison => Stop::Undefined("poison as a condition, bound, address or divisor"),
            _ => Stop::Unclear("a condition, bound, address or divisor that is not definite"),
        }
    }
}

impl Value {
    pub(crate) fn as_bits(self) -> Run<u64> {
        if let Value::Int(bits) = self { Ok(bits) } else { Err(Stop::needing(self)) }
    }

    pub(crate) fn as_index(self) -> Run<i64> {
        Ok(self.as_bits()? as i64)
    }
}

pub(crate) type Run<T> = Result<T, Stop>;
pub(crate) type Values = SmallVec<[Value; 4]>;

pub(crate) fn as_indices(values: &[Value]) -> Run<Dims> {
    values.iter().map(|value| value.as_index()).collect()
}

pub(crate) fn index_values(indices: &[i64]) -> Values {
    indices.iter().map(|&index| Value::index(index)).collect()
}

/// Where control goes after an op.
#[derive(Clone, Copy)]
pub(crate) enum Flow<'m> {
    Next,
    /// To a block, with these arguments.
    Jump(ir::BlockId, &'m [ValueId]),
    /// Out of the region, by this terminator.
    Exit(&'m Op<'m>),
}

/// A decoded op.
pub(crate) type Instruction<'m> = Rc<dyn Fn(&mut Interpreter<'m>) -> Run<Flow<'m>> + 'm>;

/// Runs the functions of one verified module.
pub struct Interpreter<'m> {
    pub(crate) decoder: Decoder<'m>,
    instructions: Vec<Option<Instruction<'m>>>,
    mode: Mode,
    pub(crate) values: Vec<Value>,
    pub(crate) memory: Memory,
    pub(crate) printed: Vec<Printed>,
    /// The globals that the current call has touched.
    pub(crate) globals: FxHashMap<OpId, Value>,
    /// The functions that have been used as values.
    pub(crate) function_values: FxHashMap<u64, OpId>,
    /// The functions under way.
    pub(crate) calls: Vec<OpId>,
    /// The iteration of the innermost linalg op.
    pub(crate) linalg_point: Dims,
    pub(crate) steps_left: u64,
    /// The innermost op that ended the run.
    pub(crate) stopped_at: Option<&'m str>,
    depth: usize,
}

impl<'m> Interpreter<'m> {
    /// An interpreter for a module that MLIR's verifier accepts.
    pub fn new(module: &'m Module<'m>, mode: Mode) -> Self {
        Interpreter {
            decoder: Decoder::new(module),
            instructions: vec![None; module.op_capacity()],
            mode,
            values: vec![Value::Unknown; module.value_capacity()],
            memory: Memory::default(),
            printed: Vec::new(),
            globals: FxHashMap::default(),
            function_values: FxHashMap::default(),
            calls: Vec::new(),
            linalg_point: Dims::new(),
            steps_left: 0,
            stopped_at: None,
            depth: 0,
        }
    }

    pub(crate) fn is_strict(&self) -> bool {
        self.mode == Mode::EveryExecution
    }

    pub(crate) fn spend(&mut self, steps: u64) -> Run<()> {
        self.steps_left = self.steps_left.checked_sub(steps).ok_or(Stop::Limit)?;
        Ok(())
    }

    /// Gives up at once on a loop that is bound to use up the budget.
    pub(crate) fn afford(&self, iterations: i64) -> Run<()> {
        if iterations as u64 > self.steps_left { Err(Stop::Limit) } else { Ok(()) }
    }

    pub(crate) fn get(&self, id: ValueId) -> Value {
        self.values[id.index()]
    }

    pub(crate) fn get_all(&self, ids: &[ValueId]) -> Values {
        ids.iter().map(|&id| self.get(id)).collect()
    }

    pub(crate) fn indices(&self, ids: &[ValueId]) -> Run<Dims> {
        ids.iter().map(|&id| self.get(id).as_index()).collect()
    }

    pub(crate) fn set_all(&mut self, ids: &[ValueId], values: &[Value]) -> Run<()> {
        if ids.len() != values.len() {
            return Err(Stop::Unmodelled);
        }
        for (id, &value) in ids.iter().zip(values) {
            self.values[id.index()] = value;
        }
        Ok(())
    }

    /// Runs a region, and gives the terminator that left it.
    pub(crate) fn enter(&mut self, region: RegionId, arguments: &[Value]) -> Run<&'m Op<'m>> {
        if self.depth == MAX_DEPTH {
            return Err(Stop::Limit);
        }
        self.depth += 1;
        let exit = self.run_blocks(region, arguments);
        self.depth -= 1;
        exit
    }

    /// Runs a region that must end in the op `terminator`, and gives that op's operands.
    pub(crate) fn yielded(
        &mut self,
        region: RegionId,
        arguments: &[Value],
        terminator: &str,
    ) -> Run<Values> {
        let exit = self.enter(region, arguments)?;
        if exit.name == terminator { Ok(self.get_all(&exit.operands)) } else { Err(FOREIGN_EXIT) }
    }

    fn run_blocks(&mut self, region: RegionId, arguments: &[Value]) -> Run<&'m Op<'m>> {
        let module = self.decoder.module;
        let mut block = &module[*module[region].blocks.first().ok_or(Stop::Unmodelled)?];
        self.set_all(&block.arguments, arguments)?;
        'blocks: loop {
            for &op in &block.ops {
                match self.execute(op) {
                    Ok(Flow::Next) => {}
                    Ok(Flow::Exit(terminator)) => return Ok(terminator),
                    Ok(Flow::Jump(target, operands)) => {
                        block = &module[target];
                        self.set_all(&block.arguments, &self.get_all(operands))?;
                        continue 'blocks;
                    }
                    Err(stop) => {
                        self.stopped_at.get_or_insert(module[op].name);
                        return Err(stop);
                    }
                }
            }
            return Err(FOREIGN_EXIT);
        }
    }

    pub(crate) fn execute(&mut self, op: OpId) -> Run<Flow<'m>> {
        self.spend(1)?;
        let instruction = self.instructions[op.index()].get_or_insert_with(|| {
            let decoded = dialects::decode(&self.decoder, &self.decoder.module[op]);
            decoded.unwrap_or_else(|| Rc::new(|_| Err(Stop::Unmodelled)))
        });
        instruction.clone()(self)
    }

    /// Runs one iteration of a loop. Its stack buffers may die with it, though they need not.
    pub(crate) fn iteration<T>(&mut self, body: impl FnOnce(&mut Self) -> Run<T>) -> Run<T> {
        if self.is_strict() { self.with_stack(body) } else { body(self) }
    }

    /// Runs `body` for each point of a shape, as iterations that may not depend on each other.
    pub(crate) fn in_parallel(
        &mut self,
        sizes: &[i64],
        mut body: impl FnMut(&mut Self, &[i64]) -> Run<()>,
    ) -> Run<()> {
        self.afford(element_count(sizes)?)?;
        if self.is_strict() {
            self.memory.races.enter_loop();
        }
        for point in points(sizes) {
            self.spend(1)?;
            self.memory.races.start_iteration();
            self.iteration(|machine| body(machine, &point))?;
        }
        self.memory.races.leave_loop();
        Ok(())
    }
}

pub(crate) const FOREIGN_EXIT: Stop = Stop::Unclear("a region ends without its own terminator");
