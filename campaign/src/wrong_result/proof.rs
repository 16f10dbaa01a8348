//! Shows a wrong result with stock programs alone.
//!
//! There is a proof only if the real run without the passes prints what the interpreter expects,
//! and the real run with them does not.

use std::ops::ControlFlow;

use anyhow::Result;
use interpreter::{Interpreter, Mode, Printed};
use ir::{Bump, Case, Module};
use itertools::Itertools;
use minimizer::finding::{Proof, REPRODUCER_FILE};
use minimizer::reduce::Failing;
use passes::{Effort, Kind, Subject};

use super::comparison::search;
use super::native::{Execution, Route, Toolchain, shell_words, transform};
use super::{Call, Mismatch, with_main};

/// Poison or a stray access shows on some arguments and not on others. Each try takes about six
/// processes.
const MAX_TRIES: usize = 4;
/// The tries are picked from this many mismatches.
const MAX_MISMATCHES: usize = 64;
/// Enough for the longest call that a comparison makes, and for printing its memory.
const MAIN_STEPS: u64 = 4_000_000;
const GENERIC: &str = "--mlir-print-op-generic";

/// Has the install's real runner confirm a wrong result. `None` if it cannot.
pub fn prove(failing: &Failing, subject: &Subject) -> Result<Option<Proof>> {
    let Some(toolchain) =
        Toolchain::find(subject).filter(|_| failing.failure.kind == Kind::WrongResult)
    else {
        return Ok(None);
    };
    let prover =
        Prover { case: &failing.case, tool: subject.tool(), toolchain, arena: Bump::new() };
    let Some((input, output)) = prover.before_and_after(&failing.case.program)? else {
        return Ok(None);
    };
    let mut mismatches = Vec::new();
    search(&input, &output, Effort::Confirm, |mismatch| {
        mismatches.push(mismatch);
        if mismatches.len() < MAX_MISMATCHES {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    });
    // Poison and fresh memory tend to read as zero, which then looks right.
    let best_first = mismatches.iter().sorted_by_key(|Mismatch { difference, .. }| {
        (!difference.is_definite, matches!(&*difference.expected, "0" | "0.0"))
    });
    for mismatch in best_first.unique_by(|mismatch| mismatch.to_string()).take(MAX_TRIES) {
        if let Some(proof) = prover.try_call(&input, &mismatch.call)? {
            return Ok(Some(proof));
        }
    }
    Ok(None)
}

struct Prover<'c> {
    case: &'c Case,
    tool: passes::tool::Tool,
    toolchain: Toolchain,
    arena: Bump,
}

impl Prover<'_> {
    fn generic(&self, program: &str, flags: &[&str]) -> Result<Option<Module<'_>>> {
        let text = transform(&self.tool, program, &[flags, &[GENERIC]].concat())?;
        Ok(text.and_then(|text| ir::parse(&self.arena, self.arena.alloc_str(&text)).ok()))
    }

    fn before_and_after(&self, program: &str) -> Result<Option<(Module<'_>, Module<'_>)>> {
        let passes = self.tool.pipeline_flag(&self.case.pipeline);
        Ok(self.generic(program, &[])?.zip(self.generic(program, &[&passes])?))
    }

    /// A real run of the program as it was, in which it prints what the interpreter expects.
    fn reference(
        &self,
        before: &Module,
        allowed: &[Printed],
    ) -> Result<Option<(Route, Execution)>> {
        for route in [Route::Direct, Route::Folded] {
            if let Some(run) = self.toolchain.run(before, route)?.filter(|r| r.agrees_with(allowed))
            {
                return Ok(Some((route, run)));
            }
        }
        Ok(None)
    }

    fn try_call(&self, input: &Module, call: &Call) -> Result<Option<Proof>> {
        let Some(program) = with_main(input, std::slice::from_ref(call)) else { return Ok(None) };
        let Some(program) = transform(&self.tool, &program, &[])? else { return Ok(None) };
        let Some((before, after)) = self.before_and_after(&program)? else { return Ok(None) };
        let Some(allowed) = printed_by_main(&before) else { return Ok(None) };
        let actual = self.toolchain.run(&after, Route::Direct)?;
        let Some(actual) = actual.filter(|run| !run.agrees_with(&allowed)) else { return Ok(None) };
        let Some((route, expected)) = self.reference(&before, &allowed)? else { return Ok(None) };

        let passes = self.tool.pipeline_flag(&self.case.pipeline);
        let with_passes =
            shell_words([&*self.tool.path.to_string_lossy(), REPRODUCER_FILE, &passes])?;
        let commands = vec![
            self.toolchain.command_line(&before, route, Some(REPRODUCER_FILE))?,
            format!(
                "{with_passes} | {}",
                self.toolchain.command_line(&after, Route::Direct, None)?
            ),
        ];
        let (expected, actual) = (expected.to_string(), actual.to_string());
        Ok(Some(Proof { case: self.case.with_program(program), commands, expected, actual }))
    }
}

/// What every valid execution of `@main` prints, if it is well defined.
pub fn printed_by_main(module: &Module) -> Option<Vec<Printed>> {
    let mut interpreter = Interpreter::new(module, Mode::EveryExecution);
    let signature = interpreter.signature("main")?;
    let effects = interpreter.call("main", &signature, &[], &[], &mut { MAIN_STEPS });
    Some(effects.ok()?.printed)
}
