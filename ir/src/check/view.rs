//! The read-only view of IR that the checker works on.

use std::hash::Hash;

use crate::{BlockId, Module, OpId, RegionId, ValueId, traits};

/// Read-only access to IR.
///
/// The checker passes in only handles that it reached by walking down from the root, or that it
/// has since proved live. Others it merely compares, so they may point to freed memory.
pub trait View {
    /// An operation.
    type Op: Copy + Eq + Hash;
    /// A region.
    type Region: Copy;
    /// A block.
    type Block: Copy + Eq + Hash;
    /// A result or block argument.
    type Value: Copy + Eq + Hash;
    /// A node of a use list.
    type Use: Copy + Eq + Hash;

    /// `dialect.op`.
    fn name(&self, op: Self::Op) -> &str;
    /// The values that `op` uses.
    fn operands(&self, op: Self::Op) -> impl Iterator<Item = Self::Value>;
    /// The values that `op` defines.
    fn results(&self, op: Self::Op) -> impl Iterator<Item = Self::Value>;
    /// The blocks that `op` may branch to.
    fn successors(&self, op: Self::Op) -> impl Iterator<Item = Self::Block>;
    /// The regions of `op`.
    fn regions(&self, op: Self::Op) -> impl Iterator<Item = Self::Region>;
    /// The blocks of `region`, the entry first.
    fn blocks(&self, region: Self::Region) -> impl Iterator<Item = Self::Block>;
    /// The arguments of `block`.
    fn arguments(&self, block: Self::Block) -> impl Iterator<Item = Self::Value>;
    /// The ops of `block`, in order.
    fn ops(&self, block: Self::Block) -> impl Iterator<Item = Self::Op>;
    /// Whether the regions of `op` may not use values from outside.
    fn is_isolated(&self, op: Self::Op) -> bool;
    /// Whether order does not matter in a region that has one block.
    fn is_graph(&self, region: Self::Region) -> bool;

    /// The use-list node of an operand; `None` in IR that keeps no use lists.
    fn operand_use(&self, _op: Self::Op, _operand: usize) -> Option<Self::Use> {
        None
    }
    /// The use list of `value`. It ends early at a node that cannot be followed safely.
    fn uses(&self, _value: Self::Value) -> impl Iterator<Item = Self::Use> {
        std::iter::empty()
    }
}

impl View for Module<'_> {
    type Op = OpId;
    type Region = RegionId;
    type Block = BlockId;
    type Value = ValueId;
    type Use = ();

    fn name(&self, op: OpId) -> &str {
        self[op].name
    }
    fn operands(&self, op: OpId) -> impl Iterator<Item = ValueId> {
        self[op].operands.iter().copied()
    }
    fn results(&self, op: OpId) -> impl Iterator<Item = ValueId> {
        self[op].results.iter().copied()
    }
    fn successors(&self, op: OpId) -> impl Iterator<Item = BlockId> {
        self[op].successors.iter().copied()
    }
    fn regions(&self, op: OpId) -> impl Iterator<Item = RegionId> {
        self[op].regions.iter().copied()
    }
    fn blocks(&self, region: RegionId) -> impl Iterator<Item = BlockId> {
        self[region].blocks.iter().copied()
    }
    fn arguments(&self, block: BlockId) -> impl Iterator<Item = ValueId> {
        self[block].arguments.iter().copied()
    }
    fn ops(&self, block: BlockId) -> impl Iterator<Item = OpId> {
        self[block].ops.iter().copied()
    }
    fn is_isolated(&self, op: OpId) -> bool {
        traits::is_isolated(self[op].name)
    }
    fn is_graph(&self, region: RegionId) -> bool {
        traits::may_have_graph_regions(self[self[region].parent].name)
    }
}
