//! Runs the public functions of two programs on the same arguments.
//!
//! The input is held to what every valid execution gives, and the output runs as one valid
//! execution. So a difference cannot come from a choice that the input left open.

use std::fmt;
use std::ops::ControlFlow;

use interpreter::{Datum, Difference, Effects, Halt, Interpreter, Mode, Signature, Stop};
use ir::{Module, Pipeline};
use itertools::Itertools;
use passes::Effort;

use super::Call;
use super::arguments::Arguments;
use super::exclusions::exclusion;

/// How long a search goes on.
struct Budget {
    /// Sets of arguments for each function.
    rounds: u64,
    /// Steps for one call of the input.
    call_steps: u64,
    /// Steps for all calls of the input.
    steps: u64,
    /// More of those for each op, so that every function of a large file gets its turn.
    steps_per_op: u64,
}

/// About as long as MLIR takes to parse and transform a generated program.
const QUICK: Budget = Budget { rounds: 4, call_steps: 4_000, steps: 4_000, steps_per_op: 4 };
/// A fraction of a second.
const THOROUGH: Budget =
    Budget { rounds: 128, call_steps: 500_000, steps: 2_000_000, steps_per_op: 16 };
/// A lowering spends several ops, copies included, on one of its input.
const OUTPUT_STEPS_FACTOR: u64 = 16;
const OUTPUT_EXTRA_STEPS: u64 = 2_000;

/// What a comparison found.
#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    /// Some call had a defined, visible effect, and the output agreed on all such calls.
    Refines,
    /// No call could be compared, for this reason.
    NoVerdict(String),
    /// The output does not refine the input.
    Differs(Box<Mismatch>),
}

/// A call on which the output does not refine the input.
#[derive(Clone, Debug, PartialEq)]
pub struct Mismatch {
    /// The function and its arguments.
    pub call: Call,
    /// Where and how the two differ.
    pub difference: Difference,
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Difference { place, expected, actual, .. } = &self.difference;
        writeln!(
            f,
            "call:     @{}({})",
            self.call.function,
            self.call.arguments.iter().format(", ")
        )?;
        write!(f, "in:       {place}\nexpected: {expected}\nactual:   {actual}")
    }
}

/// Whether running `pipeline` on `input` might give a verdict. It runs nothing.
pub fn is_comparable(input: &Module, pipeline: &Pipeline) -> bool {
    let top = input.blocks_of(input.root).flat_map(|block| &input[block].ops);
    let mut functions = top.filter(|&&op| {
        input[op].name == "func.func" && input[op].attr("sym_visibility") != Some("\"private\"")
    });
    // Whatever stands in the entry block is sure to be reached.
    let may_run = |&function| {
        let entry = input.blocks_of(function).next();
        entry.is_some_and(|entry| {
            input[entry].ops.iter().all(|&op| interpreter::is_modelled(&input[op]))
        })
    };
    !pipeline.steps.is_empty() && exclusion(input, pipeline).is_none() && functions.any(may_run)
}

/// Whether `output` refines `input`. Both must verify, and the passes must be comparable.
pub fn compare(input: &Module, output: &Module, effort: Effort) -> Verdict {
    let mut found: Option<Mismatch> = None;
    let verdict = search(input, output, effort, |mismatch| {
        // A wrong number is better evidence than poison, if there is time to look for one.
        let is_final = mismatch.difference.is_definite || effort != Effort::Confirm;
        if is_final || found.is_none() {
            found = Some(mismatch);
        }
        if is_final { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    found.map_or(verdict, |mismatch| Verdict::Differs(mismatch.into()))
}

/// Hands each mismatch to `report`, and gives the verdict of the other calls.
pub(super) fn search(
    input: &Module,
    output: &Module,
    effort: Effort,
    mut report: impl FnMut(Mismatch) -> ControlFlow<()>,
) -> Verdict {
    let mut pair = Pair::new(input, output);
    let mut functions = entries(&pair.before);
    functions.retain(|(name, signature)| pair.after.signature(name).as_ref() == Some(signature));
    let mut verdict = Verdict::NoVerdict("no public function keeps a modelled signature".into());
    let arguments = Arguments::new(input);
    let budgets: &[Budget] = if effort == Effort::Confirm { &[QUICK, THOROUGH] } else { &[QUICK] };
    for budget in budgets {
        let mut steps = budget.steps + budget.steps_per_op * input.op_capacity() as u64;
        let calls = (0..budget.rounds).cartesian_product(&functions);
        for (round, (name, signature)) in calls.filter(|(n, f)| *n == 0 || !f.1.inputs.is_empty()) {
            if steps == 0 {
                break;
            }
            let arguments = arguments.of_round(round, &signature.inputs);
            let allowed = steps.min(budget.call_steps);
            let (used, outcome) = pair.call(name, signature, &arguments, allowed);
            // Making the arguments is work too, even if the call ends at once.
            let made = arguments.iter().map(|datum| datum.values.len() as u64).sum();
            steps = steps.saturating_sub(used.max(made));
            match outcome {
                Ok(None) => verdict = Verdict::Refines,
                Ok(Some(difference)) => {
                    let call = Call { function: name.to_string(), arguments };
                    if report(Mismatch { call, difference }).is_break() {
                        return verdict;
                    }
                }
                Err(halt) if round == 0 && verdict != Verdict::Refines => {
                    verdict = Verdict::NoVerdict(halt.to_string());
                }
                Err(_) => {}
            }
        }
    }
    verdict
}

/// The functions that can be called from outside, with `@main` first.
pub(super) fn entries<'m>(interpreter: &Interpreter<'m>) -> Vec<(&'m str, Signature)> {
    let names = interpreter.public_symbols("func.func").into_iter().map(|(name, _)| name);
    let functions = names.filter_map(|name| Some((name, interpreter.signature(name)?)));
    let functions = functions.filter(|(_, signature)| Arguments::suit(signature));
    functions.sorted_by_key(|&(name, _)| name != "main").collect()
}

/// The globals that others can see and the program can change.
pub(super) fn visible_globals<'m>(interpreter: &Interpreter<'m>) -> Vec<&'m str> {
    let globals = interpreter.public_symbols("memref.global").into_iter();
    globals.filter(|(_, op)| op.attr("constant").is_none()).map(|(name, _)| name).collect()
}

struct Pair<'i, 'o> {
    before: Interpreter<'i>,
    after: Interpreter<'o>,
    globals: Vec<&'i str>,
}

impl<'i, 'o> Pair<'i, 'o> {
    fn new(input: &'i Module<'i>, output: &'o Module<'o>) -> Self {
        let before = Interpreter::new(input, Mode::EveryExecution);
        let after = Interpreter::new(output, Mode::OneExecution);
        Pair { globals: visible_globals(&before), before, after }
    }

    /// The steps that the input took, and how the two differ or why that is not known.
    fn call<'h>(
        &mut self,
        name: &str,
        signature: &Signature,
        arguments: &[Datum],
        allowed: u64,
    ) -> (u64, Result<Option<Difference>, Halt<'h>>)
    where
        'i: 'h,
        'o: 'h,
    {
        const INVISIBLE: Halt = Halt { stop: Stop::Unclear("no visible effect"), op: None };
        let mut left = allowed;
        let expected = self.before.call(name, signature, arguments, &self.globals, &mut left);
        let used = allowed - left;
        let outcome = expected.and_then(|expected: Effects| {
            expected.is_observable().then_some(()).ok_or(INVISIBLE)?;
            let mut steps = used * OUTPUT_STEPS_FACTOR + OUTPUT_EXTRA_STEPS;
            match self.after.call(name, signature, arguments, &self.globals, &mut steps) {
                Ok(actual) => Ok(expected.difference(&actual)),
                Err(halt @ Halt { stop: Stop::Undefined(_), .. }) => Ok(Some(Difference {
                    place: "the call".into(),
                    expected: "a normal return".into(),
                    actual: halt.to_string(),
                    is_definite: false,
                })),
                Err(halt) => Err(halt),
            }
        });
        (used, outcome)
    }
}
