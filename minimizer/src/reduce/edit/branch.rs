//! Branches as lists of edges.
//!
//! Every branch of upstream MLIR ends its operands with those of its successors, in their order.

use ir::{BlockId, List, Module, Op, OpId, ValueId};

use super::operands::{CASE_SEGMENTS, SEGMENTS, set_sizes, sizes};

/// A successor and what it is passed.
#[derive(Clone)]
pub struct Edge {
    pub target: BlockId,
    pub operands: List<ValueId>,
}

/// The place of the first operand that goes to a successor, if the operands suffice for them all.
pub fn first_forwarded(module: &Module, op: OpId) -> Option<usize> {
    let forwarded = module[op].successors.iter().map(|&block| module[block].arguments.len()).sum();
    module[op].operands.len().checked_sub(forwarded)
}

/// The edges of `op`; none if it is no branch of the usual shape.
pub fn edges(module: &Module, op: OpId) -> Vec<Edge> {
    let Some(first) = first_forwarded(module, op) else { return Vec::new() };
    let mut operands = module[op].operands[first..].iter().copied();
    let edge = |&target: &BlockId| Edge {
        target,
        operands: operands.by_ref().take(module[target].arguments.len()).collect(),
    };
    module[op].successors.iter().map(edge).collect()
}

/// Gives a branch other edges. Only a switch can change their number.
pub fn set_edges(module: &mut Module, op: OpId, edges: &[Edge]) {
    let Some(own) = first_forwarded(module, op) else { return };
    module[op].operands.truncate(own);
    module[op].operands.extend(edges.iter().flat_map(|edge| edge.operands.iter().copied()));
    module[op].successors = edges.iter().map(|edge| edge.target).collect();
    let mut lengths: Vec<_> = edges.iter().map(|edge| edge.operands.len()).collect();
    if let (Some(_), [default, cases @ ..]) = (module[op].attr(CASE_SEGMENTS), &lengths[..]) {
        set_sizes(module, op, CASE_SEGMENTS, cases);
        lengths = vec![*default, cases.iter().sum()];
    }
    for name in SEGMENTS {
        if let Some(mut groups) = sizes(module, op, name) {
            groups.truncate(groups.len().saturating_sub(lengths.len()));
            groups.extend(&lengths);
            set_sizes(module, op, name, &groups);
        }
    }
}

/// Turns a terminator into the unconditional branch of its dialect.
pub fn make_jump(module: &mut Module, op: OpId, edge: Edge) {
    let name = match module[op].dialect() {
        "llvm" => "llvm.br",
        "spirv" => "spirv.Branch",
        _ => "cf.br",
    };
    let (successors, parent) = (List::from_slice(&[edge.target]), module[op].parent);
    module[op] = Op { name, operands: edge.operands, successors, parent, ..Op::default() };
}
