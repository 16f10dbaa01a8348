//! Runs one case: parse it, then each pass in turn with the oracles after it.

use std::mem::ManuallyDrop;
use std::rc::Rc;
use std::time::Instant;

use anyhow::Result;
use ir::Step;
use ir::check::{Rule, View, Violation};
use rustc_hash::FxHashMap;

use super::super::protocol::{self, Activity, Answer, Job, StepActivity, Verdict};
use super::capi::{Api, Handle};
use super::context::{Context, Module, Passes, Registry};
use super::live::Live;
use super::rewrites::Rewrites;
use super::snapshot::{self, Entry};
use super::{quarantine, signals, traps};
use crate::Effort;

/// A context keeps every type and attribute that it has seen, so a child retires at this size.
const MAX_RESIDENT_KIB: i64 = 256 << 10;
/// Asking the kernel for that size is not free.
const CASES_BETWEEN_WEIGHINGS: u64 = 64;
/// This pass gathers the patterns of every loaded dialect when it is set up, which takes far
/// longer than a run. Other passes are made anew for each case, as some keep state.
const KEPT_PASS: &str = "canonicalize";
const MAX_KEPT: usize = 16;

pub struct Session {
    registry: Registry,
    warm: Rc<Context>,
    kept: FxHashMap<String, Rc<Passes>>,
    /// A program that will come again, and what it is in the warm context.
    parsed: Option<(Vec<u8>, Module)>,
    rewrites: Option<Rewrites>,
    before: Vec<Entry>,
    after: Vec<Entry>,
    cases: u64,
    memory_cap: u64,
}

impl Session {
    pub fn warm(coverage: bool) -> Result<Self> {
        let registry = Registry::new(Api::load()?);
        quarantine::connect()?;
        let warm = Context::new(&registry);
        warm.load_all_dialects();
        let mut session = Session {
            registry,
            warm: warm.clone(),
            kept: FxHashMap::default(),
            parsed: None,
            rewrites: coverage.then(Rewrites::new).transpose()?,
            before: Vec::new(),
            after: Vec::new(),
            cases: 0,
            memory_cap: 0,
        };
        if let Ok(passes) = session.passes(&warm, &Step::new(KEPT_PASS))
            && let Some(mut empty) = warm.parse(b"\0", false)
        {
            passes.run(&mut empty);
        }
        Ok(session)
    }

    /// The program ends with a NUL.
    pub fn run(&mut self, job: &Job, program: &[u8]) -> Answer {
        self.reset_limits(job, program.len());
        let context = match job.effort {
            Effort::Quick => self.warm.clone(),
            Effort::FreshContext | Effort::Confirm => Context::new(&self.registry),
        };
        let mut activity = Activity::default();
        let mut verdict = self.judge(&context, job, program, &mut activity);
        if let Some(freed) = quarantine::release()
            && !matches!(verdict, Verdict::Dangling { .. })
        {
            let pass_failed = matches!(verdict, Verdict::Declined { .. });
            verdict = Verdict::WroteFreed { pass_failed, freed };
        }
        context.take_errors();
        drop(context);
        signals::cap_time(Default::default());
        self.cases += 1;
        // A late write may also have hit memory that was not held.
        let retiring = job.effort == Effort::Confirm
            || matches!(verdict, Verdict::WroteFreed { .. })
            || self.is_heavy(program.len());
        Answer { verdict, step: signals::step(), activity, retiring }
    }

    fn reset_limits(&mut self, job: &Job, size: usize) {
        signals::set_step(None);
        signals::cap_time(protocol::time_cap(job.effort, size));
        let memory_cap = protocol::memory_cap(size).next_multiple_of(1 << 24);
        if std::mem::replace(&mut self.memory_cap, memory_cap) != memory_cap {
            signals::cap_memory(memory_cap);
        }
        // SAFETY: takes no pointers. The owner reads the log from its start.
        unsafe { libc::lseek(libc::STDERR_FILENO, 0, libc::SEEK_SET) };
    }

    fn is_heavy(&self, program_size: usize) -> bool {
        if !self.cases.is_multiple_of(CASES_BETWEEN_WEIGHINGS) && program_size < 1 << 16 {
            return false;
        }
        // SAFETY: all zeros is a valid `rusage`, and the pointer is to a local.
        unsafe {
            let mut usage: libc::rusage = std::mem::zeroed();
            libc::getrusage(libc::RUSAGE_SELF, &mut usage);
            usage.ru_maxrss > MAX_RESIDENT_KIB
        }
    }

    fn passes(&mut self, context: &Rc<Context>, step: &Step) -> Result<Rc<Passes>, String> {
        let text = step.to_string();
        let keep = step.pass == KEPT_PASS && Rc::ptr_eq(context, &self.warm);
        if let Some(passes) = self.kept.get(&text).filter(|_| keep) {
            return Ok(passes.clone());
        }
        let passes = Rc::new(context.passes(&text)?);
        if keep && self.kept.len() < MAX_KEPT {
            self.kept.insert(text, passes.clone());
        }
        Ok(passes)
    }

    fn module(&mut self, context: &Rc<Context>, job: &Job, program: &[u8]) -> Option<Module> {
        if job.effort != Effort::Quick || job.allow_unregistered {
            return context.parse(program, job.allow_unregistered);
        }
        let module = match self.parsed.take_if(|(text, _)| text == program) {
            Some((_, module)) => {
                context.allow_unregistered(false);
                module
            }
            None => context.parse(program, false)?,
        };
        if job.is_followed {
            self.parsed = Some((program.into(), module.clone()));
        }
        Some(module)
    }

    fn judge(
        &mut self,
        context: &Rc<Context>,
        job: &Job,
        program: &[u8],
        activity: &mut Activity,
    ) -> Verdict {
        let Some(module) = self.module(context, job, program) else {
            return Verdict::InvalidProgram(context.take_errors());
        };
        let mut module = ManuallyDrop::new(module);
        if !job.steps.is_empty() {
            snapshot::take(&module, &mut self.before);
        }
        let mut steps = job.steps.iter().enumerate();
        let objection = steps.find_map(|(index, step)| {
            signals::set_step(Some(index));
            if index > 0 {
                signals::cap_time(protocol::time_cap(job.effort, program.len()));
            }
            let (start, blocks, rewrites) =
                (Instant::now(), traps::hit_count(), activity.rewrites.len());
            let result = self.run_step(context, &mut module, job, (index, step), activity);
            activity.steps.push(StepActivity {
                changed: matches!(result, Ok(true)),
                time: start.elapsed(),
                blocks: traps::hit_count() - blocks,
                rewrites: activity.rewrites.len() - rewrites,
            });
            result.err()
        });
        let verdict = objection.map_or_else(
            || Verdict::Passed { output: job.print.map(|syntax| module.print(syntax)) },
            |objection| *objection,
        );
        // Destroying a dangling use would write to freed memory, and say nothing new.
        if !matches!(verdict, Verdict::Dangling { .. }) {
            drop(ManuallyDrop::into_inner(module));
        }
        verdict
    }

    /// Whether the step changed the IR, or why the case ends here.
    fn run_step(
        &mut self,
        context: &Rc<Context>,
        module: &mut Module,
        job: &Job,
        (index, step): (usize, &Step),
        activity: &mut Activity,
    ) -> Result<bool, Box<Verdict>> {
        let passes = self.passes(context, step).map_err(Verdict::InvalidPipeline)?;
        let succeeded = quarantine::holding(index, job.trace, || passes.run(module));
        let diagnostics = context.take_errors();
        snapshot::take(module, &mut self.after);
        let changed = self.before != self.after;
        let live = Live::of(module);
        let violations = if changed { ir::check::check(&live, module.root) } else { Vec::new() };
        if let Some(verdict) = dangling(&live, &violations, !succeeded) {
            return Err(verdict.into());
        }
        if !succeeded {
            return Err(Box::new(match diagnostics.contains("trying to schedule") {
                true => Verdict::InvalidPipeline(diagnostics),
                false => Verdict::Declined { diagnostics },
            }));
        }
        // For the other rules the verifier has the last word, as it has for MLIR's users.
        if changed && !module.verify() {
            let violation = violations.first().map(ToString::to_string);
            let diagnostics = context.take_errors();
            return Err(Verdict::InvalidOutput { diagnostics, violation }.into());
        }
        if let Some(rewrites) = self.rewrites.as_mut().filter(|_| changed)
            && job.effort == Effort::Quick
        {
            rewrites.record(&live, (index, &step.pass), (&self.before, &self.after), activity);
        }
        std::mem::swap(&mut self.before, &mut self.after);
        Ok(changed)
    }
}

/// A failed pass may leave invalid IR, so there only a use of freed memory counts.
fn dangling(live: &Live, violations: &[Violation<Handle>], pass_failed: bool) -> Option<Verdict> {
    violations.iter().find_map(|violation| {
        let target = match violation.rule {
            Rule::LiveOperand => live.operands(violation.op).nth(violation.index),
            Rule::LiveSuccessor => live.successors(violation.op).nth(violation.index),
            Rule::UseList => None,
            Rule::SuccessorInRegion | Rule::Dominance | Rule::Isolation => return None,
        };
        // A null operand refers to nothing; the verifier rejects it in good order.
        if target == Some(0) {
            return None;
        }
        let freed = target.and_then(|target| {
            quarantine::source_of_poison(target as u64).or_else(|| quarantine::free_of(target))
        });
        (freed.is_some() || !pass_failed).then(|| Verdict::Dangling {
            violation: violation.to_string(),
            holder: violation.name.clone(),
            pass_failed,
            freed,
        })
    })
}
