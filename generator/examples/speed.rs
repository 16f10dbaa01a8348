//! Times generation and mutation, each with printing:
//! `cargo run --release -p mlir-fuzz-generator --example speed`.

use std::time::Instant;

use arbitrary::Unstructured;
use ir::Bump;
use mlir_fuzz_generator::{Generator, Target};

const PROGRAMS: u32 = 20_000;

fn main() {
    let inputs: Vec<_> = (0..1000).map(Generator::input).collect();
    let (mut arena, mut text) = (Bump::new(), String::new());
    for (target, well_defined) in itertools::iproduct!(Target::EVERY, [false, true]) {
        let generator = Generator { target, version: 22, well_defined };
        let (mut ops, mut generating, mut mutating) = (0, 0.0, 0.0);
        for input in inputs.iter().cycle().take(PROGRAMS as usize) {
            arena.reset();
            text.clear();
            let (mut bytes, start) = (Unstructured::new(input), Instant::now());
            let mut module = generator.program(&arena, &mut bytes);
            module.print_into(&mut text);
            generating += start.elapsed().as_secs_f64();
            ops += module.op_capacity();

            let start = Instant::now();
            generator.mutate(&mut module, None, &mut bytes);
            module.print_into(&mut text);
            mutating += start.elapsed().as_secs_f64();
        }
        let mode = if well_defined { ", well defined" } else { "" };
        let [generating, mutating] =
            [generating, mutating].map(|total| total * 1e6 / f64::from(PROGRAMS));
        let ops = ops / PROGRAMS as usize;
        println!(
            "{target}{mode}: {ops} ops, {generating:.1} µs to generate, {mutating:.1} µs to mutate"
        );
    }
}
