//! Mutations change a program, and mostly keep it valid.

use std::path::{Path, PathBuf};

use arbitrary::Unstructured;
use ir::{Bump, Case, Module, Pipeline};
use mlir_fuzz_generator::{Generator, Target};
use passes::{Outcome, Request, Runner, Syntax};

use crate::{VERSIONS, Verifier, generator, program, programs, runner};

/// Mutates a module several times over, keeping each valid result. Gives how many changed it.
fn evolve<'a>(
    generator: Generator,
    verifier: &mut Verifier,
    mut module: Module<'a>,
    donor: &Module<'a>,
    seed: u64,
) -> usize {
    let mut changes = 0;
    for round in 0..ROUNDS {
        let (mut next, bytes) = (module.clone(), Generator::input(!(seed * ROUNDS + round)));
        let mutated = generator.mutate(&mut next, Some(donor), &mut Unstructured::new(&bytes));
        changes += usize::from(mutated && next.to_string() != module.to_string());
        if verifier.check(&next) {
            module = next;
        }
    }
    changes
}

const ROUNDS: u64 = 5;

#[test]
fn generated_programs_stay_valid() {
    for (version, well_defined) in itertools::iproduct!(VERSIONS, [false, true]) {
        let generator = Generator { target: Target::All, version, well_defined };
        let (mut verifier, mut changes) = (Verifier::new(version), 0);
        for seed in 0..programs() / 2 {
            let arena = Bump::new();
            let [module, donor] = [seed, seed + 1].map(|seed| program(generator, &arena, seed));
            changes += evolve(generator, &mut verifier, module, &donor, seed);
        }
        assert!(changes * 10 >= verifier.checked * 9, "{changes} of {} changed", verifier.checked);
        verifier.expect_at_most(20, generator);
    }
}

/// The generic form of what `pipeline` makes of a program, if it passes.
fn generic(runner: &mut dyn Runner, pipeline: Pipeline, program: &str) -> Option<String> {
    let request = Request { print: Some(Syntax::Generic), ..Request::default() };
    match runner.run(&Case::new(pipeline, program), request).unwrap() {
        Outcome::Passed { output, .. } => output,
        _ => None,
    }
}

fn evolve_all(texts: &[String], what: &str, per_mille: usize) {
    let mut verifier = Verifier::new(22);
    for (seed, pair) in (0..).zip(texts.windows(2)) {
        let arena = Bump::new();
        let [module, donor] = [&pair[0], &pair[1]].map(|text| ir::parse(&arena, text).unwrap());
        evolve(generator(Target::All, 22), &mut verifier, module, &donor, seed);
    }
    verifier.expect_at_most(per_mille, what);
}

#[test]
fn lowered_programs_stay_valid() {
    let (mut runner, generator) =
        (runner(22), Generator { well_defined: true, ..generator(Target::All, 22) });
    let lowering: Pipeline = "lower-affine,convert-scf-to-cf,convert-to-llvm".parse().unwrap();
    let lower =
        |seed| generic(&mut runner, lowering.clone(), &generator.case_from_seed(seed).program);
    evolve_all(&(0..100).filter_map(lower).collect::<Vec<_>>(), "lowered", 30);
}

fn mlir_files(folder: &Path, files: &mut Vec<PathBuf>) {
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        match path.extension() {
            _ if path.is_dir() => mlir_files(&path, files),
            Some(extension) if extension == "mlir" => files.push(path),
            _ => {}
        }
    }
}

#[test]
fn programs_of_other_authors_stay_valid() {
    let mut files = Vec::new();
    mlir_files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../seeds"), &mut files);
    if let Some(shared) = std::env::var_os("MLIR_FUZZ_SHARED") {
        mlir_files(&Path::new(&shared).join("corpus/llvm-21.1.8/mlir/test/Dialect"), &mut files);
    }
    files.sort();
    let mut runner = runner(22);
    let first_chunk = |path: &PathBuf| {
        let text = std::fs::read_to_string(path).ok()?;
        let chunk = text.split("// -----").next().filter(|chunk| chunk.len() < 6000)?;
        generic(&mut runner, Pipeline::default(), chunk)
    };
    evolve_all(&files.iter().filter_map(first_chunk).collect::<Vec<_>>(), "other authors", 80);
}

#[test]
fn a_type_that_an_earlier_mutation_spoiled_is_passed_over() {
    let program = r#""func.func"() <{function_type = (memref<f32, strided<[1]>>) -> (), sym_name = "f"}> ({
      ^bb0(%buffer: memref<f32, strided<[1]>>):
        "func.return"() : () -> ()
      }) : () -> ()"#;
    let generator = Generator { target: Target::All, version: 22, well_defined: false };
    for seed in 0..3000 {
        let (arena, bytes) = (Bump::new(), Generator::input(seed));
        let mut module = ir::parse(&arena, program).unwrap();
        generator.mutate(&mut module, None, &mut Unstructured::new(&bytes));
        assert!(ir::parse(&arena, &module.to_string()).is_ok());
    }
}
