//! Runs cases with every oracle, and says what was new about each run.

use std::hash::BuildHasher;
use std::time::Instant;

use anyhow::Result;
use ir::{Bump, Case, Pipeline};
use passes::worker::{Activity, StepActivity, Worker};
use passes::{Effort, Install, Outcome, Request, Runner, Subject, Syntax};
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::planner::Plan;
use crate::wrong_result::Comparing;

pub enum Probe {
    Worker(Box<Comparing<Recorder>>),
    /// A process shows nothing of its code, so feedback comes from the ops that a pipeline erased.
    Tool {
        runner: Comparing<Box<dyn Runner>>,
        seen: FxHashSet<u64>,
    },
}

/// A worker that keeps the activity of a test's first run, as the oracles may ask for more.
pub struct Recorder {
    worker: Worker,
    first: Option<Activity>,
    /// A worker that had to be started again reports everything anew.
    blocks: FxHashSet<u32>,
    acted_on: FxHashSet<(String, String)>,
}

impl Recorder {
    fn new(install: &Install) -> Result<Self> {
        let (blocks, acted_on) = Default::default();
        Ok(Recorder { worker: Worker::with_coverage(install)?, first: None, blocks, acted_on })
    }
}

impl Runner for Recorder {
    fn run(&mut self, case: &Case, request: Request) -> Result<Outcome> {
        let outcome = self.worker.run(case, request)?;
        let mut activity = self.worker.take_activity();
        activity.blocks.retain(|&block| self.blocks.insert(block));
        activity.acted_on.retain(|(step, op)| {
            self.acted_on.insert((case.pipeline.steps[*step].pass.clone(), op.clone()))
        });
        self.first.get_or_insert(activity);
        Ok(outcome)
    }
}

impl Probe {
    pub fn start(subject: &Subject) -> Result<Self> {
        Ok(match subject {
            Subject::Install(install) => {
                Probe::Worker(Box::new(Comparing::new(Recorder::new(install)?)))
            }
            Subject::Tool(_) => {
                Probe::Tool { runner: Comparing::new(subject.runner()?), seen: Default::default() }
            }
        })
    }

    pub fn verdicts(&self) -> u64 {
        match self {
            Probe::Worker(runner) => runner.verdicts(),
            Probe::Tool { runner, .. } => runner.verdicts(),
        }
    }

    pub fn blocks(&self) -> u64 {
        if let Probe::Worker(runner) = self { runner.inner().blocks.len() as u64 } else { 0 }
    }

    pub fn has_warm_context(&self) -> bool {
        matches!(self, Probe::Worker(_))
    }

    pub fn run(&mut self, plan: &Plan) -> Result<(Outcome, Activity)> {
        let &Plan { ref case, effort, compares, is_followed, .. } = plan;
        match self {
            Probe::Worker(runner) => {
                runner.inner_mut().first = None;
                if is_followed {
                    runner.inner_mut().worker.expect_repeat();
                }
                let outcome = match compares {
                    true => runner.run(case, effort.into())?,
                    false => runner.inner_mut().run(case, effort.into())?,
                };
                Ok((outcome, runner.inner_mut().first.take().unwrap_or_default()))
            }
            Probe::Tool { runner, seen } => {
                let start = Instant::now();
                let outcome = runner.run(case, Request { effort, print: Some(Syntax::Generic) })?;
                let time = start.elapsed() / case.pipeline.steps.len().max(1) as u32;
                let steps =
                    vec![StepActivity { time, ..Default::default() }; case.pipeline.steps.len()];
                let mut activity = Activity { steps, ..Activity::default() };
                if let Outcome::Passed { output: Some(output), .. } = &outcome {
                    note_erased_ops(case, output, seen, &mut activity);
                }
                Ok((outcome, activity))
            }
        }
    }

    /// The program after the case's passes, in the generic form.
    pub fn output_of(&mut self, case: &Case) -> Result<Option<String>> {
        let request = Request { effort: Effort::Quick, print: Some(Syntax::Generic) };
        let outcome = match self {
            Probe::Worker(runner) => runner.inner_mut().run(case, request)?,
            Probe::Tool { runner, .. } => runner.inner_mut().run(case, request)?,
        };
        Ok(if let Outcome::Passed { output, .. } = outcome { output } else { None })
    }

    /// The case with its program in the generic form, if MLIR accepts it.
    pub fn generic(&mut self, case: Case) -> Result<Option<Case>> {
        if ir::parse(&Bump::new(), &case.program).is_ok() {
            return Ok(Some(case));
        }
        let conversion = Case { pipeline: Pipeline::default(), ..case.clone() };
        Ok(self.output_of(&conversion)?.map(|program| case.with_program(program)))
    }
}

/// Credits every step alike, as a process does not say which one did it.
fn note_erased_ops(case: &Case, output: &str, seen: &mut FxHashSet<u64>, activity: &mut Activity) {
    let arena = Bump::new();
    let (Ok(before), Ok(after)) = (ir::parse(&arena, &case.program), ir::parse(&arena, output))
    else {
        return;
    };
    let kept: FxHashSet<_> = after.live_ops().into_iter().map(|op| after[op].name).collect();
    let names = before.live_ops().into_iter().map(|op| before[op].name);
    for name in names.filter(|name| !kept.contains(name)) {
        for (index, (step, done)) in case.pipeline.steps.iter().zip(&mut activity.steps).enumerate()
        {
            let rewrite = FxBuildHasher.hash_one((&step.pass, name));
            done.changed = true;
            if seen.insert(rewrite) {
                done.rewrites += 1;
                activity.rewrites.push(rewrite as u32);
                activity.acted_on.push((index, name.into()));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_worker_finds_nothing_new_in_an_old_case() {
        let install = Install::find(Some("22")).unwrap();
        let program = "func.func @f() {\n%0 = arith.constant 0 : i8\nreturn\n}";
        let case = Case::new(ir::Step::new("cse"), program);
        let mut recorder = Recorder::new(&install).unwrap();
        let [first, again] = [(); 2].map(|()| {
            recorder.worker = Worker::with_coverage(&install).unwrap();
            recorder.run(&case, Request::default()).unwrap();
            recorder.first.take().unwrap().blocks.len()
        });
        // Some branches follow addresses, which differ from worker to worker.
        assert!(again < first / 20, "{first} blocks, then {again}");
    }
}
