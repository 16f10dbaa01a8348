//! Asks a tool whether it can schedule each of many pipelines, without running any pass.
//!
//! A pipeline is nested under an op that the input does not hold: MLIR still builds and checks
//! it. Each goes into a chunk of one input as a crash reproducer's pipeline, so that one process
//! answers hundreds of questions. A tool too old for that gets a process for each.

use anyhow::Result;
use ir::{Pipeline, Step};

use crate::Effort;
use crate::tool::{Launcher, Tool, dumped_pipeline};

/// An op of no dialect.
const ABSENT_OP: &str = "absent.op";
/// A chunk that does not parse, and so leaves its text on stderr after each answer.
const SEPARATOR: &str = "\"end of answer";
const SPLIT: &str = "\n// -----\n";
/// Keeps one process well inside the time cap, even in a debug build.
const BATCH_SIZE: usize = 100;

/// What the tool made of one pass under some anchors.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Answer {
    /// It fits there. Holds the passes that it stands for, with their options' defaults.
    Fits(Vec<Step>),
    /// It runs only on this op.
    RestrictedTo(String),
    /// It needs an interface or trait that the innermost anchor lacks.
    Unschedulable,
}

/// The answer for each step, in order.
pub(super) fn ask(tool: &Tool, steps: &[Step]) -> Result<Vec<Answer>> {
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    let share = steps.len().div_ceil(threads).max(BATCH_SIZE);
    std::thread::scope(|scope| {
        let jobs: Vec<_> =
            steps.chunks(share).map(|steps| scope.spawn(|| ask_in_turn(tool, steps))).collect();
        let answers = jobs.into_iter().map(|job| job.join().expect("probing does not panic"));
        Ok(answers.collect::<Result<Vec<_>>>()?.concat())
    })
}

fn ask_in_turn(tool: &Tool, steps: &[Step]) -> Result<Vec<Answer>> {
    let launcher = Launcher::new(tool)?;
    let mut answers = Vec::new();
    while let rest @ [first, ..] = &steps[answers.len()..] {
        if tool.has_anchored_pipelines() {
            answers.extend(ask_batch(&launcher, &rest[..rest.len().min(BATCH_SIZE)])?);
        } else {
            let flag = tool.pipeline_flag(&out_of_reach(first));
            let launch = launcher.run(program(first).as_bytes(), &[&flag], Effort::Confirm)?;
            answers.push(read_answer(&launch.stderr));
        }
    }
    Ok(answers)
}

/// Answers at least the first step. A step that ends the process is the last one answered.
fn ask_batch(launcher: &Launcher, steps: &[Step]) -> Result<Vec<Answer>> {
    let chunk = |step: &Step| {
        let (program, pipeline) = (program(step), out_of_reach(step));
        let resources =
            format!("external_resources: {{mlir_reproducer: {{pipeline: \"{pipeline}\"}}}}");
        format!("{program}\n{{-# {resources} #-}}{SPLIT}{SEPARATOR}{SPLIT}")
    };
    let input: String = steps.iter().map(chunk).collect();
    let mut flags = vec!["--split-input-file"];
    flags.extend(launcher.optional_flag("--run-reproducer"));
    flags.extend(launcher.optional_flag("--dump-pass-pipeline"));
    let launch = launcher.run(input.as_bytes(), &flags, Effort::Confirm)?;
    Ok(launch.stderr.split(SEPARATOR).take(steps.len()).map(read_answer).collect())
}

fn out_of_reach(step: &Step) -> Pipeline {
    let mut step = step.clone();
    step.anchors.insert(0, ABSENT_OP.into());
    step.into()
}

/// An empty module that loads the anchors' dialects: MLIR checks only ops that it knows.
fn program(step: &Step) -> String {
    format!("module attributes {{probe.anchors = {{{}}}}} {{}}", step.anchors.join(", "))
}

fn read_answer(said: &str) -> Answer {
    if let Some((_, rest)) = said.split_once("restricted to '") {
        return Answer::RestrictedTo(rest.split('\'').next().unwrap_or_default().into());
    }
    if said.contains("unable to schedule pass") {
        return Answer::Unschedulable;
    }
    Answer::Fits(dumped_pipeline(said).unwrap_or_default().steps)
}
