//! What failures of different causes may have in common.
//!
//! A cause says where a failure shows. One malformed op crashes ten passes in ten places, and one
//! bad rewrite draws ten complaints from the verifier. Small experiments on the reduced case find
//! such a root. They are heuristics, so a failure that joins another's finding is still kept.

mod cycles;
mod dead_blocks;
mod degenerate;
mod rewrite;
mod round_trip;
mod stack;
mod trial;

use anyhow::Result;
use ir::{Bump, Case};
use minimizer::reduce::{Control, Failing, reduce_with};
use passes::{Effort, Kind, Outcome, Request, Runner};

use crate::shared_steps::{canonicalizing, folding};
use trial::Trial;

const CYCLE: &str = "a value that depends on itself";

/// The likely root of a reduced failure, as a phrase. Equal phrases are one bug.
pub fn root_of(reduced: &Failing, runner: &mut dyn Runner) -> Result<Option<String>> {
    let failure = &reduced.failure;
    match failure.kind {
        // Its cause names the code at fault already.
        Kind::Assertion => return Ok(None),
        // The ops that are left after reduction say more of the input than of the bug.
        Kind::WrongResult => {
            let is_own = failure.message.starts_with("miscompiled ");
            return Ok(is_own.then(|| format!("{} miscompiles", failure.pass)));
        }
        _ => {}
    }
    let arena = Bump::new();
    let Some(mut trial) = Trial::new(reduced, runner, &arena)? else { return Ok(None) };
    for experiment in [odd_input, shared_code, rewrite::bad_rewrite] {
        if let Some(root) = experiment(&mut trial)? {
            return Ok(Some(root));
        }
    }
    Ok(degenerate::odd_option(reduced))
}

/// Something that the verifier lets through, and that passes do not expect.
fn odd_input(trial: &mut Trial) -> Result<Option<String>> {
    if trial.needs_cycle()? {
        return Ok(Some(CYCLE.into()));
    }
    if let Some(op) = round_trip::malformed_op(trial)? {
        // They are generated from one template, and share a verifier.
        let op = if op.starts_with("linalg.") { "linalg op" } else { op };
        return Ok(Some(format!("a malformed {op} that verifies")));
    }
    if let Some(root) = degenerate::needed_number(trial)? {
        return Ok(Some(root.into()));
    }
    let failure = &trial.failing.failure;
    Ok(match dead_blocks::removed(&trial.module) {
        Some(live) if trial.is_cured_in(&live.to_string())? => Some(match failure.kind {
            Kind::InvalidOutput if !failure.has_vague_cause() => {
                "an unreachable block that is left as it was".into()
            }
            _ => format!("{} meets an unreachable block", failure.pass),
        }),
        _ => None,
    })
}

/// Code that many passes run.
fn shared_code(trial: &mut Trial) -> Result<Option<String>> {
    let failure = &trial.failing.failure;
    // The stack of a hang shows any place in the loop.
    let folded = stack::folded_op(failure, &trial.module).filter(|_| failure.kind != Kind::Hang);
    let suspect = trial.suspect();
    // A stack names a pattern more exactly than the program's ops do.
    let has_no_stack = failure.kind == Kind::InvalidOutput || failure.has_vague_cause();
    Ok(if folded.is_some() || trial.fails_alike_under(folding())? {
        folded.as_deref().or(suspect).map(|op| format!("folding {op}"))
    } else if has_no_stack && trial.fails_alike_under(canonicalizing())? {
        suspect.map(|op| format!("canonicalizing {op}"))
    } else {
        stack::utility(failure)
    })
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
