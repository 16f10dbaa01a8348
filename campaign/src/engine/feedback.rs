//! What a run teaches the planner: rewards, cases to breed from, and cases for a second look.

use std::time::Duration;

use anyhow::Result;
use ir::{Case, Pipeline};
use passes::worker::{Activity, StepActivity};
use passes::{Effort, Kind, Outcome};
use rand::Rng;

use super::planner::{Origin, Plan, Planner};
use super::probe::Probe;
use super::programs::MAX_PARENT_SIZE;

/// A new rewrite, against 1 for a new block. They are far more common.
const REWRITE_REWARD: f64 = 0.25;
const FAILURE_REWARD: f64 = 4.0;
/// Crashes are what it is all for, and a hundred times rarer than new blocks.
const CRASH_REWARD: f64 = 150.0;
/// So many new blocks at once are a new pattern rather than a new branch, and its output is kept.
const NEW_PATTERN_BLOCKS: usize = 24;
/// One in so many ordinary runs that change the IR is repeated in a fresh context.
const FRESH_CONTEXT_ODDS: u32 = 400;

/// How a plan went.
pub struct Run<'a> {
    pub outcome: &'a Outcome,
    pub activity: &'a Activity,
    /// With the time that went into planning it.
    pub time: Duration,
    /// Whether it failed from a cause not seen before, under any pass.
    pub is_new_cause: bool,
}

/// Books what the plan cost and, with `feedback`, what it brought.
pub fn learn(
    planner: &mut Planner,
    probe: &mut Probe,
    plan: Plan,
    run: &Run,
    feedback: bool,
) -> Result<()> {
    let Plan { case, effort, traits, origin, .. } = plan;
    if matches!(run.outcome, Outcome::InvalidProgram(_) | Outcome::Failed(_)) {
        // Other pipelines would mostly end the same way.
        planner.siblings.clear();
    }
    let Planner { pipelines, risk, rng, .. } = planner;
    let passes: Vec<_> =
        case.pipeline.steps.iter().map(|step| pipelines.table.index_of(&step.pass)).collect();
    let failure = if let Outcome::Failed(failure) = run.outcome { Some(failure) } else { None };
    let culprit = failure.and_then(|failure| failure.step);
    let worth = |reward| if feedback { reward } else { 0.0 };

    let mut total = 0.0;
    for (index, (pass, step)) in passes.iter().zip(&run.activity.steps).enumerate() {
        if let Some(pass) = pass.filter(|_| culprit != Some(index)) {
            total += reward(step);
            pipelines.table.record(pass, worth(reward(step)), step.time);
            risk.record_clean(pass, &traits, rng);
        }
    }
    match (failure, culprit.and_then(|step| *passes.get(step)?)) {
        (Some(failure), Some(pass)) => {
            let reward = if run.is_new_cause { FAILURE_REWARD } else { 0.0 };
            let is_new_crash = run.is_new_cause && failure.kind <= Kind::WrongResult;
            total += if is_new_crash { CRASH_REWARD } else { reward };
            pipelines.table.record(pass, worth(reward), run.time);
            risk.record_loss(pass, &traits, run.time);
            if feedback && run.is_new_cause && failure.kind <= Kind::UseAfterFree {
                pipelines.table.note_crash(pass);
            }
        }
        _ => risk.time_test(run.time),
    }
    if let Origin::Made { strategy, token } = origin {
        planner.strategies.record(strategy, worth(total), run.time);
        let error = if let Outcome::InvalidProgram(e) = run.outcome { Some(&**e) } else { None };
        planner.programs.vocabulary.judge(token, error);
    }
    if effort != Effort::Quick || failure.is_some() {
        return Ok(());
    }
    let has_changed = run.activity.steps.iter().any(|step| step.changed);
    if probe.has_warm_context() && has_changed && planner.rng.random_ratio(1, FRESH_CONTEXT_ODDS) {
        look_again(planner, case.clone());
    }
    if feedback {
        for (step, op) in &run.activity.acted_on {
            if let Some(pass) = passes[*step] {
                planner.pipelines.table.add_subject(pass, op.clone());
            }
        }
        for (index, (pass, step)) in passes.iter().zip(&run.activity.steps).enumerate() {
            if let Some(pass) = pass.filter(|_| reward(step) > 0.0) {
                breed(planner, probe, (&case, run.activity), index, pass)?;
            }
        }
    }
    Ok(())
}

fn reward(step: &StepActivity) -> f64 {
    match (step.blocks, step.rewrites) {
        (0, 0) => 0.0,
        (0, _) => REWRITE_REWARD,
        (blocks, _) => 1.0 + (blocks as f64).ln(),
    }
}

/// Keeps a step that did something new, with the program as it reached that step.
fn breed(
    planner: &mut Planner,
    probe: &mut Probe,
    (case, activity): (&Case, &Activity),
    index: usize,
    pass: usize,
) -> Result<()> {
    let step = &activity.steps[index];
    // Most of what is new without a change is in diagnostics and in checks that said no.
    if !step.changed && step.blocks < NEW_PATTERN_BLOCKS {
        return Ok(());
    }
    let mut parent = case.clone();
    if planner.pipelines.is_free() {
        let earlier = case.pipeline.steps[..index].iter().zip(&activity.steps);
        let steps = earlier.filter(|(_, done)| done.changed).map(|(step, _)| step.clone());
        parent.pipeline = Pipeline { steps: steps.collect() };
        if !parent.pipeline.steps.is_empty() {
            let Some(program) = probe.output_of(&parent)? else { return Ok(()) };
            parent.program = program;
        }
        parent.pipeline = case.pipeline.steps[index].clone().into();
    }
    if step.changed
        && probe.has_warm_context()
        && (step.blocks >= NEW_PATTERN_BLOCKS || activity.brought_dialect)
    {
        if activity.brought_dialect || planner.rng.random_ratio(1, 4) {
            look_again(planner, parent.clone());
        }
        if planner.pipelines.is_free()
            && let Some(output) = probe.output_of(&parent)?
        {
            // Output past our limits is only not kept.
            _ = planner.programs.keep_lowered(&output, &mut planner.rng);
        }
    }
    if parent.program.len() <= MAX_PARENT_SIZE && !parent.allow_unregistered {
        planner.pipelines.table.add_to_pool(pass, parent, step.blocks, &mut planner.rng);
    }
    Ok(())
}

/// A warm context has every dialect loaded, which hides a pass that forgets to load one.
fn look_again(planner: &mut Planner, case: Case) {
    if let Some(plan) = planner.adopt(case, Origin::Given) {
        planner.queue.push_back(Plan { effort: Effort::FreshContext, compares: false, ..plan });
    }
}
