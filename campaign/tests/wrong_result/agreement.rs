//! The interpreter prints what MLIR's real runner prints.

use std::ops::Range;
use std::sync::LazyLock;

use arbitrary::Unstructured;
use generator::{Generator, Target};
use interpreter::{Interpreter, Mode};
use ir::{Bump, Case, Mapping, Module};
use itertools::Itertools;
use mlir_fuzz_campaign::wrong_result::{
    Call, Route, Toolchain, lowering_flags, printed_by_main, sample_calls, with_main,
};
use passes::{Catalog, Effort, Outcome, Request, Runner, Syntax};
use regex::Regex;

use crate::{VERSIONS, generic, shared_files, subject};

/// The programs for each version, unless `MLIR_FUZZ_AGREEMENT_SEEDS` gives another range.
const DEFAULT_SEEDS: Range<u64> = 0..150;
/// Programs that share one start of the runner.
const BATCH: usize = 50;
const CALL_STEPS: u64 = 20_000;

/// What stands before the name in a reference to a symbol.
static REFERENCE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"@"?"#).unwrap());

struct Bench {
    runner: Box<dyn Runner>,
    toolchain: Toolchain,
    catalog: Catalog,
}

impl Bench {
    fn new(version: u32) -> Self {
        let subject = subject(version);
        Bench {
            runner: subject.runner().unwrap(),
            toolchain: Toolchain::find(&subject).unwrap(),
            catalog: subject.catalog().unwrap(),
        }
    }

    /// Whether the two agree on `@main`; `None` if either cannot run it.
    fn agrees(&mut self, program: &str, route: Route) -> Option<bool> {
        let (text, arena) = (generic(&mut self.runner, program)?, Bump::new());
        let module = ir::parse(&arena, &text).unwrap();
        let expected = printed_by_main(&module)?;
        Some(self.toolchain.run(&module, route).unwrap()?.agrees_with(&expected))
    }

    /// The first route that lowers the sample as part of the batch. Asking the worker is far
    /// quicker than halving a batch.
    fn route(&mut self, sample: &Sample, batch: &Module) -> Option<Route> {
        if is_misbufferized(&sample.module) {
            return None;
        }
        let program = sample.module.to_string();
        [Route::Direct, Route::Folded].into_iter().find(|&route| {
            let pipeline = self.catalog.pipeline_of_flags(&lowering_flags(batch, route));
            let case = Case::new(pipeline.unwrap(), &*program);
            let request = Request { effort: Effort::Quick, print: Some(Syntax::Generic) };
            let outcome = self.runner.run(&case, request).unwrap();
            let Outcome::Passed { output: Some(text), .. } = outcome else { return false };
            let arena = Bump::new();
            let lowered = ir::parse(&arena, &text).unwrap();
            let is_lowered = |op: ir::OpId| op == lowered.root || lowered[op].dialect() == "llvm";
            // The runner's compiler crashes on it.
            let is_empty_switch = |op: ir::OpId| {
                lowered[op].name == "llvm.switch" && lowered[op].attr("case_values").is_none()
            };
            lowered.live_ops().into_iter().all(|op| is_lowered(op) && !is_empty_switch(op))
        })
    }

    /// Runs samples together, and halves a batch that fails until the culprits stand alone.
    fn check(&mut self, samples: &[Sample], route: Route, tally: &mut Tally) {
        let calls = samples.iter().map(|sample| sample.call.clone()).collect_vec();
        let program = with_main(&merged(samples), &calls).unwrap();
        match (self.agrees(&program, route), samples) {
            (Some(true), _) => tally.agreed += samples.len(),
            (None, [_]) => tally.not_run += 1,
            // A lowering has wrong results of its own, which the other route avoids.
            (_, [_]) if self.agrees(&program, Route::Folded) == Some(true) => {
                tally.agreed_once_folded += 1;
            }
            (_, [_]) => tally.disagreed.push(program),
            _ => {
                let halves = samples.chunks(samples.len().div_ceil(2));
                halves.for_each(|half| self.check(half, route, tally));
            }
        }
    }
}

/// Whether an `scf.forall` moves a slice of one shared output into another. `one-shot-bufferize`
/// then inserts what the place holds afterwards, so the runner is no witness.
fn is_misbufferized(module: &Module) -> bool {
    let ops = module.live_ops().into_iter();
    ops.filter(|&op| module[op].name == "tensor.parallel_insert_slice").any(|insert| {
        let [source, destination, ..] = module[insert].operands[..] else { return false };
        let slice =
            module.defining_op(source).filter(|&op| module[op].name == "tensor.extract_slice");
        let siblings = &module[module[insert].parent.unwrap()].ops;
        slice.map(|slice| module[slice].operands[0]).is_some_and(|origin| {
            origin != destination && siblings.iter().any(|&op| module[op].operands[1] == origin)
        })
    })
}

#[derive(Default)]
struct Tally {
    agreed: usize,
    agreed_once_folded: usize,
    not_run: usize,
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

fn merged<'a>(samples: &[Sample<'a>]) -> Module<'a> {
    let mut all = Module::new(samples[0].module.arena());
    for Sample { module, .. } in samples {
        for &op in &module[module.body()].ops {
            let copy = all.import(module, op, &mut Mapping::default());
            all.append(all.body(), copy);
        }
    }
    all
}

fn seeds() -> Range<u64> {
    let Ok(given) = std::env::var("MLIR_FUZZ_AGREEMENT_SEEDS") else { return DEFAULT_SEEDS };
    let (first, end) = given.split_once("..").expect("FIRST..END");
    first.parse().unwrap()..end.parse().unwrap()
}

fn on_generated_programs(version: u32) {
    let (mut bench, mut tally) = (Bench::new(version), Tally::default());
    for seeds in &seeds().chunks(BATCH) {
        let arena = Bump::new();
        let samples = seeds.filter_map(|seed| Sample::new(&arena, version, seed)).collect_vec();
        let batch = merged(&samples);
        let routed =
            samples.into_iter().map(|sample| (bench.route(&sample, &batch), sample)).collect_vec();
        for (route, samples) in routed.into_iter().into_group_map() {
            match route {
                Some(route) => bench.check(&samples, route, &mut tally),
                None => tally.not_run += samples.len(),
            }
        }
    }
    let (Tally { agreed, agreed_once_folded, not_run, disagreed }, count) =
        (tally, seeds().count());
    println!(
        "MLIR {version}: {agreed} of {count} agree, {agreed_once_folded} more once folded; \
         MLIR cannot run {not_run}"
    );
    assert!(
        disagreed.is_empty(),
        "{} disagree:\n{}",
        disagreed.len(),
        disagreed.join("\n// -----\n")
    );
    assert!(agreed * 10 >= count * 9, "too few programs could be compared");
}

#[test]
fn on_generated_programs_of_19() {
    on_generated_programs(19);
}

#[test]
fn on_generated_programs_of_22() {
    on_generated_programs(22);
}

#[test]
fn on_upstreams_integration_tests() {
    let Some(files) = shared_files("corpus") else { return };
    let (mut bench, mut agreed) = (Bench::new(22), 0);
    for (path, text) in files.iter().filter(|(path, _)| path.contains("/Integration/")) {
        // Some of them call their entry point by another name.
        let text = if text.contains("@main") { text } else { &text.replace("@entry", "@main") };
        let result = bench.agrees(text, Route::Direct);
        assert_ne!(result, Some(false), "{path}");
        agreed += usize::from(result.is_some());
    }
    println!("{agreed} agree");
    assert!(agreed > 0);
}

#[test]
fn on_the_ops_that_the_generator_leaves_out() {
    for version in VERSIONS {
        assert_eq!(
            Bench::new(version).agrees(include_str!("tour.mlir"), Route::Direct),
            Some(true),
            "{version}"
        );
    }
}
