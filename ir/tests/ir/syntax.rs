use mlir_fuzz_ir::types::{Dim, Shaped, Type};
use mlir_fuzz_ir::{Bump, Module, check, check_limits, parse, text};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::{random_module, seeded};

/// Every part of the grammar, as a person might lay it out.
const LOOSE: &str = r#"// A comment with a " quote.
#map = affine_map<(d0) -> (d0)> // and another
!fn = (i1)
  -> i1
%pair:2, %last = "d.many"() {z, a = 1 : i8} : () -> (i1, !fn, i8) loc(#here)
"d.holder"(%pair#1,%last) <"opaque"> ({
  "d.br"(%late)[^next] : (i8) -> ()
^next(%arg-1: i8 loc(unknown)):
  %late = "d.use"(%arg-1, %pair) <{m = #map}> : (i8, i1) -> (i8)
}, {}) : (!fn, i8) -> ()
#here = loc("f.c":1:2)
{-# dialect_resources: { builtin: { b: "0x01" } } #-}
"#;

const TIDY: &str = r#"#map = affine_map<(d0) -> (d0)>
!fn = (i1)
  -> i1
#here = loc("f.c":1:2)
"builtin.module"() ({
  %0, %1, %2 = "d.many"() {z, a = 1 : i8} : () -> (i1, !fn, i8) loc(#here)
  "d.holder"(%1, %2) <"opaque"> ({
  ^bb0:
    "d.br"(%3)[^bb1] : (i8) -> ()
  ^bb1(%4: i8 loc(unknown)):
    %3 = "d.use"(%4, %0) <{m = #map}> : (i8, i1) -> i8
  }, {
  }) : (!fn, i8) -> ()
}) : () -> ()
{-# dialect_resources: { builtin: { b: "0x01" } } #-}
"#;

fn reprint(source: &str) -> Result<String, String> {
    parse(&Bump::new(), source).map(|module| module.to_string()).map_err(|error| error.to_string())
}

/// All that a module holds, without going through the printer.
fn outline(module: &Module) -> Vec<String> {
    let ops = module.live_ops();
    let blocks: Vec<_> = ops.iter().flat_map(|&op| module.blocks_of(op)).collect();
    let arguments = blocks.iter().flat_map(|&block| &module[block].arguments);
    let values: Vec<_> = ops.iter().flat_map(|&op| &module[op].results).chain(arguments).collect();
    let of_ops = ops.iter().map(|&id| {
        let op = &module[id];
        let operands: Vec<_> =
            op.operands.iter().map(|v| values.iter().position(|it| *it == v)).collect();
        let targets: Vec<_> =
            op.successors.iter().map(|b| blocks.iter().position(|it| it == b)).collect();
        let regions: Vec<_> =
            op.regions.iter().map(|&region| module[region].blocks.len()).collect();
        let text =
            (op.name, &op.properties, &op.attributes, op.location, module.types_of(&op.results));
        format!("{text:?} {operands:?} {targets:?} {regions:?}")
    });
    let of_blocks = blocks.iter().map(|&block| &module[block]);
    of_ops
        .chain(of_blocks.map(|b| format!("{:?} {}", module.types_of(&b.arguments), b.ops.len())))
        .collect()
}

/// Either an error that points into the text, or a module that can be checked and read back.
fn assert_error_or_module(source: &str) {
    check_limits(source).unwrap();
    match parse(&Bump::new(), source) {
        Err(error) => {
            let line = source.split('\n').nth(error.line - 1).unwrap();
            assert!((1..=line.len() + 1).contains(&error.column), "{error} in {source}");
        }
        Ok(mut module) => {
            check::check(&module, module.root);
            let printed = module.to_string();
            assert_eq!(reprint(&printed).as_ref(), Ok(&printed), "from {source}");
            module.inline_aliases(100);
            module.map_text(|text| {
                Type::parse(text).to_string();
                text::integer_array(text);
                text
            });
        }
    }
}

#[test]
fn prints_one_layout() {
    assert_eq!(reprint(LOOSE).unwrap(), TIDY);
    assert_eq!(reprint(TIDY).unwrap(), TIDY);
    assert_eq!(reprint(&LOOSE.replace('\n', "\r\n")).unwrap().replace('\r', ""), TIDY);
}

#[test]
fn errors_name_the_place_and_the_cause() {
    for (source, error) in [
        (
            "\n  func.func @f()",
            "2:3: expected an op in the generic form, with its name in quotes, found `f`",
        ),
        ("\"a.b\"()\u{a0}: () -> ()", "1:8: expected `:`, found `\\u{a0}`"),
        ("\"a.b() : () -> ()\n", "1:1: this string has no closing quote"),
        ("#a = \u{a0}", "1:6: expected an attribute or a type, found `\\u{a0}`"),
        ("\"a.b\"(%x) : (i1) -> ()", "1:7: `%x` is never defined"),
        ("%x, %x = \"a.b\"() : () -> (i1, i1)", "1:5: `%x` is defined twice"),
        ("%x:2 = \"a.b\"() : () -> i1", "1:18: the op has 2 results but 1 result types"),
        ("\"a.b\"() : (i1) -> ()", "1:11: the op has 0 operands but 1 operand types"),
        ("\"a.b\"()[^x] : () -> ()", "1:9: `^x` is not a block of this region"),
        ("\"a.b\"() ({^x: ^x:}) : () -> ()", "1:15: `^x` is defined twice"),
        ("\"a.b\"() {a = [1)} : () -> ()", "1:16: expected `]`, found `)`"),
        ("\"a.b\"() : () -> tensor<4xf32", "1:23: this bracket is never closed"),
        ("\"a.b\"() : () ->", "1:16: expected a type, found the end of the input"),
    ] {
        assert_eq!(reprint(source).unwrap_err(), error);
    }
}

#[test]
fn text_cut_short_anywhere_is_an_error_or_a_module() {
    for (at, _) in LOOSE.char_indices() {
        assert_error_or_module(&LOOSE[..at]);
        assert_error_or_module(&LOOSE[at..]);
    }
}

#[test]
fn types_come_apart_and_go_back_together() {
    let shaped = Shaped::parse("memref<?x0xindex, strided<[?, 1]>, 3>").unwrap();
    assert_eq!(shaped.shape, Some(vec![Dim::Dynamic, Dim::Fixed(0)]));
    assert_eq!((shaped.element, shaped.extra), ("index", "strided<[?, 1]>, 3"));
    assert_eq!(Type::parse("ui7"), Type::Integer { prefix: "ui", width: 7 });
    let function =
        Type::Function { inputs: vec!["i1", "tuple<i1, i8>"], results: vec!["() -> i1"] };
    assert_eq!(Type::parse("(i1, tuple<i1, i8>) -> (() -> i1)"), function);
    for ty in ["f8E5M2", "vector<[4]x2xbf16>", "tensor<*xcomplex<f32>>", "tensor<f32>", "() -> ()"]
    {
        assert!(!matches!(Type::parse(ty), Type::Other(_)), "{ty}");
        assert_eq!(Type::parse(ty).to_string(), ty);
    }
}

const DEBRIS: [&str; 34] = [
    "",
    "\"",
    "\\",
    "(",
    ")",
    "[",
    "]",
    "{",
    "}",
    "<",
    ">",
    "->",
    "<=",
    "//",
    "/",
    "\n",
    "\r",
    ",",
    ":",
    "=",
    "%",
    "^",
    "#",
    "!",
    "é",
    "\u{a0}",
    "\0",
    " ",
    "-",
    "loc(",
    "{-#",
    "99999999999999999999",
    "0",
    "a",
];

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn any_module_is_read_back_as_it_was(choices in vec(any::<u8>(), 0..400)) {
        let arena = Bump::new();
        let module = random_module::build(&arena, &choices);
        let printed = module.to_string();
        let again = parse(&arena, &printed).unwrap();
        prop_assert_eq!(outline(&again), outline(&module));
        prop_assert_eq!(again.to_string(), printed.as_str());
    }
}

proptest! {
    #![proptest_config(seeded(30_000))]

    #[test]
    fn damaged_text_is_an_error_or_a_module(
        edits in vec((any::<Index>(), 0..4usize, select(&DEBRIS[..])), 1..4),
    ) {
        let mut source: Vec<char> = LOOSE.chars().collect();
        for (at, removed, debris) in edits {
            let at = at.index(source.len());
            source.splice(at..source.len().min(at + removed), debris.chars());
        }
        assert_error_or_module(&String::from_iter(source));
    }
}
