//! The search itself: its cost, its limits, parallel runs and confirmation.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use ir::{Bump, Case, Module};
use mlir_fuzz_minimizer::reduce::{Control, Failing, Progress, reduce, reduce_for_stock};
use passes::{Effort, Failure, Frame, Kind, Outcome, Runner};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::support::{Scripted, case, failing, op_names, reduce_while, runner};

/// One function in which each op uses the one before and a random earlier one.
/// `t.source` stands at a third of its length and `t.sink` at two thirds.
fn entangled(ops: usize) -> Case {
    let (arena, mut rng) = (Bump::new(), SmallRng::seed_from_u64(1));
    let mut module = Module::new(&arena);
    let function = module.create_op("func.func", &[], &[]);
    module[function].set_attr("sym_name", "\"f\"");
    module[function].set_attr("function_type", "(i32) -> i32");
    module.append(module.body(), function);
    let region = module.add_region(function);
    let block = module.add_block(region, &["i32"]);
    let mut values = module[block].arguments.to_vec();
    for place in 0..ops {
        let name = match place {
            _ if place == ops / 3 => "t.source",
            _ if place == ops * 2 / 3 => "t.sink",
            _ => "arith.addi",
        };
        let operands = [values[rng.random_range(0..=place)], values[place]];
        let op = module.create_op(name, &operands, &["i32"]);
        module.append(block, op);
        values.push(module[op].results[0]);
    }
    let exit = module.create_op("func.return", &[values[ops]], &[]);
    module.append(block, exit);
    case(module.to_string())
}

fn source_reaches_sink(case: &Case) -> bool {
    let arena = Bump::new();
    let Ok(module) = ir::parse(&arena, &case.program) else { return false };
    let mut tainted = vec![false; module.value_capacity()];
    module.live_ops().into_iter().map(|op| &module[op]).any(|op| {
        let is_reached = op.operands.iter().any(|value| tainted[value.index()]);
        op.results.iter().for_each(|v| tainted[v.index()] = is_reached || op.name == "t.source");
        is_reached && op.name == "t.sink"
    })
}

const SMALLEST: [&str; 5] = ["builtin.module", "func.func", "t.source", "t.sink", "func.return"];

#[test]
fn a_long_chain_of_dependences_collapses_in_few_tests() {
    let start = entangled(5_000);
    let (length, tests, bytes) =
        (start.program.len(), Arc::new(AtomicUsize::new(0)), Arc::new(AtomicUsize::new(0)));
    let counters = (tests.clone(), bytes.clone());
    let result = reduce_while(start, move |case| {
        counters.0.fetch_add(1, Relaxed);
        counters.1.fetch_add(case.program.len(), Relaxed);
        source_reaches_sink(case)
    });
    assert_eq!(op_names(&result.program), SMALLEST);
    assert!(tests.load(Relaxed) < 300, "{tests:?} tests");
    assert!(bytes.load(Relaxed) < 40 * length, "{bytes:?} bytes for an input of {length}");
}

#[test]
fn the_result_is_the_same_with_any_number_of_runners() {
    let calls: Arc<[AtomicUsize; 3]> = Arc::default();
    let slow = |number: usize| {
        let calls = calls.clone();
        runner(move |case, _| {
            calls[number].fetch_add(1, Relaxed);
            std::thread::sleep(Duration::from_millis(9));
            source_reaches_sink(case)
        })
    };
    let start = failing(entangled(60));
    let together = reduce(&start, &mut [0, 1, 2].map(slow), &Control::default()).unwrap();
    assert_eq!(together.case, reduce_while(start.case, source_reaches_sink));
    assert!(calls.iter().all(|count| count.load(Relaxed) > 0), "{calls:?}");
}

#[test]
fn a_stop_keeps_the_best_case_so_far() {
    let stop = AtomicBool::new(false);
    let progress = |progress: Progress| stop.store(progress.ops < 200, Relaxed);
    let control = Control { stop: Some(&stop), progress: Some(&progress), deadline: None };
    let runners = &mut [runner(|case, _| source_reaches_sink(case))];
    let result = reduce(&failing(entangled(300)), runners, &control).unwrap().case;
    assert!(source_reaches_sink(&result));
    assert!((100..200).contains(&op_names(&result.program).len()));
}

#[test]
fn quick_runs_that_mislead_do_not_reach_the_result() {
    let runners = &mut [runner(|case, request| match request.effort {
        Effort::Confirm => source_reaches_sink(case),
        _ => case.program.contains("t.sink"),
    })];
    let result = reduce(&failing(entangled(60)), runners, &Control::default()).unwrap();
    assert_eq!(op_names(&result.case.program), SMALLEST);
}

#[test]
fn a_failure_of_fresh_contexts_alone_is_reduced() {
    let runners =
        &mut [runner(|case, request| request.effort != Effort::Quick && source_reaches_sink(case))];
    let result = reduce(&failing(entangled(60)), runners, &Control::default()).unwrap();
    assert_eq!(op_names(&result.case.program), SMALLEST);
}

fn crash_in(function: &str) -> Failure {
    let frame = Frame { function: Some(function.into()), ..Frame::default() };
    Failure { stack: vec![frame], step: Some(0), ..Failure::new(Kind::Crash, "SIGSEGV") }
}

/// Reduces a crash in `wanted`. `place` gives where a case crashes on the run of this number.
fn reduce_crash(place: fn(&Case, usize) -> Option<&'static str>) -> Vec<String> {
    let mut runs = 0;
    let runner: Box<dyn Runner> =
        Box::new(Scripted(move |case: &Case, request: passes::Request| {
            runs += usize::from(request.print.is_none());
            match place(case, runs).filter(|_| request.print.is_none()) {
                Some(function) => Outcome::Failed(Box::new(crash_in(function))),
                None => Outcome::Passed { changed: Vec::new(), output: None },
            }
        }));
    let start = Failing { case: entangled(60), failure: crash_in("wanted") };
    op_names(&reduce(&start, &mut [runner], &Control::default()).unwrap().case.program)
}

#[test]
fn corruption_that_moves_or_hides_from_run_to_run_is_followed() {
    let names = reduce_crash(|case, run| {
        [Some("wanted"), Some("elsewhere"), None][run % 3].filter(|_| source_reaches_sink(case))
    });
    assert_eq!(names, SMALLEST);
}

#[test]
fn another_crash_of_the_same_pass_is_not_followed() {
    let names =
        reduce_crash(|case, _| Some(if source_reaches_sink(case) { "wanted" } else { "other" }));
    assert_eq!(names, SMALLEST);
}

#[test]
fn a_crash_of_the_stock_program_is_kept() {
    let crashing = |shows: fn(&Case) -> bool| {
        Scripted(move |case: &Case, request: passes::Request| {
            match request.print.is_none() && shows(case) {
                true => Outcome::Failed(Box::new(crash_in("wanted"))),
                false => Outcome::Passed { changed: Vec::new(), output: None },
            }
        })
    };
    let start = Failing { case: entangled(60), failure: crash_in("wanted") };
    let worker: Box<dyn Runner> = Box::new(crashing(|case| case.program.contains("t.sink")));
    let stock = &mut crashing(source_reaches_sink);
    let result = reduce_for_stock(&start, &mut [worker], stock, &Control::default()).unwrap();
    assert_eq!(op_names(&result.case.program), SMALLEST);
}

#[test]
fn passes_options_and_list_items_are_dropped() {
    let pipeline = "builtin.module(a,func.func(b{x=1 sizes=2,4,8 y},c{z=1}),d)".parse().unwrap();
    let start = Case { pipeline, allow_unregistered: true, ..entangled(3) };
    let result = reduce_while(start, |case| case.pipeline.to_string().contains('4'));
    assert_eq!(result.quoted_flags(), "--pass-pipeline='builtin.module(func.func(b{sizes=4}))'");
}

#[test]
fn large_constants_go_before_the_first_candidate_is_run() {
    let blob = "AB".repeat(4096);
    let start = case(format!(
        r#"%0 = "t.dense"() {{value = dense<"0x{blob}"> : tensor<1024xf32>}} : () -> i1
        %1 = "t.resource"() {{value = dense_resource<w> : tensor<1024xf32>}} : () -> i1
        {{-# dialect_resources: {{ builtin: {{ w: "0x04000000{blob}" }} }} #-}}"#
    ));
    let original = start.clone();
    let result = reduce_while(start, move |case| {
        assert!(*case == original || case.program.len() < 400, "{}", case.program);
        case.program.contains("t.dense") && case.program.contains("t.resource")
    });
    assert_eq!(op_names(&result.program).len(), 3);
}

#[test]
fn only_the_resources_that_matter_stay() {
    let start = case(
        r#""t.a"() {value = dense_resource<a> : tensor<1xf32>} : () -> ()
        "t.b"() {value = dense_resource<b> : tensor<1xf32>} : () -> ()
        {-# dialect_resources: { builtin: { a: "0x0400000011111111", b: "0x0400000022222222" } } #-}"#,
    );
    let result = reduce_while(start, |case| case.program.contains("0x0400000022222222")).program;
    assert!(result.contains("dense_resource<b>") && !result.contains("1111"), "{result}");
}

#[test]
fn text_that_does_not_parse_is_reduced_as_text() {
    let start = case(
        "func.func @a() {\n  return\n}\nfunc.func @é(%x: i32) {\n  scf.if %c {\n    \
         odd.op <[1, 2, boom(3, 4)], \"}\"> : i32\n  }\n  return ) \n}\n",
    );
    let result = reduce_while(start, |case| {
        case.program.split_once("odd.op").is_some_and(|(_, rest)| rest.contains("boom("))
    });
    assert_eq!(result.program.split_whitespace().collect::<String>(), "odd.opboom(");
}
