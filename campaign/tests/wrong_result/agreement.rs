//! The interpreter prints what MLIR's real runner prints.

use std::sync::LazyLock;

use arbitrary::Unstructured;
use generator::{Generator, Target};
use interpreter::{Interpreter, Mode};
use ir::{Bump, Mapping, Module};
use itertools::Itertools;
use mlir_fuzz_campaign::wrong_result::{
    Call, Route, Toolchain, printed_by_main, sample_calls, with_main,
};
use passes::Runner;
use regex::Regex;

use crate::{VERSIONS, generic, shared_files, subject};

/// Programs for each version, unless `MLIR_FUZZ_PROGRAMS` asks for more.
const DEFAULT_PROGRAMS: u64 = 100;
/// Programs that share one start of the runner.
const BATCH: usize = 50;
const CALL_STEPS: u64 = 20_000;

/// What stands before the name in a reference to a symbol.
static REFERENCE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"@"?"#).unwrap());

struct Bench {
    runner: Box<dyn Runner>,
    toolchain: Toolchain,
}

impl Bench {
    fn new(version: u32) -> Self {
        let subject = subject(version);
        Bench { runner: subject.runner().unwrap(), toolchain: Toolchain::find(&subject).unwrap() }
    }

    /// Whether the two agree on `@main`; `None` if either cannot run it.
    fn agrees(&mut self, program: &str) -> Option<bool> {
        let (text, arena) = (generic(&mut self.runner, program)?, Bump::new());
        let module = ir::parse(&arena, &text).unwrap();
        let expected = printed_by_main(&module)?;
        Some(self.toolchain.run(&module, Route::Direct).unwrap()?.agrees_with(&expected))
    }

    /// Runs samples together, and halves a batch that fails until the culprits stand alone.
    fn check(&mut self, samples: &[Sample], tally: &mut Tally) {
        let mut all = Module::new(samples[0].module.arena());
        for Sample { module, .. } in samples {
            for &op in &module[module.body()].ops {
                let copy = all.import(module, op, &mut Mapping::default());
                all.append(all.body(), copy);
            }
        }
        let calls = samples.iter().map(|sample| sample.call.clone()).collect_vec();
        let program = with_main(&all, &calls).unwrap();
        match (self.agrees(&program), samples) {
            (Some(true), _) => tally.agreed += samples.len(),
            (Some(false), [_]) => tally.disagreed.push(program),
            (None, [_]) => tally.not_lowered.push(program),
            _ => samples.chunks(samples.len().div_ceil(2)).for_each(|half| self.check(half, tally)),
        }
    }
}

#[derive(Default)]
struct Tally {
    agreed: usize,
    not_lowered: Vec<String>,
    disagreed: Vec<String>,
}

/// A generated program whose symbols are its own, and a call of it that is well defined.
struct Sample<'a> {
    module: Module<'a>,
    call: Call,
}

impl<'a> Sample<'a> {
    fn new(arena: &'a Bump, version: u32, seed: u64) -> Option<Self> {
        let target =
            [Target::All, Target::All, Target::Collapse, Target::LiftCf][seed as usize % 4];
        let generator = Generator { target, version, well_defined: true };
        let mut module = generator.program(arena, &mut Unstructured::new(&Generator::input(seed)));
        module.inline_aliases(usize::MAX);
        module.map_text(|text| {
            arena.alloc_str(&REFERENCE.replace_all(text, format!("${{0}}p{seed}_")))
        });
        for op in module.live_ops() {
            if let Some(name) = module[op].symbol() {
                let name = module.text(format_args!("\"p{seed}_{name}\""));
                module[op].set_attr("sym_name", name);
            }
        }
        let mut interpreter = Interpreter::new(&module, Mode::EveryExecution);
        let call = sample_calls(&module, seed / 4 % 16).into_iter().rfind(|call| {
            let signature = interpreter.signature(&call.function).unwrap();
            let steps = &mut { CALL_STEPS };
            interpreter.call(&call.function, &signature, &call.arguments, &[], steps).is_ok()
        });
        drop(interpreter);
        Some(Sample { module, call: call? })
    }
}

#[test]
fn on_generated_programs() {
    let count =
        std::env::var("MLIR_FUZZ_PROGRAMS").map_or(DEFAULT_PROGRAMS, |n| n.parse().unwrap());
    for version in VERSIONS {
        let (mut bench, mut tally) = (Bench::new(version), Tally::default());
        for seeds in &(0..count).chunks(BATCH) {
            let arena = Bump::new();
            let samples = seeds.filter_map(|seed| Sample::new(&arena, version, seed)).collect_vec();
            if !samples.is_empty() {
                bench.check(&samples, &mut tally);
            }
        }
        let Tally { agreed, not_lowered, disagreed } = tally;
        println!("MLIR {version}: {agreed} of {count} agree, {} not lowered", not_lowered.len());
        for (n, p) in not_lowered.iter().enumerate() {
            std::fs::write(format!("/tmp/interp/nl{version}_{n}.mlir"), p).unwrap();
        } // DEBUG
        for (n, p) in disagreed.iter().enumerate() {
            std::fs::write(format!("/tmp/interp/dis{version}_{n}.mlir"), p).unwrap();
        } // DEBUG
        assert!(disagreed.is_empty(), "{} disagree; the first:\n{}", disagreed.len(), disagreed[0]);
        assert!(agreed as u64 * 10 >= count * 8, "too few programs could be compared");
    }
}

#[test]
fn on_upstreams_integration_tests() {
    let Some(files) = shared_files("corpus") else { return };
    let (mut bench, mut agreed) = (Bench::new(22), 0);
    for (path, text) in files.iter().filter(|(path, _)| path.contains("/Integration/")) {
        // Some of them call their entry point by another name.
        let text = if text.contains("@main") { text } else { &text.replace("@entry", "@main") };
        let result = bench.agrees(text);
        assert_ne!(result, Some(false), "{path}");
        agreed += usize::from(result.is_some());
    }
    println!("{agreed} agree");
    assert!(agreed > 0);
}

#[test]
fn on_the_ops_that_the_generator_leaves_out() {
    for version in VERSIONS {
        assert_eq!(Bench::new(version).agrees(include_str!("tour.mlir")), Some(true), "{version}");
    }
}
