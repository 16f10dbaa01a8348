//! The passes that may change what a program computes, and so get no verdict.
//!
//! A pass that changes a signature, or leaves ops that are not modelled, needs no entry here: the
//! comparison sees that for itself. Passes that are not listed, a project's own among them, are
//! taken to preserve meaning.

use ir::{Module, PassOption, Pipeline, Step};

/// What must also hold for an exclusion to apply.
enum When {
    Always,
    /// One of these options is given, and is not `false`.
    Set(&'static [&'static str]),
    /// This option is given with none of these values.
    OtherThan(&'static str, &'static [&'static str]),
    /// The program has an op whose name starts with one of these.
    HasOp(&'static [&'static str]),
    /// This option is set, and the program has floating-point values.
    SetWithFloats(&'static str),
}

use When::*;

/// The one test pass that wraps a production utility without changing its contract.
const SOUND_TEST_PASS: &str = "test-scf-parallel-loop-collapsing";

/// Parts of pass names, when they are excluded, and why.
const EXCLUSIONS: &[(&[&str], When, &str)] = &[
    (&["test-", "-test"], Always, "a test pass need not preserve meaning"),
    (&["transform-interpreter"], Always, "it does whatever its script says"),
    (&["emulate", "extend-to-supported", "approxim"], Always, "it changes the precision"),
    (&["uplift-to-fma"], Always, "it changes the rounding"),
    (&["to-spirv", "to-llvm-spv"], Always, "it narrows index and the types that a target lacks"),
    (&["gpu", "nvvm", "rocdl", "xevm"], Always, "it assumes independent loops or a device's types"),
    (&["super-vectorize"], Set(&["vectorize-reductions"]), "it reorders reductions"),
    (&["affine-parallelize"], SetWithFloats("parallel-reductions"), "it reorders reductions"),
    (&["unroll-jam"], Always, "it interleaves iterations without checking dependences"),
    (&["remove-shape-constraints"], Always, "it assumes that all constraints hold"),
    (&["arith-expand"], Set(&["include-bf16"]), "it may flush or round in another way"),
    (
        &["buffer-hoisting", "buffer-loop-hoisting", "promote-buffers", "buffer-dealloc"],
        HasOp(&["memref.dealloc", "memref.realloc"]),
        "it must run before deallocations are placed",
    ),
    (&["bufferize"], Set(&["bufferize-function-boundaries"]), "it changes the calling convention"),
    (
        &["bufferize"],
        Set(&["no-analysis-func-filter", "test-analysis-only"]),
        "the option is for debugging",
    ),
    (
        &["bufferize"],
        OtherThan("check-parallel-regions", &["true", "1"]),
        "the option assumes that there is no race",
    ),
    (
        &["drop-equivalent-buffer-results", "results-to-out-params"],
        Always,
        "it changes which buffers a caller and a callee share",
    ),
    (&[""], OtherThan("index-bitwidth", &["0", "64"]), "it changes the width of index"),
    (
        &[""],
        Set(&["force-32bit-vector-indices", "reassociate-fp-reductions"]),
        "the option assumes that indices are small or that order does not matter",
    ),
];

/// The options whose values are pipelines.
const PIPELINE_OPTIONS: [&str; 3] = ["pipeline", "default-pipeline", "op-pipelines"];

/// Why running `pipeline` on `input` gets no verdict, if it does not.
pub fn exclusion(input: &Module, pipeline: &Pipeline) -> Option<&'static str> {
    if input[input.root].attr("dlti.dl_spec").is_some() {
        return Some("a data layout may change the width of index");
    }
    pipeline.steps.iter().find_map(|step| step_exclusion(input, step))
}

/// Whether a pass gets verdicts on some programs with its default options.
pub fn is_ever_comparable(pass: &str) -> bool {
    step_exclusion(&Module::new(&ir::Bump::new()), &Step::new(pass)).is_none()
}

fn step_exclusion(input: &Module, step: &Step) -> Option<&'static str> {
    if step.pass == SOUND_TEST_PASS {
        return None;
    }
    let listed = EXCLUSIONS.iter().find(|(parts, when, _)| {
        parts.iter().any(|part| step.pass.contains(part)) && when.holds(input, step)
    });
    let mut nested = step.options.iter().filter(|option| PIPELINE_OPTIONS.contains(&&*option.name));
    listed.map(|&(.., reason)| reason).or_else(|| {
        nested.find_map(|option| match value(option).parse() {
            Ok(pipeline) => exclusion(input, &pipeline),
            Err(_) => Some("it runs a pipeline that cannot be read"),
        })
    })
}

/// An option's value without its quotes or braces.
fn value(option: &PassOption) -> &str {
    let written = option.value.as_deref().unwrap_or("true");
    ir::text::inside(written, "{").unwrap_or(written.trim_matches(['"', '\'']))
}

impl When {
    fn holds(&self, input: &Module, step: &Step) -> bool {
        let other_than = |name: &str, values: &[&str]| {
            let mut given = step.options.iter().filter(|option| option.name == name);
            given.any(|option| !values.contains(&value(option)))
        };
        let is_set = |name: &str| other_than(name, &["false", "0"]);
        let mut ops = std::iter::once_with(|| input.live_ops()).flatten().map(|op| &input[op]);
        match *self {
            Always => true,
            Set(names) => names.iter().any(|name| is_set(name)),
            OtherThan(name, values) => other_than(name, values),
            HasOp(names) => ops.any(|op| names.iter().any(|name| op.name.starts_with(name))),
            SetWithFloats(name) => {
                let is_float = |&result: &ir::ValueId| input[result].ty.starts_with(['f', 'b']);
                is_set(name) && ops.any(|op| op.results.iter().any(is_float))
            }
        }
    }
}
