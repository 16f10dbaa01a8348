use std::fs;

use ir::{Case, Pipeline};
use mlir_fuzz_passes::tool::Tool;
use mlir_fuzz_passes::{Kind, Outcome, Request, Runner, Syntax};

use crate::{failure, run, script, tools};

const SUM: &str =
    "func.func @f(%a: i32) -> i32 {\n  %0 = arith.addi %a, %a : i32\n  return %0 : i32\n}";

#[test]
fn converts_between_syntaxes_and_from_bytecode() {
    for tool in tools() {
        let mut runner = tool.runner().unwrap();
        let mut convert = |program: &str, syntax| {
            let request = Request { print: Some(syntax), ..Request::default() };
            match runner.run(&Case::new(Pipeline::default(), program), request).unwrap() {
                Outcome::Passed { output: Some(output), .. } => output,
                other => panic!("{other:?}"),
            }
        };
        let generic = convert(SUM, Syntax::Generic);
        assert!(generic.contains("\"arith.addi\"(%arg0, %arg0)"));
        assert!(convert(&generic, Syntax::Custom).contains("arith.addi %arg0, %arg0 : i32"));

        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, SUM).unwrap();
        let bytecode =
            tool.command().arg(file.path()).arg("--emit-bytecode").output().unwrap().stdout;
        assert_eq!(tool.disassemble(&bytecode).unwrap(), generic);
        let error = tool.disassemble(&bytecode[..bytecode.len() / 2]).unwrap_err();
        assert!(error.to_string().contains("cannot read this bytecode"));
    }
}

#[test]
fn tells_a_bad_program_from_a_bad_pipeline() {
    for tool in tools() {
        let undeclared = Outcome::InvalidProgram("2:23: use of undeclared SSA value name".into());
        assert_eq!(run(&tool, "cse", &SUM.replace(", %a", ", %b")), undeclared);
        // The tool echoes these lines, and they must not be taken for its own words.
        for line in
            ["LLVM ERROR: out of memory", "failed to add `cse`", "Pass Manager with 1 passes:"]
        {
            let outcome = run(&tool, "cse", line);
            assert!(matches!(outcome, Outcome::InvalidProgram(_)), "{outcome:?}");
        }
        for (pipeline, objection) in [
            ("no-such-pass", "does not refer to a registered pass"),
            ("cse{x=1}", "no such option x"),
            ("canonicalize{max-iterations=many}", "'many' value invalid"),
            ("affine-loop-tile", "restricted to 'func.func'"),
            ("tosa-to-linalg", "unable to schedule"),
            ("func.func(arith.addi(cse))", "trying to schedule a pass on an"),
        ] {
            let outcome = run(&tool, pipeline, SUM);
            let objects =
                matches!(&outcome, Outcome::InvalidPipeline(text) if text.contains(objection));
            assert!(objects, "{}: {pipeline}: {outcome:?}", tool.version);
        }
    }
}

#[test]
fn a_pass_that_declines_is_no_failure() {
    for tool in tools() {
        let outcome = run(&tool, "cse,cse,test-pass-failure,cse", SUM);
        assert_eq!(outcome, Outcome::Declined { step: 2, diagnostics: String::new() });
    }
}

#[test]
fn invalid_output_is_laid_at_its_step() {
    for tool in tools() {
        let pipeline = "cse,func.func(test-pass-create-invalid-ir{emit-invalid-ir=true}),cse";
        let found = failure(run(&tool, pipeline, SUM));
        assert_eq!((found.kind, found.step), (Kind::InvalidOutput, Some(1)));
        assert_eq!(found.message, "'test.any_attr_of_i32_str' op requires attribute 'attr'");
    }
}

#[test]
fn a_crash_has_the_same_frames_in_every_run() {
    for tool in tools() {
        let crash = || failure(run(&tool, "cse,test-pass-crash,cse,cse", SUM));
        let (first, second) = (crash(), crash());
        assert_eq!(
            (first.kind, first.step, &*first.pass),
            (Kind::Crash, Some(1), "test-pass-crash")
        );
        assert_eq!(first.message, "SIGABRT");
        assert!(first.stack.iter().any(|frame| frame.object == "mlir-opt" && frame.offset > 0xfff));
        assert!(first.stack.iter().all(|frame| frame.function_start.is_some()));
        assert!(first.stack.iter().any(|frame| frame.function.as_deref() == Some("abort")));
        assert_eq!(first.stack, second.stack);
    }
}

#[test]
fn a_crash_is_seen_through_a_wrapper() {
    let folder = tempfile::tempdir().unwrap();
    let real = &tools()[0];
    let body = format!("'{}' \"$@\"\nexit $?", real.path.display());
    let wrapper = Tool::find(&script(folder.path().join("wrapped-opt"), &body)).unwrap();
    let crash = |tool| failure(run(tool, "test-pass-crash", SUM));
    assert_eq!(crash(&wrapper).stack, crash(real).stack);
}

#[test]
fn a_crash_in_the_parser_has_no_step() {
    let depth = 200_000;
    let program =
        format!("module attributes {{a.b = {}{}}} {{}}", "[".repeat(depth), "]".repeat(depth));
    let found = failure(run(&tools()[0], "cse", &program));
    assert_eq!(
        (found.kind, found.step, &*found.message),
        (Kind::Crash, None, "SIGSEGV (stack overflow)")
    );
}
