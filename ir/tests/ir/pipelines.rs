use mlir_fuzz_ir::{Case, CaseError, Pipeline, Step};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::seeded;

fn tidy(source: &str) -> Result<String, String> {
    source.parse::<Pipeline>().map(|it| it.to_string()).map_err(|error| error.to_string())
}

#[test]
fn nesting_is_flattened_into_steps() {
    for (source, expected) in [
        ("", "builtin.module()"),
        ("cse", "builtin.module(cse)"),
        ("any(cse)", "builtin.module(cse)"),
        ("builtin.module(builtin.module(cse))", "builtin.module(builtin.module(cse))"),
        (
            "builtin.module(\n f.f(a, b{x=1,2  y}),\n c{p={g(h{i=\"})\"})}} )",
            "builtin.module(f.f(a),f.f(b{x=1,2 y}),c{p={g(h{i=\"})\"})}})",
        ),
    ] {
        assert_eq!(tidy(source).unwrap(), expected);
    }
}

#[test]
fn bad_pipelines_say_what_is_wrong() {
    for (source, cause) in [
        ("f(a", "a `(` is never closed"),
        ("a)", "a `)` has no `(`"),
        ("a{x=1", "never closed"),
        ("a{x}b", "text follows the options"),
        ("a; b", "`a; b` is not the name of a pass or op"),
        (&"f(".repeat(100), "nested more than 64 levels"),
    ] {
        assert!(tidy(source).unwrap_err().contains(cause), "{source}");
    }
}

#[test]
fn a_case_is_a_program_under_its_run_line() {
    let text = "// RUN: mlir-opt %s --pass-pipeline='builtin.module(cse{a=1})'\nmodule {}\n";
    let case = Case::new(Step::new("cse").with_option("a", 1), "module {}\n");
    assert_eq!(case.to_string(), text);
    assert_eq!(text.replacen('\n', "\r\n", 1).parse(), Ok(case));
    for text in
        ["", "module {}", "// RUN: mlir-opt %s --cse", "// RUN: mlir-opt %s --pass-pipeline='"]
    {
        assert_eq!(text.parse::<Case>(), Err(CaseError::NoRunLine));
    }
}

const PIECES: [&str; 22] = [
    "a",
    "a",
    "b.c(",
    "any(",
    "builtin.module(",
    ")",
    ",",
    ",",
    "a{",
    "{",
    "}",
    "}",
    "=",
    " ",
    "'",
    "\"",
    "\n",
    "\\",
    "$(x)",
    "#",
    "é",
    "\u{2028}",
];

proptest! {
    #![proptest_config(seeded(20_000))]

    #[test]
    fn whatever_parses_survives_being_stored(
        pieces in vec(select(&PIECES[..]), 0..8),
        as_options: bool,
        allow_unregistered: bool,
    ) {
        let source = if as_options { format!("a{{{}}}", pieces.concat()) } else { pieces.concat() };
        if let Ok(pipeline) = source.parse::<Pipeline>() {
            let case = Case { pipeline, allow_unregistered, program: "module {}\n".into() };
            prop_assert_eq!(case.to_string().parse(), Ok(case));
        }
    }
}
