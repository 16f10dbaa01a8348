//! Well-defined programs run to their end in the interpreter, and show what they compute.

use arbitrary::Unstructured;
use interpreter::{Datum, Interpreter, Mode, Type};
use ir::{Bump, Module};
use itertools::Itertools;
use mlir_fuzz_generator::{Generator, Target};

use crate::{program, programs};

/// Bit patterns that are boundary values at some width.
const BITS: [u64; 8] = [0, 1, u64::MAX, 1 << 63, 1 << 31, 0x7fff_ffff, 0x80, 5];

fn argument(ty: &Type, seed: usize) -> Datum {
    let bits = |place: usize| BITS[(seed + place) % BITS.len()];
    match ty {
        Type::Scalar(scalar) => Datum::scalar(*scalar, scalar.decode(bits(0))),
        Type::Shaped(shaped) => {
            let count = shaped.shape.iter().flatten().product::<i64>() as usize;
            let values = (0..count).map(|place| shaped.element.decode(bits(place))).collect();
            Datum { element: shaped.element, shape: shaped.shape.clone(), values }
        }
    }
}

/// Why a call of some public function does not give a definite result.
fn fault(module: &Module, seed: u64) -> Option<String> {
    let mut interpreter = Interpreter::new(module, Mode::EveryExecution);
    interpreter.public_symbols("func.func").into_iter().find_map(|(name, _)| {
        let Some(signature) = interpreter.signature(name) else { return Some("signature".into()) };
        let types = signature.inputs.iter().enumerate();
        let arguments =
            types.map(|(place, ty)| argument(ty, seed as usize * (place + 1))).collect_vec();
        match interpreter.call(name, &signature, &arguments, &[], &mut 20_000) {
            Err(halt) => Some(format!("{halt:?}")),
            Ok(effects) => (!effects.is_observable()).then(|| "nothing to see".into()),
        }
    })
}

fn expect_faults_below(percent: u64, target: Target, mutations: u64) {
    let generator = Generator { target, version: 22, well_defined: true };
    let faults = (0..programs()).filter_map(|seed| {
        let arena = Bump::new();
        let mut module = program(generator, &arena, seed);
        for round in 0..mutations {
            let bytes = Generator::input(!(seed * mutations + round));
            generator.mutate(&mut module, None, &mut Unstructured::new(&bytes));
        }
        Some((fault(&module, seed)?, seed))
    });
    let seeds = faults.into_group_map();
    let count = seeds.values().flatten().count() as u64;
    println!(
        "{target}, {mutations} mutations: {count} of {} have no result: {seeds:?}",
        programs()
    );
    assert!(count * 100 < percent * programs());
}

#[test]
fn programs_have_a_definite_result() {
    Target::EVERY.into_iter().for_each(|target| expect_faults_below(1, target, 0));
}

#[test]
fn most_mutated_programs_have_one_too() {
    expect_faults_below(10, Target::All, 3);
}
