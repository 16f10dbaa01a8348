//! Every op and shape that the generator promises does come up.

use std::collections::BTreeSet;

use ir::dominance::Dominators;
use ir::{Bump, Module, OpId, RegionId};
use mlir_fuzz_generator::Target;

use crate::{generator, program};

/// A dialect, then some of its ops.
const CORE_OPS: &[&str] = &[
    "func: func call call_indirect constant return",
    "cf: assert br cond_br switch",
    "scf: condition execute_region for forall forall.in_parallel if index_switch parallel reduce \
     reduce.return while yield",
    "spirv: Branch BranchConditional Switch FunctionCall Kill Return ReturnValue Unreachable \
     mlir.loop mlir.selection mlir.merge func module EntryPoint ExecutionMode GlobalVariable \
     mlir.addressof SpecConstant mlir.referenceof Variable Load Store AccessChain Constant Undef \
     IAdd ISub IMul SDiv UDiv SMod SRem UMod SNegate FAdd FSub FMul FDiv FMod FRem FNegate Select",
    "arith: constant addi subi muli divsi divui remsi remui ceildivsi ceildivui floordivsi andi \
     ori xori shli shrsi shrui maxsi maxui minsi minui cmpi select extsi extui trunci index_cast \
     index_castui addui_extended mulsi_extended mului_extended addf cmpf sitofp bitcast",
    "index: add divs shl cmp casts constant",
    "memref: alloc alloca load store dealloc subview get_global",
    "tensor: empty extract insert extract_slice insert_slice parallel_insert_slice",
    "ub: poison",
    "linalg: fill generic",
    "llvm: mlir.constant br cond_br switch return unreachable func call",
];

/// Those that only the target `all` needs.
const OTHER_OPS: &[&str] = &[
    "affine: for if parallel apply min max load store vector_load vector_store prefetch dma_start \
     delinearize_index linearize_index",
    "vector: broadcast extract insert extract_strided_slice insert_strided_slice shuffle \
     transpose shape_cast bitcast reduction multi_reduction scan contract outerproduct fma \
     interleave from_elements create_mask constant_mask mask transfer_read transfer_write load \
     store maskedload gather scatter compressstore type_cast print",
    "linalg: matmul conv_2d_nhwc_hwcf pooling_nhwc_sum map reduce transpose broadcast copy index \
     pack unpack softmax",
    "tensor: pad concat generate splat from_elements gather scatter cast collapse_shape \
     expand_shape reshape dim",
    "memref: reinterpret_cast view transpose realloc extract_strided_metadata atomic_rmw \
     generic_atomic_rmw alloca_scope copy dma_start collapse_shape expand_shape",
    "bufferization: alloc_tensor to_tensor to_buffer clone materialize_in_destination dealloc",
    "llvm: alloca load store getelementptr intr.memcpy extractvalue insertvalue mlir.global",
    "gpu: module func launch",
    "async: execute",
    "omp: parallel",
];

type Shape = (&'static str, fn(&Module, OpId) -> bool);

const SHAPES: &[Shape] = &[
    ("an irreducible loop", |m, op| m[op].regions.iter().any(|&region| is_irreducible(m, region))),
    ("an unreachable block", |m, op| {
        m[op].regions.iter().any(|&region| {
            let dominators = Dominators::of_region(m, region);
            (0..m[region].blocks.len()).any(|block| !dominators.is_reachable(block))
        })
    }),
    ("a spirv branch in func.func", |m, op| is_in(m, op, "spirv.BranchConditional", "func.func")),
    ("an llvm branch in func.func", |m, op| is_in(m, op, "llvm.cond_br", "func.func")),
    ("a cf branch in llvm.func", |m, op| is_in(m, op, "cf.br", "llvm.func")),
    ("a nested parallel reduction", |m, op| {
        is_in(m, op, "scf.parallel", "scf.parallel") && !m[op].results.is_empty()
    }),
    ("a forall with shared outputs", |m, op| {
        m[op].name == "scf.forall" && !m[op].results.is_empty()
    }),
    ("a dead argument", |m, op| {
        m[op].name == "func.func"
            && m.blocks_of(op)
                .flat_map(|block| &m[block].arguments)
                .any(|&value| m.uses().of(value).is_empty())
    }),
    ("a dead result", |m, op| {
        m[op].name == "func.call"
            && m[op].results.iter().any(|&value| m.uses().of(value).is_empty())
    }),
    ("a declaration", |m, op| m[op].name == "func.func" && m.blocks_of(op).next().is_none()),
    ("a private function", |m, op| {
        m[op].attr("sym_visibility").is_some() && m.blocks_of(op).next().is_some()
    }),
    ("recursion", |m, op| {
        let callee = m[op].attr("callee").map(|name| &name[1..]);
        callee.is_some() && m.ancestors(op).any(|outer| m[outer].attr("sym_name") == callee)
    }),
    ("an empty region", |m, op| m[op].name == "scf.if" && m[m[op].regions[1]].blocks.is_empty()),
    ("a zero-trip loop", |m, op| m[op].name == "scf.for" && m[op].operands[0] == m[op].operands[1]),
    ("an op outside functions", |m, op| is_in(m, op, "arith.addi", "builtin.module")),
    ("an op that uses its own result", |m, op| {
        m[op].operands.iter().any(|x| m[op].results.contains(x))
    }),
];

/// Types and constants, as they are printed.
const SPELLINGS: &[&str] = &[
    "memref<f32>",
    "tensor<f32>",
    "vector<f32>",
    "tensor<?",
    "memref<?",
    "tensor<0x",
    "tensor<*x",
    "vector<[",
    "strided<",
    "#gpu.address_space",
    "#sparse_tensor.encoding",
    "complex<",
    "si32",
    "-> i0",
    "-> i128",
    "-> bf16",
    "-> f8E",
    "-2147483648 : i32",
    "9223372036854775807 : i64",
];

fn is_in(module: &Module, op: OpId, name: &str, parent: &str) -> bool {
    module[op].name == name && module.parent_op(op).is_some_and(|op| module[op].name == parent)
}

/// Whether a cycle is left among the reachable blocks once edges to dominators are gone.
fn is_irreducible(module: &Module, region: RegionId) -> bool {
    let (blocks, dominators) = (&module[region].blocks, Dominators::of_region(module, region));
    let has_edge = |from: usize, to: usize| {
        module[blocks[from]]
            .ops
            .last()
            .is_some_and(|&op| module[op].successors.contains(&blocks[to]))
            && !dominators.dominates(to, from)
    };
    let mut left: Vec<_> =
        (0..blocks.len()).filter(|&block| dominators.is_reachable(block)).collect();
    while let Some(source) =
        left.iter().position(|&to| !left.iter().any(|&from| has_edge(from, to)))
    {
        left.remove(source);
    }
    !left.is_empty()
}

fn names(lists: &[&str]) -> BTreeSet<String> {
    let dialects = lists.iter().map(|list| list.split_once(':').unwrap());
    dialects
        .flat_map(|(dialect, ops)| ops.split_whitespace().map(move |op| format!("{dialect}.{op}")))
        .collect()
}

#[test]
fn every_promised_op_shape_and_type_is_generated() {
    let mut ops = names(&[CORE_OPS, OTHER_OPS].concat());
    let (mut shapes, mut spellings) = (SHAPES.to_vec(), SPELLINGS.to_vec());
    for seed in 0..50_000 {
        let arena = Bump::new();
        let module = program(generator(Target::All, 22), &arena, seed);
        for op in module.live_ops() {
            ops.remove(module[op].name);
            shapes.retain(|(_, is_here)| !is_here(&module, op));
        }
        spellings.retain(|spelling| !module.to_string().contains(spelling));
        if ops.is_empty() && shapes.is_empty() && spellings.is_empty() {
            return;
        }
    }
    let shapes: Vec<_> = shapes.iter().map(|(name, _)| name).collect();
    panic!("never generated: {ops:?} {shapes:?} {spellings:?}");
}

#[test]
fn each_target_often_gets_the_shapes_that_trouble_its_pass() {
    for (target, name) in [
        (Target::Collapse, "a nested parallel reduction"),
        (Target::LiftCf, "a spirv branch in func.func"),
        (Target::LiftCf, "an llvm branch in func.func"),
        (Target::LiftCf, "an irreducible loop"),
        (Target::LiftCf, "an unreachable block"),
        (Target::DeadValues, "a forall with shared outputs"),
        (Target::DeadValues, "a dead result"),
        (Target::Visitors, "a forall with shared outputs"),
    ] {
        let (_, is_here) = SHAPES.iter().find(|shape| shape.0 == name).unwrap();
        let has_shape = |&seed: &u64| {
            let arena = Bump::new();
            let module = program(generator(target, 22), &arena, seed);
            module.live_ops().into_iter().any(|op| is_here(&module, op))
        };
        let count = (0..1000).filter(has_shape).count();
        assert!(count >= 10, "{target}: {name} in only {count} of 1000 programs");
    }
}
