//! Which step comes next, and which of its sites.
//!
//! Unless it is stopped, the search ends only after a round in which every step was tried at
//! every single site in vain. While the program is large, each step gets only a few large chunks,
//! so that a step that does not suit the failure cannot spend a test on every op.

use std::ops::Range;

use anyhow::Result;
use ir::{Bump, Module};
use passes::{Outcome, Syntax};

use super::gate::{Gate, printed};
use super::order::Candidate;
use super::plan::{Plan, Source, Step, module_of};
use super::steps::{self, Schedule};

/// The most chunks per sweep at first: enough to close in on eight scattered ops.
const FIRST_CHUNK_LIMIT: usize = 16;
/// Among so few sites most are needed, and halving would only add tests.
const FEW_SITES: usize = 6;
/// Candidates share the arena of their plan. Past this many bytes it is made anew.
const MAX_ARENA: usize = 64 << 20;

/// Reduces the gate's best case as far as it goes.
pub fn run(gate: &mut Gate) -> Result<()> {
    rounds(gate, true)?;
    // Generic input that crashes the parser or verifier need not stay well formed.
    let best = gate.best().clone();
    if !gate.is_stopped()
        && !best.is_text()
        && matches!(gate.print_after(&best.case, 0, Syntax::Generic)?, Outcome::Failed(_))
    {
        gate.forget_structure();
        rounds(gate, false)?;
    }
    Ok(())
}

fn rounds(gate: &mut Gate, may_print: bool) -> Result<()> {
    let (flags, text, structure) = (steps::of_flags(), steps::of_text(), steps::of_structure());
    let mut chunk_limit = FIRST_CHUNK_LIMIT;
    while !gate.is_stopped() {
        let before = gate.best().clone();
        if may_print && before.is_text() {
            start_after(gate, 0)?;
        }
        sweep_all(gate, &flags, usize::MAX)?;
        if may_print {
            run_prefix(gate)?;
        }
        let Schedule { bulk, fine } = if gate.best().is_text() { &text } else { &structure };
        let ops = gate.best().ops();
        if ops > chunk_limit {
            for step in bulk {
                sweep(gate, step, chunk_limit)?;
            }
            if gate.best().ops() * 4 > ops * 3 {
                chunk_limit *= 2;
            }
            continue;
        }
        sweep_all(gate, bulk, usize::MAX)?;
        gate.insist_on_custom_syntax()?;
        sweep_all(gate, fine, usize::MAX)?;
        if !gate.best().is_simpler_than(&before) && !gate.reconsider()? {
            break;
        }
    }
    Ok(())
}

/// Trades as many leading passes as possible for the program that they leave.
fn run_prefix(gate: &mut Gate) -> Result<()> {
    for passes in (1..gate.best().case.pipeline.steps.len()).rev() {
        if gate.is_stopped() || start_after(gate, passes)? {
            break;
        }
    }
    Ok(())
}

/// Offers the generic form of what the first `passes` passes leave, with the other passes.
fn start_after(gate: &mut Gate, passes: usize) -> Result<bool> {
    let mut case = gate.best().case.clone();
    let printed = printed(gate.print_after(&case, passes, Syntax::Generic)?);
    case.pipeline.steps.drain(..passes);
    // Printing loses locations and can crash, so input in the generic form also counts as it is.
    let as_given = (passes == 0).then_some(&case.program);
    for program in printed.iter().chain(as_given) {
        // Large constants go before the first test, so that no test need carry them.
        let edits: [fn(&mut Module); 2] = [steps::shed_bulk, |_| ()];
        for edit in edits {
            if gate.offer(Candidate::parse(&case, program, edit))? {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

fn sweep_all(gate: &mut Gate, steps: &[Step], chunk_limit: usize) -> Result<()> {
    steps.iter().try_for_each(|step| sweep(gate, step, chunk_limit))
}

/// Tries one step on ever smaller chunks of its sites, until they number more than `chunk_limit`.
fn sweep(gate: &mut Gate, step: &Step, chunk_limit: usize) -> Result<()> {
    let mut cursor = Cursor { size: None, end: 0, chunk_limit };
    while !gate.is_stopped() {
        let (arena, best) = (Bump::new(), gate.best().clone());
        let module = module_of(&arena, &best);
        let plan = step(Source { best: &best, module: &module });
        let arena_limit = arena.allocated_bytes() + MAX_ARENA;
        while arena.allocated_bytes() < arena_limit {
            let (mut batch, mut cursors) = (Vec::new(), Vec::new());
            while batch.len() < gate.width()
                && !gate.is_stopped()
                && let Some(run) = cursor.advance(&plan)
            {
                if let Some(candidate) = plan.candidate(run).filter(|c| gate.admits(c)) {
                    batch.push(candidate);
                    cursors.push(cursor);
                }
            }
            if batch.is_empty() {
                return Ok(());
            }
            if let Some(winner) = gate.test(batch)? {
                cursor = cursors[winner];
                break;
            }
        }
    }
    Ok(())
}

/// Walks over chunks from the last site to the first. So users go before their definitions, and
/// an accepted edit does not renumber the sites still to come.
#[derive(Clone, Copy)]
struct Cursor {
    size: Option<usize>,
    end: usize,
    chunk_limit: usize,
}

impl Cursor {
    fn advance(&mut self, plan: &Plan) -> Option<Range<usize>> {
        self.end = self.end.min(plan.sites);
        if self.end == 0 {
            let size = match self.size {
                _ if plan.sites == 0 => return None,
                Some(1) => return None,
                None if plan.chunked => plan.sites,
                Some(size) if plan.sites > FEW_SITES => size.min(plan.sites).div_ceil(2),
                _ => 1,
            };
            if plan.sites.div_ceil(size) > self.chunk_limit {
                return None;
            }
            (self.size, self.end) = (Some(size), plan.sites);
        }
        let run = self.end.saturating_sub(self.size?)..self.end;
        self.end = run.start;
        Some(run)
    }
}
