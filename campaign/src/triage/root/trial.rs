//! Running a failing case again with something changed.

use anyhow::Result;
use ir::{Bump, Case, Module, OpId, Pipeline, Step};
use itertools::Itertools;
use minimizer::reduce::Failing;
use passes::{Effort, Failure, Kind, Outcome, Request, Runner, Syntax};

use super::cycles;

/// A failure, set up for experiments.
pub struct Trial<'a> {
    pub failing: &'a Failing,
    pub module: Module<'a>,
    pub runner: &'a mut dyn Runner,
}

impl<'a> Trial<'a> {
    /// Nothing if the program cannot be had in the generic form.
    pub fn new(
        failing: &'a Failing,
        runner: &'a mut dyn Runner,
        arena: &'a Bump,
    ) -> Result<Option<Self>> {
        let module = match read(&failing.case, Syntax::Generic, runner)? {
            Outcome::Passed { output: Some(text), .. } => ir::parse(arena, arena.alloc_str(&text)),
            _ => return Ok(None),
        };
        Ok(module.ok().map(|module| Trial { failing, module, runner }))
    }

    /// Runs the failing pipeline on another program.
    pub fn run_on(&mut self, program: &str) -> Result<Outcome> {
        self.runner.run(&self.failing.case.with_program(program), Effort::Quick.into())
    }

    pub fn is_cured_in(&mut self, program: &str) -> Result<bool> {
        Ok(matches!(self.run_on(program)?, Outcome::Passed { .. } | Outcome::Declined { .. }))
    }

    pub fn needs_cycle(&mut self) -> Result<bool> {
        let Some(acyclic) = cycles::broken(&self.module) else { return Ok(false) };
        self.is_cured_in(&acyclic.to_string())
    }

    pub fn fails_alike_under(&mut self, step: Step) -> Result<bool> {
        let Failing { case, failure } = self.failing;
        // Corrupt memory shows in another way each time, but the verifier's complaint does not.
        let is_alike = |other: Failure| match failure.kind {
            Kind::InvalidOutput => {
                other.cause() == failure.cause() || other.message == failure.message
            }
            _ => failure.has_vague_cause() || other.cause() == failure.cause(),
        };
        let plain = Case { pipeline: step.clone().into(), ..case.clone() };
        let program = with_every_result_used(&self.module).to_string();
        let kept_alive = Case { allow_unregistered: true, ..plain.with_program(program) };
        // Other drivers meet a user before its operands have been folded.
        let bottom_up = step.with_option("top-down", false).into();
        let bottom_up = Case { pipeline: bottom_up, ..kept_alive.clone() };
        for case in [plain, kept_alive, bottom_up] {
            if self.runner.run(&case, Effort::Quick.into())?.into_failure().is_some_and(is_alike) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The first op that computes one value from another, or else that uses one. Reduction cuts
    /// what feeds the op at fault, but leaves the users that show the fault.
    pub fn suspect(&self) -> Option<&'a str> {
        let (module, ops) = (&self.module, self.module.live_ops());
        let is_last =
            |op: OpId| module[op].parent.is_some_and(|it| module[it].ops.last() == Some(&op));
        let mut users = ops.iter().copied().filter(|&op| !module[op].operands.is_empty());
        let computing = users.clone().find(|&op| !module[op].results.is_empty());
        let rejected = self.failing.failure.rejected_op();
        let rejected = ops.iter().copied().find(|&op| Some(module[op].name) == rejected);
        Some(module[computing.or(users.find(|&op| !is_last(op))).or(rejected)?].name)
    }
}

/// The canonicalizer erases a dead op unseen, where other passes fold it.
fn with_every_result_used<'a>(module: &Module<'a>) -> Module<'a> {
    let (uses, mut used) = (module.uses(), module.clone());
    for op in module.live_ops() {
        if module[op].results.iter().any(|&result| uses.of(result).is_empty())
            && let Some((block, position)) = used.position(op)
        {
            let user = used.create_op("unregistered.use", &module[op].results, &[]);
            used.insert(block, position + 1, user);
        }
    }
    used
}

/// Parses a case's program and prints it, without running a pass.
pub fn read(case: &Case, syntax: Syntax, runner: &mut dyn Runner) -> Result<Outcome> {
    let case = Case { pipeline: Pipeline::default(), ..case.clone() };
    runner.run(&case, Request { effort: Effort::Quick, print: Some(syntax) })
}

/// The line, counted from 0, that the first of MLIR's errors points at.
pub fn line_of(errors: &str) -> Option<usize> {
    errors.split_once(':')?.0.parse::<usize>().ok()?.checked_sub(1)
}

/// The op of `module` whose name comes first in a line of its text.
pub fn op_in_line<'a>(line: &str, module: &Module<'a>) -> Option<&'a str> {
    let names = module.live_ops().into_iter().map(|op| module[op].name).collect_vec();
    let mut words = line.split(|c: char| !c.is_alphanumeric() && !"._".contains(c));
    words.find_map(|word| names.iter().copied().find(|&name| name == word))
}
