//! Runners whose "failure" is a predicate, and ways to look at a result.

use anyhow::Result;
use ir::{Bump, Case, Pipeline, Step};
use mlir_fuzz_minimizer::reduce::{Control, Failing, reduce};
use passes::{Failure, Kind, Outcome, Request, Runner, Subject, Syntax};

pub struct Scripted<F>(pub F);

impl<F: FnMut(&Case, Request) -> Outcome + Send> Runner for Scripted<F> {
    fn run(&mut self, case: &Case, request: Request) -> Result<Outcome> {
        Ok(self.0(case, request))
    }
}

/// A runner that cannot print, and fails where `fails` says so.
pub fn runner(mut fails: impl FnMut(&Case, Request) -> bool + Send + 'static) -> Box<dyn Runner> {
    Box::new(Scripted(move |case: &Case, request: Request| {
        match request.print.is_none() && fails(case, request) {
            true => Outcome::Failed(Box::new(failure())),
            false => Outcome::Passed { changed: Vec::new(), output: None },
        }
    }))
}

fn failure() -> Failure {
    Failure::new(Kind::Crash, "the predicate holds")
}

/// A case that a predicate is known to hold for.
pub fn failing(case: Case) -> Failing {
    Failing { case, failure: failure() }
}

pub fn case(program: impl Into<String>) -> Case {
    Case::new(Step::new("cse"), program)
}

/// Reduces with one runner and no limits.
pub fn reduce_while(start: Case, mut fails: impl FnMut(&Case) -> bool + Send + 'static) -> Case {
    let runners = &mut [runner(move |case, _| fails(case))];
    reduce(&failing(start), runners, &Control::default()).unwrap().case
}

pub fn mlir(version: &str) -> Box<dyn Runner> {
    Subject::find(Some(version), None).unwrap().runner().unwrap()
}

/// The generic form of a program, if MLIR's verifier accepts it.
pub fn generic(mlir: &mut dyn Runner, program: &str) -> Option<String> {
    print(mlir, program, Syntax::Generic)
}

pub fn print(mlir: &mut dyn Runner, program: &str, syntax: Syntax) -> Option<String> {
    let request = Request { print: Some(syntax), ..Request::default() };
    match mlir.run(&Case::new(Pipeline::default(), program), request).unwrap() {
        Outcome::Passed { output, .. } => output,
        _ => None,
    }
}

/// The names of the ops of a program in the generic form.
pub fn op_names(program: &str) -> Vec<String> {
    let arena = Bump::new();
    let module = ir::parse(&arena, program).unwrap();
    module.live_ops().into_iter().map(|op| module[op].name.into()).collect()
}
