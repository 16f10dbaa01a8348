//! Random programs under random predicates.

use std::fmt::Write;

use ir::Case;
use mlir_fuzz_minimizer::reduce::smaller_candidates;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::support::{case, generic, mlir, op_names, reduce_while};

/// Writes valid programs on `i32` with calls, loops, conditions and branches.
struct Writer {
    rng: SmallRng,
    text: String,
    names: usize,
}

impl Writer {
    fn name(&mut self) -> String {
        self.names += 1;
        format!("%v{}", self.names)
    }

    fn pick(&mut self, scope: &[String]) -> String {
        scope.choose(&mut self.rng).unwrap().clone()
    }

    /// Writes some ops, and gives one value that is then in scope.
    fn ops(&mut self, mut scope: Vec<String>, depth: usize) -> String {
        for _ in 0..self.rng.random_range(1..5) {
            let (result, a, b) = (self.name(), self.pick(&scope), self.pick(&scope));
            write!(self.text, "{result} = ").unwrap();
            match self.rng.random_range(0..if depth < 2 { 7 } else { 5 }) {
                0 => writeln!(self.text, "arith.constant {} : i32", self.rng.random::<i16>()),
                1 => writeln!(self.text, "arith.addi {a}, {b} {{tag = [1, 2]}} : i32"),
                2 => writeln!(self.text, "arith.muli {a}, {b} : i32"),
                3 => writeln!(self.text, "func.call @helper({a}, {b}) : (i32, i32) -> i32"),
                4 => writeln!(self.text, "memref.load %m[%n] : memref<8xi32>"),
                5 => {
                    self.text += "scf.if %c -> i32 {\n";
                    self.body(scope.clone(), depth);
                    self.text += "else {\n";
                    self.body(scope.clone(), depth);
                    Ok(())
                }
                _ => {
                    let (i, x) = (self.name(), self.name());
                    self.text +=
                        &format!("scf.for {i} = %n to %n step %n iter_args({x} = {a}) -> i32 {{\n");
                    self.body([scope.clone(), vec![x]].concat(), depth);
                    Ok(())
                }
            }
            .unwrap();
            scope.push(result);
        }
        self.pick(&scope)
    }

    fn body(&mut self, scope: Vec<String>, depth: usize) {
        let value = self.ops(scope, depth + 1);
        writeln!(self.text, "scf.yield {value} : i32 }}").unwrap();
    }
}

fn random_program(seed: u64) -> String {
    let text = "func.func private @helper(%a: i32, %b: i32) -> i32 { return %b : i32 }
        func.func @entry(%a: i32, %c: i1, %n: index, %m: memref<8xi32>) -> i32 {\n";
    let mut writer = Writer { rng: SmallRng::seed_from_u64(seed), text: text.into(), names: 0 };
    let blocks = writer.rng.random_range(0..4);
    let mut scope = vec!["%a".to_string()];
    for block in 1..=blocks {
        let (value, other) = (writer.ops(scope.clone(), 0), writer.rng.random_range(1..=blocks));
        let argument = writer.name();
        writer.text += &format!(
            "cf.cond_br %c, ^b{block}({value} : i32), ^b{other}(%a : i32)
            ^b{block}({argument}: i32):\n"
        );
        scope = vec!["%a".into(), argument];
    }
    let value = writer.ops(scope, 0);
    writer.text + &format!("return {value} : i32 }}")
}

/// Needs a few of the original's ops, and rejects one in eight of all other programs at random,
/// so that it is not monotonic.
#[derive(Clone)]
struct Predicate {
    original: Vec<String>,
    needed: Vec<String>,
    seed: u64,
}

impl Predicate {
    fn new(program: &str, seed: u64) -> Self {
        let (original, mut rng) = (op_names(program), SmallRng::seed_from_u64(seed));
        let count = rng.random_range(1..5);
        let needed = original.choose_multiple(&mut rng, count).cloned().collect();
        Predicate { original, needed, seed }
    }

    fn holds(&self, case: &Case) -> bool {
        let names = op_names(&case.program);
        let count = |names: &[String], name| names.iter().filter(|other| *other == name).count();
        let is_unlucky =
            xxh3_64_with_seed(case.to_string().as_bytes(), self.seed).is_multiple_of(8);
        self.needed.iter().all(|name| count(&names, name) >= count(&self.needed, name))
            && (names == self.original || !is_unlucky)
    }
}

fn config(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(3);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

proptest! {
    #![proptest_config(config(24))]

    #[test]
    fn results_are_valid_still_fail_and_are_minimal(program: u64, predicate: u64) {
        let (mut judge, mut verifier) = (mlir("22"), mlir("22"));
        let start = case(generic(&mut *verifier, &random_program(program)).unwrap());
        let predicate = Predicate::new(&start.program, predicate);
        let copy = predicate.clone();
        let result = reduce_while(start.clone(), move |case| {
            copy.holds(case) && generic(&mut *judge, &case.program).is_some()
        });
        let mut fails =
            |case: &Case| predicate.holds(case) && generic(&mut *verifier, &case.program).is_some();
        prop_assert!(fails(&result), "{result}");
        prop_assert!(op_names(&result.program).len() <= op_names(&start.program).len());
        for smaller in smaller_candidates(&result) {
            prop_assert!(!fails(&smaller), "{result}\ncould still become\n{smaller}");
        }
    }

    #[test]
    fn every_step_keeps_the_use_def_rules(seed: u64) {
        let start = case(generic(&mut *mlir("22"), &random_program(seed)).unwrap());
        let candidates = smaller_candidates(&start);
        prop_assert!(!candidates.is_empty());
        for smaller in candidates {
            let arena = ir::Bump::new();
            let module = ir::parse(&arena, &smaller.program).unwrap();
            prop_assert!(ir::check::check(&module, module.root).is_empty(), "{smaller}");
        }
    }

    #[test]
    fn any_text_shrinks_to_what_is_needed(text in "[a-cé%\"(){}<>\\[\\], \n/\\\\-]{0,80}") {
        let result = reduce_while(case(format!("{text}\nkey\n{text}")), |c| c.program.contains("key"));
        prop_assert_eq!(result.program.trim(), "key");
    }
}
