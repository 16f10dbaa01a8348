//! Each form of input gives the cases that its writer meant.

use ir::Case;
use mlir_fuzz_minimizer::input::{Input, lit};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::{CATALOG, SUBJECT, case, read};

const PROGRAM: &str =
    "func.func @f(%a: tensor<2xf32>) -> tensor<2xf32> {\n  return %a : tensor<2xf32>\n}\n";

fn cases(name: &str, text: impl AsRef<[u8]>) -> Vec<Case> {
    read(name, text, &[]).unwrap().0
}

fn pipelines(text: &str) -> Vec<String> {
    cases("in.txt", text).iter().map(|case| case.pipeline.to_string()).collect()
}

#[test]
fn chunks_know_their_first_lines() {
    let chunks = lit::chunks("a\n// -----\r\n\nb\n// ------ c\n  // -----\nd");
    let chunks: Vec<_> = chunks.map(|chunk| (chunk.first_line, chunk.text)).collect();
    assert_eq!(chunks, [(1, "a\n"), (3, "\nb\n// ------ c\n"), (7, "d")]);
}

#[test]
fn run_flags_are_those_of_the_first_opt_program() {
    let test = "// DEFINE: %{passes} = -cse\n\
                // RUN: not mlir-opt < %s %{passes} \\\n\
                // RUN:   -pass-pipeline 'a{b=|}' 2>&1 | mlir-opt -later | FileCheck %s -x\n\
                // RUN: mlir-translate %s -y\n\
                // RUN: cat %s | /bin/iree-opt --z=1 && echo -n\n";
    assert_eq!(lit::run_flags(test), [vec!["-cse", "--pass-pipeline=a{b=|}"], vec!["--z=1"]]);
}

#[test]
fn a_case_is_read_as_itself_however_it_was_saved() {
    let expected = case("cse,func.func(affine-loop-tile{tile-size=2})", PROGRAM);
    let text = expected.to_string();
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let forms: [Vec<u8>; 10] = [
        text.clone().into(),
        text.replace('\n', "\r\n").into(),
        text.replace('\n', "\r").into(),
        format!("\u{feff}{text}").into(),
        text.replace(' ', "\u{a0}").into(),
        text.replacen('\'', "‘", 1).replacen('\'', "’", 1).into(),
        format!("```mlir\n{text}```").into(),
        format!("\n\n{}", text.trim_end()).into(),
        text.replace("return", "\x1b[1;31mreturn\x1b[0m").into(),
        utf16,
    ];
    for form in forms {
        assert_eq!(
            cases("a.mlir", &form),
            std::slice::from_ref(&expected),
            "{}",
            form.escape_ascii()
        );
    }
}

#[test]
fn strings_of_an_undamaged_program_stay_as_they_are() {
    let note = "module attributes {a.note = \"x\u{a0}– <br> mlir-opt -inline\"} {\n}\n";
    let expected = case("cse", note);
    assert_eq!(cases("a.mlir", expected.to_string()), [expected]);
}

#[test]
fn a_lit_test_gives_each_chunk_under_each_distinct_command() {
    let test = "// RUN: mlir-opt %s -split-input-file -cse -verify-diagnostics | FileCheck %s\n\
                // RUN: mlir-opt %s --cse --split-input-file --mlir-print-op-generic\n\
                // RUN: mlir-opt %s -allow-unregistered-dialect -inline | mlir-opt -lower-affine\n\
                module @a {}\n// -----\n// nothing\n// -----\nmodule @b {}\n";
    let whole = "module @a {}\n// -----\n// nothing\n// -----\nmodule @b {}\n";
    let piped = Case { allow_unregistered: true, ..case("inline,lower-affine", whole) };
    let expected = [case("cse", "module @a {}\n"), case("cse", "module @b {}\n"), piped];
    assert_eq!(cases("a.mlir", test), expected);
}

#[test]
fn the_users_passes_replace_the_files_and_nest() {
    let test = format!("// RUN: mlir-opt %s -no-such-pass -allow-unregistered-dialect\n{PROGRAM}");
    let (found, search) =
        read("a.mlir", &test, &["-affine-loop-tile=tile-size=2", "--cse"]).unwrap();
    let expected = case("func.func(affine-loop-tile{tile-size=2}),cse", PROGRAM);
    assert_eq!(found, [Case { allow_unregistered: true, ..expected }]);
    assert_eq!(search.problems, [""; 0]);
    let error = read("a.mlir", &test, &["--cse", "inline"]).unwrap_err();
    assert_eq!(error.to_string(), "`inline` after `--` is not a flag; a pass is written --inline");
}

/// What the real `mlir-opt` writes into the file that `flag` names.
fn written_by_mlir(flags: &[&str], flag: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("in.mlir"), PROGRAM).unwrap();
    let mut command = SUBJECT.command();
    command.current_dir(&folder).arg("in.mlir").args(flags).arg(format!("{flag}=out"));
    assert!(command.output().unwrap().status.success());
    std::fs::read(folder.path().join("out")).unwrap()
}

#[test]
fn a_crash_reproducer_gives_its_pipeline_and_keeps_none() {
    let file = written_by_mlir(&["--cse", "--canonicalize"], "--mlir-generate-reproducer");
    let [found] = &cases("a.mlir", file)[..] else { panic!("one case") };
    let passes: Vec<_> = found.pipeline.steps.iter().map(|step| &step.pass).collect();
    assert_eq!(passes, ["cse", "canonicalize"]);
    assert!(found.program.contains("func.func @f") && !found.program.contains("{-#"));
}

#[test]
fn bytecode_is_read() {
    let (found, _) =
        read("a.mlirbc", written_by_mlir(&["--emit-bytecode"], "-o"), &["-cse"]).unwrap();
    assert!(found[0].program.contains("sym_name = \"f\""));
    let error = read("a.mlirbc", b"ML\xefR\x01", &[]).unwrap_err();
    assert!(format!("{error:#}").contains("cannot read this bytecode"));
}

#[test]
fn each_kind_of_report_gives_its_program_and_command() {
    let escaped = PROGRAM.replace('<', "&lt;").replace('>', "&gt;");
    let quoted: String = PROGRAM.lines().map(|line| format!("> {line}\n")).collect();
    let reports = [
        format!("It's `mlir-opt -cse a.mlir` that can't.\n\n```mlir\n{PROGRAM}```\nSee e.g. @me."),
        format!("Open\nrun: ./bin/mlir-opt --cse a.mlir\na.mlir:\n{PROGRAM}trace:\n#0 0x1 f()"),
        format!("{PROGRAM}\n$ mlir-opt-19 a.mlir \\\n    -cse\nSegmentation fault"),
        format!("```mlir-opt -cse a.mlir```\n```{}```\n", PROGRAM.trim_end()),
        format!("<table></table><pre>\n```\nmlir-opt\u{a0}a.mlir\u{a0}-cse\n```\n{PROGRAM}</pre>"),
        format!("<p>Run <code>mlir-opt -cse</code></p><pre><code>{escaped}</code></pre>"),
        format!("<html>mlir-opt -cse<br>{}</html>", escaped.replace('\n', "<br>")),
        format!("You wrote:\n> Try 'mlir-opt –cse' on\n{quoted}\nThanks"),
        format!(
            "From: a@example.org\nContent-Type: text/plain; charset=utf-8\n\
             Content-Transfer-Encoding: quoted-printable\n\nmlir-opt=C2=A0-c=\nse\n{PROGRAM}"
        ),
    ];
    let tokens = |program: &str| program.split_whitespace().collect::<Vec<_>>().join(" ");
    for report in reports {
        let [found] = &cases("report.txt", &report)[..] else { panic!("one case in {report}") };
        assert_eq!(found.pipeline.to_string(), "builtin.module(cse)", "{report}");
        assert_eq!(tokens(&found.program), tokens(PROGRAM), "{report}");
    }
}

#[test]
fn commands_keep_options_that_lost_their_quotes_or_span_lines() {
    let expected = ["builtin.module(canonicalize{top-down=0 max-iterations=2})"];
    for command in [
        "0.\tProgram arguments: /b/mlir-opt -canonicalize=top-down=0 max-iterations=2 a.mlir",
        "mlir-opt a.mlir --pass-pipeline=builtin.module(canonicalize{top-down=0 max-iterations=2})",
        "mlir-opt -p \"builtin.module(\n  canonicalize{top-down=0\n max-iterations=2})\" a.mlir",
    ] {
        assert_eq!(pipelines(&format!("{command}\n{PROGRAM}")), expected, "{command}");
    }
}

#[test]
fn errors_name_the_line_of_the_users_file() {
    let problems = |name: &str, text: &str| {
        let input = Input::from_text(name, text).unwrap();
        input.search(&[], &CATALOG, &mut SUBJECT.runner().unwrap()).unwrap().problems
    };
    let bad = "func.func @f() {\n  %0 = arith.addi %x, %x : i32\n  return\n}\n";
    let test = format!("// RUN: mlir-opt %s -cse -split-input-file\n{PROGRAM}// -----\n\n{bad}");
    let report = format!("Title\n\n`mlir-opt -cse`\n`mlir-opt -canonicalise`\n```\n{bad}```\n");
    let undeclared = "the program does not parse or verify: use of undeclared SSA value name";
    assert_eq!(problems("a.mlir", &test), [format!("a.mlir:8:19: {undeclared}")]);
    let unknown = "a.md:4: there is no pass `canonicalise`; did you mean `canonicalize`?";
    assert_eq!(problems("a.md", &report), [unknown.into(), format!("a.md:7:19: {undeclared}")]);
    assert!(
        problems("a.mlir", "modle {\nfunc.func private @f()\n}")[0].starts_with("a.mlir:1:1: ")
    );
}

#[test]
fn a_file_without_a_program_is_refused() {
    let error = |text: &str| read("a.txt", text, &[]).unwrap_err().to_string();
    assert_eq!(error(" \n"), "a.txt is empty");
    assert_eq!(error("It crashes.\nmlir-opt -cse\n"), "found no MLIR program in a.txt");
}

#[test]
fn upstreams_tests_are_taken_as_they_are() {
    let Some(shared) = std::env::var_os("MLIR_FUZZ_SHARED") else { return };
    let mut paths = vec![std::path::Path::new(&shared).join("corpus")];
    let mut misread = Vec::new();
    while let Some(path) = paths.pop() {
        if path.is_dir() {
            paths.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|extension| extension == "mlir") {
            let text = String::from_utf8_lossy(&std::fs::read(&path).unwrap()).into_owned();
            let code = |text: &str| -> String {
                text.lines().map(str::trim).filter(|line| !line.starts_with("//")).collect()
            };
            let cases = read("a.mlir", &text, &["-cse"]).map(|read| read.0).unwrap_or_default();
            let found: String = cases.iter().map(|case| code(&case.program)).collect();
            if found != code(&text) && !text.contains("mlir_reproducer") {
                misread.push(path);
            }
        }
    }
    assert_eq!(misread, [""; 0].map(std::path::PathBuf::from));
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn no_mixture_of_fragments_panics_or_lets_a_run_line_through(
        fragments in prop::collection::vec(prop::sample::select(&[
            "\n", "\n", " ", "```", "`", "'", "\"", "\\", "{", "}", "|", "é", "\u{a0}", "—", "> ",
            "// RUN: ", "// DEFINE: %{a} = %{a}%{a}", "%{a}", "mlir-opt ", "-cse", "-p", "module {",
            "// -----", "<pre>", "<br>", "&gt;", "{-#", "mlir_reproducer: {", "pipeline: \"",
        ][..]), 0..40)
    ) {
        for found in read("a.txt", fragments.concat(), &[]).map(|read| read.0).unwrap_or_default() {
            prop_assert!(!found.program.lines().any(|line| line.starts_with("// RUN:")));
        }
    }
}
