//! Judges a case by what a tool does with it.
//!
//! A case that passes, is invalid, or crashes in its only step costs one process. Otherwise more
//! runs find the step at fault, and tell a pass that declines from one whose output is invalid.

use std::mem::discriminant;

use anyhow::Result;
use ir::{Case, Pipeline};

use super::launch::{Launch, Launcher};
use super::process::End;
use super::{Tool, crash, diagnostics};
use crate::{Effort, Failure, Kind, Outcome, Request, Runner, Syntax};

pub(super) const GENERIC: &str = "--mlir-print-op-generic";
pub(super) const ALLOW_UNREGISTERED: &str = "--allow-unregistered-dialect";

/// Runs each case in a process of a [`Tool`].
pub struct ToolRunner {
    launcher: Launcher,
    /// Makes the tool say when it has accepted the input and the pipeline.
    progress_flag: Option<&'static str>,
}

/// The runs of one case.
struct Trial<'a> {
    launcher: &'a Launcher,
    case: &'a Case,
    effort: Effort,
}

impl ToolRunner {
    pub(super) fn new(tool: &Tool) -> Result<Self> {
        let launcher = Launcher::new(tool)?;
        Ok(ToolRunner { progress_flag: launcher.optional_flag("--dump-pass-pipeline"), launcher })
    }
}

impl Runner for ToolRunner {
    fn run(&mut self, case: &Case, request: Request) -> Result<Outcome> {
        let trial = Trial { launcher: &self.launcher, case, effort: request.effort };
        let launch_with = |flags| trial.launch(case.pipeline.steps.len(), flags, request.print);
        let (mut launch, mut output) = launch_with(self.progress_flag.as_slice())?;
        let mut reached_passes = self.progress_flag.map(|_| diagnostics::has_dump(&launch.stderr));
        // Dumping an enum option whose default has no name can crash, which is not the case's doing.
        if reached_passes == Some(true)
            && !launch.succeeded()
            && diagnostics::dumped_pipeline(&launch.stderr).is_none()
        {
            (launch, output) = launch_with(&[])?;
            reached_passes = None;
        }
        match launch.succeeded() {
            true => Ok(Outcome::Passed { changed: Vec::new(), output }),
            false => trial.explain(&launch, reached_passes, request.print),
        }
    }
}

impl Trial<'_> {
    /// Runs the first `steps` steps.
    fn launch(
        &self,
        steps: usize,
        extra_flags: &[&str],
        print: Option<Syntax>,
    ) -> Result<(Launch, Option<String>)> {
        let launcher = self.launcher;
        let prefix = Pipeline { steps: self.case.pipeline.steps[..steps].to_vec() };
        let pipeline = launcher.tool.pipeline_flag(&prefix);
        let mut flags = extra_flags.to_vec();
        flags.extend((steps > 0).then_some(&*pipeline));
        flags.extend(self.case.allow_unregistered.then_some(ALLOW_UNREGISTERED));
        flags.extend((print == Some(Syntax::Generic)).then_some(GENERIC));
        let input = self.case.program.as_bytes();
        match print {
            Some(_) => launcher.run_and_print(input, &flags, self.effort),
            None => Ok((launcher.run(input, &flags, self.effort)?, None)),
        }
    }

    /// `reached_passes` is `None` if the tool did not say.
    fn explain(
        &self,
        launch: &Launch,
        reached_passes: Option<bool>,
        print: Option<Syntax>,
    ) -> Result<Outcome> {
        if let Some(objection) = diagnostics::pipeline_error(&launch.stderr) {
            return Ok(Outcome::InvalidPipeline(objection));
        }
        let failure = crash::failure_of(launch);
        if self.is_input_at_fault(reached_passes, failure.as_ref())? {
            return Ok(match failure {
                Some(failure) => Outcome::Failed(Box::new(failure)),
                None => Outcome::InvalidProgram(diagnostics::located_errors(&launch.stderr)),
            });
        }
        let step = self.step_at_fault(launch, print)?;
        let failure = match failure {
            None => self.invalid_output(launch, step)?,
            failure => failure,
        };
        let pass = self.case.pipeline.steps[step].pass.clone();
        Ok(match failure {
            Some(failure) => {
                Outcome::Failed(Box::new(Failure { step: Some(step), pass, ..failure }))
            }
            None => Outcome::Declined { step, diagnostics: diagnostics::said(&launch.stderr) },
        })
    }

    fn is_input_at_fault(
        &self,
        reached_passes: Option<bool>,
        failure: Option<&Failure>,
    ) -> Result<bool> {
        if self.case.pipeline.steps.is_empty() {
            return Ok(true);
        }
        if let Some(reached_passes) = reached_passes {
            // An input that breaks the printer does so after the passes, and is not their fault.
            let in_a_pass = |failure: &Failure| {
                let mut functions = failure.stack.iter().filter_map(|it| it.function.as_deref());
                functions.any(|function| function.contains("PassManager::run"))
            };
            if failure.is_none_or(|failure| reached_passes && in_a_pass(failure)) {
                return Ok(!reached_passes);
            }
        }
        Ok(!self.launch(0, &[], None)?.0.succeeded())
    }

    /// The last step of the shortest prefix that ends as the whole pipeline did.
    fn step_at_fault(&self, whole: &Launch, print: Option<Syntax>) -> Result<usize> {
        let (mut first, mut last) = (0, self.case.pipeline.steps.len() - 1);
        while first < last {
            let middle = (first + last) / 2;
            let (launch, _) = self.launch(middle + 1, &[], print)?;
            match !launch.succeeded() && discriminant(&launch.end) == discriminant(&whole.end) {
                true => last = middle,
                false => first = middle + 1,
            }
        }
        Ok(last)
    }

    /// The failure, if it was the verifier and not the pass that stopped the run at `step`.
    fn invalid_output(&self, verified: &Launch, step: usize) -> Result<Option<Failure>> {
        let (unverified, _) = self.launch(step + 1, &["--verify-each=false", GENERIC], None)?;
        // Invalid IR may well crash the printer.
        if !matches!(unverified.end, End::Exited(0) | End::Signalled(_)) {
            return Ok(None);
        }
        let from_passes = diagnostics::errors(&unverified.stderr).count();
        let from_verifier = diagnostics::errors(&verified.stderr).nth(from_passes);
        Ok(from_verifier.map(|(_, message)| Failure {
            details: diagnostics::said(&verified.stderr),
            ..Failure::new(Kind::InvalidOutput, message)
        }))
    }
}
