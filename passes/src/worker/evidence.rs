//! Turns a worker's raw answer into an outcome with named frames.

use ir::Case;

use super::process::Process;
use super::protocol::{self, Answer, Freed, Stack, StepActivity, Stop, Verdict};
use crate::{Failure, Frame, Kind, Outcome, Request, symbols};

/// The freed memory that a verdict is about.
pub fn freed(verdict: &Verdict) -> Option<&Freed> {
    match verdict {
        Verdict::Dangling { freed, .. } | Verdict::Stopped { freed, .. } => freed.as_ref(),
        Verdict::WroteFreed { freed, .. } => Some(freed),
        _ => None,
    }
}

/// What an answer refers to.
pub struct Scene<'a> {
    pub case: &'a Case,
    pub request: Request,
    pub process: &'a Process,
}

impl Scene<'_> {
    pub fn outcome(&self, answer: Answer, steps: &[StepActivity]) -> Outcome {
        let freed = freed(&answer.verdict).filter(|freed| !self.is_stale(freed)).cloned();
        let step = answer.step.unwrap_or(0);
        let mut failure = match answer.verdict {
            Verdict::Passed { output } => {
                return Outcome::Passed {
                    changed: steps.iter().map(|step| step.changed).collect(),
                    output,
                };
            }
            Verdict::Declined { diagnostics } => return Outcome::Declined { step, diagnostics },
            Verdict::InvalidProgram(errors) => return Outcome::InvalidProgram(errors),
            Verdict::InvalidPipeline(errors) => return Outcome::InvalidPipeline(errors),
            Verdict::Stopped { stop: Stop::Exit, .. } => {
                return Outcome::Declined { step, diagnostics: self.process.log() };
            }
            Verdict::InvalidOutput { diagnostics, violation } => {
                let first = diagnostics.lines().next().unwrap_or("the verifier rejects the output");
                let message =
                    first.trim_start_matches(|c: char| c.is_ascii_digit() || ": ".contains(c));
                let mut failure = Failure::new(Kind::InvalidOutput, message);
                failure.details = itertools::join([diagnostics].into_iter().chain(violation), "\n");
                failure
            }
            Verdict::Dangling { violation, holder, pass_failed, .. } => Failure {
                holder: Some(holder),
                pass_failed,
                ..Failure::new(Kind::DanglingUse, violation)
            },
            Verdict::WroteFreed { pass_failed, .. } => {
                Failure { pass_failed, ..Failure::new(Kind::UseAfterFree, "write to freed memory") }
            }
            Verdict::Stopped { stop, stack, .. } => {
                Failure { stack: self.frames(&stack, true), ..self.stopped(stop, freed.is_some()) }
            }
        };
        failure.step = freed.as_ref().map(|freed| freed.step).or(answer.step);
        if let Some(step) = failure.step.and_then(|step| self.case.pipeline.steps.get(step)) {
            failure.pass.clone_from(&step.pass);
        }
        if let Some(stack) = freed.and_then(|freed| freed.stack) {
            let mut frames = self.frames(&stack, false);
            frames.retain(|frame| frame.function.as_deref() != Some("free"));
            failure.freed_by = frames;
        }
        Outcome::Failed(Box::new(failure))
    }

    /// The pass manager's own scraps are nothing that a pass could hold on to. A pass that meets
    /// one has followed a wild pointer.
    fn is_stale(&self, freed: &Freed) -> bool {
        let frames = freed.stack.map(|stack| self.frames(&stack, false)).unwrap_or_default();
        let is_manager =
            |frame: &Frame| frame.short_name().is_some_and(|it| it == "mlir::PassManager::run");
        frames.iter().any(is_manager) && !frames.iter().any(crate::signature::is_pass_entry)
    }

    fn stopped(&self, stop: Stop, on_poison: bool) -> Failure {
        let size = self.case.program.len();
        match stop {
            Stop::TimeCap => {
                let seconds = protocol::time_cap(self.request.effort, size).as_secs_f64();
                Failure::new(Kind::Hang, format!("still running after {seconds:.1} s of CPU time"))
            }
            Stop::Signal(libc::SIGABRT) | Stop::Exit => aborted(&self.process.log(), size),
            Stop::DoubleFree => Failure::new(Kind::UseAfterFree, "double free"),
            Stop::StackOverflow => Failure::new(Kind::Crash, "SIGSEGV (stack overflow)"),
            Stop::Signal(signal) if on_poison => {
                let message = format!("{} on a pointer read from freed memory", name_of(signal));
                Failure::new(Kind::UseAfterFree, message)
            }
            Stop::Signal(signal) => Failure::new(Kind::Crash, name_of(signal)),
        }
    }

    /// MLIR's part of a stack: without the worker's own frames at either end.
    fn frames(&self, stack: &Stack, starts_at_signal: bool) -> Vec<Frame> {
        // The loader lists the program first.
        let [program, libraries @ ..] = &self.process.loaded[..] else { return Vec::new() };
        let addresses = stack.as_flattened().iter().take_while(|&&address| address != 0);
        let ours = |&(_, address): &(usize, &u64)| program.code.contains(address);
        let theirs = addresses.enumerate().skip_while(ours).take_while(|frame| !ours(frame));
        let frames = theirs.filter_map(|(depth, address)| {
            let library = libraries.iter().find(|library| library.code.contains(address))?;
            let exact = starts_at_signal && depth == 0;
            Some(symbols::frame(&library.path, address - library.bias, exact))
        });
        frames.collect()
    }
}

/// An abort says why in the last thing that it prints.
fn aborted(log: &str, program_size: usize) -> Failure {
    let last = |mark: &str| log.lines().rev().take(4).find(|line| line.contains(mark));
    if last("std::bad_alloc").or(last("LLVM ERROR: out of memory")).is_some() {
        let mebibytes = protocol::memory_cap(program_size) >> 20;
        return Failure::new(Kind::OutOfMemory, format!("needs more than {mebibytes} MiB"));
    }
    if let Some(line) = last("Assertion `") {
        // The line starts with our program's name, and the path of the install's headers.
        let from = line.find("include/").or(line.find(": ").map(|colon| colon + 2));
        return Failure::new(Kind::Assertion, &line[from.unwrap_or(0)..]);
    }
    let reason = last("LLVM ERROR").or(last("UNREACHABLE")).or(last("what():"));
    Failure::new(Kind::Crash, reason.map_or("SIGABRT", str::trim))
}

fn name_of(signal: i32) -> &'static str {
    match signal {
        libc::SIGBUS => "SIGBUS",
        libc::SIGFPE => "SIGFPE",
        libc::SIGILL => "SIGILL",
        libc::SIGTRAP => "SIGTRAP",
        _ => "SIGSEGV",
    }
}
