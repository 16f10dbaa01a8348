//! What failures of different causes may have in common.
//!
//! A cause says where a failure shows. One malformed op crashes ten passes in ten places, and one
//! bad rewrite draws ten complaints from the verifier. Small experiments on the reduced case find
//! such a root. They are heuristics, so a failure that joins another's finding is still kept.

mod cycles;
mod degenerate;
mod rewrite;
mod round_trip;

use anyhow::Result;
use ir::{Bump, Case, Module, OpId, Pipeline, Step};
use itertools::Itertools;
use minimizer::reduce::{Control, Failing, reduce_with};
use passes::{Effort, Failure, Kind, Outcome, Request, Runner, Syntax};

use crate::shared_steps::{canonicalizing, folding};

const CYCLE: &str = "a value that depends on itself";
/// A program with more kinds of computing ops has not been reduced far enough to name a culprit.
const MAX_SUSPECTS: usize = 4;

/// The likely root of a reduced failure, as a phrase. Equal phrases are one bug.
pub fn root_of(reduced: &Failing, runner: &mut dyn Runner) -> Result<Option<String>> {
    let failure = &reduced.failure;
    // Their causes name the code at fault already.
    if matches!(failure.kind, Kind::WrongResult | Kind::Assertion) {
        return Ok(None);
    }
    let arena = Bump::new();
    let Some(mut trial) = Trial::new(reduced, runner, &arena)? else { return Ok(None) };
    if trial.needs_cycle()? {
        return Ok(Some(CYCLE.into()));
    }
    if let Some(op) = round_trip::malformed_op(&mut trial)? {
        // They are generated from one template, and share a verifier.
        let op = if op.starts_with("linalg.") { "linalg op" } else { op };
        return Ok(Some(format!("a malformed {op} that verifies")));
    }
    if let Some(root) = degenerate::needed_number(&mut trial)? {
        return Ok(Some(root.into()));
    }
    let suspects = trial.suspects();
    if trial.fails_alike_under(folding())? {
        return Ok(suspects.map(|ops| format!("folding {ops}")));
    }
    // A stack names a pattern more exactly than the program's ops do.
    let has_no_stack = failure.kind == Kind::InvalidOutput || failure.has_vague_cause();
    if has_no_stack && trial.fails_alike_under(canonicalizing())? {
        return Ok(suspects.map(|ops| format!("canonicalizing {ops}")));
    }
    rewrite::bad_rewrite(&mut trial)
}

/// The root of an unreduced hang, if that lies in code that most passes share. It takes short
/// runs only, so it does not show that the hang is one.
pub fn root_of_shared_hang(
    hang: &Failing,
    runner: &mut dyn Runner,
    control: &Control,
) -> Result<Option<String>> {
    let arena = Bump::new();
    let Some(mut trial) = Trial::new(hang, runner, &arena)? else { return Ok(None) };
    if trial.run_on(&hang.case.program)?.into_failure().is_none() {
        Ok(None)
    } else if trial.needs_cycle()? {
        Ok(Some(CYCLE.into()))
    } else if trial.fails_alike_under(folding())? {
        let reduced = reduce_with(hang, &mut Impatient(runner), control)?;
        root_of(&reduced, runner)
    } else {
        Ok(None)
    }
}

/// A runner that never waits out the full time cap.
struct Impatient<'a>(&'a mut dyn Runner);

impl Runner for Impatient<'_> {
    fn run(&mut self, case: &Case, request: Request) -> Result<Outcome> {
        self.0.run(case, Request { effort: Effort::Quick, ..request })
    }
}

/// A failure, set up for experiments.
struct Trial<'a> {
    failing: &'a Failing,
    module: Module<'a>,
    runner: &'a mut dyn Runner,
}

impl<'a> Trial<'a> {
    /// Nothing if the program cannot be had in the generic form.
    fn new(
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
    fn run_on(&mut self, program: &str) -> Result<Outcome> {
        self.runner.run(&self.failing.case.with_program(program), Effort::Quick.into())
    }

    fn is_cured_in(&mut self, program: &str) -> Result<bool> {
        Ok(matches!(self.run_on(program)?, Outcome::Passed { .. } | Outcome::Declined { .. }))
    }

    fn needs_cycle(&mut self) -> Result<bool> {
        let Some(acyclic) = cycles::broken(&self.module) else { return Ok(false) };
        self.is_cured_in(&acyclic.to_string())
    }

    fn fails_alike_under(&mut self, step: Step) -> Result<bool> {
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

    /// The ops that compute one value from another, or else those that use one. An op that only
    /// draws the complaint is left out.
    fn suspects(&self) -> Option<String> {
        let module = &self.module;
        let is_terminator =
            |op: OpId| module[op].parent.is_some_and(|it| module[it].ops.last() == Some(&op));
        let users = module.live_ops().into_iter().filter(|&op| !module[op].operands.is_empty());
        let users = users.filter(|&op| !module[op].results.is_empty() || !is_terminator(op));
        let ops = users.max_set_by_key(|&op| !module[op].results.is_empty());
        let mut names = ops.iter().map(|&op| module[op].name).sorted().dedup().collect_vec();
        if names.len() > 1 {
            names.retain(|&name| Some(name) != self.failing.failure.rejected_op());
        }
        (1..=MAX_SUSPECTS).contains(&names.len()).then(|| names.join(", "))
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
fn read(case: &Case, syntax: Syntax, runner: &mut dyn Runner) -> Result<Outcome> {
    let case = Case { pipeline: Pipeline::default(), ..case.clone() };
    runner.run(&case, Request { effort: Effort::Quick, print: Some(syntax) })
}

/// The line, counted from 0, that the first of MLIR's errors points at.
fn line_of(errors: &str) -> Option<usize> {
    errors.split_once(':')?.0.parse::<usize>().ok()?.checked_sub(1)
}

/// The op of `module` whose name comes first in a line of its text.
fn op_in_line<'a>(line: &str, module: &Module<'a>) -> Option<&'a str> {
    let names = module.live_ops().into_iter().map(|op| module[op].name).collect_vec();
    let mut words = line.split(|c: char| !c.is_alphanumeric() && !"._".contains(c));
    words.find_map(|word| names.iter().copied().find(|&name| name == word))
}
