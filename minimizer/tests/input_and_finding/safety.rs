//! A file cannot make anything happen outside the IR.

use crate::{case, read};

const PROGRAM: &str = "module {}\n";

#[test]
fn passes_that_reach_outside_are_taken_from_the_user_alone() {
    for flag in [
        "--snapshot-op-locations=filename=x",
        "--pass-pipeline=builtin.module(func.func(view-op-graph))",
        "--transform-preload-library=transform-library-paths=x",
        "--gpu-module-to-binary",
        "--inline=default-pipeline=snapshot-op-locations{filename=x}",
        "--inline=op-pipelines=func.func(inline{default-pipeline=print-ir})",
        "--composite-fixed-point-pass=pipeline=cse,transform-interpreter",
    ] {
        let file = format!("// RUN: mlir-opt %s '{flag}'\n{PROGRAM}");
        let (cases, search) = read("a.mlir", &file, &[]).unwrap();
        assert_eq!(cases, [], "{flag}");
        let problem = &search.problems[0];
        assert!(problem.starts_with("a.mlir:1: ") && problem.ends_with("after `--`"), "{problem}");
        assert_eq!(read("a.mlir", &file, &[flag]).unwrap().0.len(), 1, "{flag}");
    }
}

#[test]
fn only_passes_are_left_of_a_command() {
    let file = format!(
        "// RUN: touch a; mlir-opt %s --load-pass-plugin=a.so -o b -cse --log-actions-to=c \
         --mlir-pass-pipeline-crash-reproducer=d $(touch e) > f && touch g\n{PROGRAM}"
    );
    let (cases, search) = read("a.mlir", file, &[]).unwrap();
    assert_eq!(cases, [case("cse", PROGRAM)]);
    let note = "a.mlir:1: left out --load-pass-plugin, which is not taken from a file";
    assert_eq!(search.left_out, [note]);
}

#[test]
fn an_embedded_pipeline_is_checked_and_never_stays() {
    let file = |key: &str| {
        let resource = format!("{key}: {{ pipeline: \"builtin.module(\\70rint-ir)\" }}");
        format!("{PROGRAM}{{-# external_resources: {{ a: {{}}, {resource}, b: {{}} }} #-}}")
    };
    let (cases, search) = read("a.mlir", file("mlir_reproducer"), &[]).unwrap();
    assert_eq!(cases, []);
    assert!(search.problems[0].starts_with("a.mlir:2: the pass `print-ir`"));
    let (cases, _) = read("a.mlir", file("mlir_reproducer"), &["-cse"]).unwrap();
    assert!(cases[0].program.ends_with("{ a: {}, b: {} } #-}\n"));
    let (cases, _) = read("a.mlir", file("mlir_reproducer // hidden\n"), &["-cse"]).unwrap();
    assert!(!cases[0].program.contains("mlir_reproducer"));
}
