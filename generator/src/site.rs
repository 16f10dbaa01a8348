//! Insertion points in any valid module, with the values that an op there may use.

use ir::dominance::Dominators;
use ir::{BlockId, Module, OpId, ValueId, traits};

use crate::dice::Dice;

/// A place between two ops.
#[derive(Clone, Debug)]
pub(crate) struct Site {
    pub block: BlockId,
    /// How many of the block's ops come before it.
    pub index: usize,
    /// The values that dominate it, the nearest last.
    pub visible: Vec<ValueId>,
}

impl Site {
    /// The place before op number `index` of a live block.
    pub fn at(module: &Module, block: BlockId, index: usize) -> Self {
        let enclosing = |&(block, _): &(BlockId, usize)| {
            let owner = module.owner(block);
            module.position(owner).filter(|_| !traits::is_isolated(module[owner].name))
        };
        let levels: Vec<_> = std::iter::successors(Some((block, index)), enclosing).collect();
        let mut visible = Vec::with_capacity(32);
        for &(block, index) in levels.iter().rev() {
            let blocks = &module[module[block].parent].blocks;
            if let Some(place @ 1..) = blocks.iter().position(|&other| other == block) {
                let dominators = Dominators::of_region(module, module[block].parent);
                for (other, &earlier) in blocks.iter().enumerate() {
                    if other != place && dominators.dominates(other, place) {
                        visible.extend(defined_before(module, earlier, usize::MAX));
                    }
                }
            }
            visible.extend(defined_before(module, block, index));
        }
        Site { block, index, visible }
    }

    /// The place just before a live op other than the root.
    pub fn before(module: &Module, op: OpId) -> Option<Self> {
        module.position(op).map(|(block, index)| Site::at(module, block, index))
    }

    /// A place where any op may stand. Ops outside functions are possible but rare.
    pub fn draw(module: &Module, dice: &Dice) -> Self {
        let outside_too = dice.one_in(16);
        let inner_ops = module.live_ops().into_iter().filter(|&op| {
            module[op].parent.is_some_and(|block| {
                takes_any_op(module, block)
                    && (outside_too || !traits::is_symbol_table(module[module.owner(block)].name))
            })
        });
        let site = dice.choose(inner_ops).and_then(|op| Site::before(module, op));
        site.unwrap_or_else(|| Site::at(module, module.body(), module[module.body()].ops.len()))
    }

    /// The ops around this place, innermost first.
    pub fn owners<'m>(&self, module: &'m Module) -> impl Iterator<Item = OpId> + use<'m> {
        let owner = module.owner(self.block);
        std::iter::once(owner).chain(module.ancestors(owner))
    }
}

/// The arguments of `block` and the results of its first `ops` ops.
pub(crate) fn defined_before(
    module: &Module,
    block: BlockId,
    ops: usize,
) -> impl Iterator<Item = ValueId> {
    let results = module[block].ops.iter().take(ops).flat_map(|&op| &module[op].results);
    module[block].arguments.iter().chain(results).copied()
}

/// Whether the block's owner is known to leave its contents free, the terminator aside.
pub(crate) fn takes_any_op(module: &Module, block: BlockId) -> bool {
    let owner = &module[module.owner(block)];
    let blocks = &module[module[block].parent].blocks;
    match owner.name {
        "scf.forall.in_parallel" | "emitc.func" => false,
        // Their first and last blocks hold one op each.
        "spirv.mlir.selection" | "spirv.mlir.loop" => {
            blocks.first() != Some(&block) && blocks.last() != Some(&block)
        }
        "builtin.module"
        | "gpu.module"
        | "gpu.launch"
        | "async.execute"
        | "omp.parallel"
        | "omp.loop_nest"
        | "omp.task"
        | "omp.single"
        | "acc.parallel"
        | "acc.kernels"
        | "acc.serial"
        | "acc.data"
        | "linalg.generic"
        | "linalg.map"
        | "linalg.reduce"
        | "tensor.generate"
        | "tensor.pad"
        | "memref.alloca_scope"
        | "shape.assuming"
        | "tosa.cond_if"
        | "tosa.while_loop" => true,
        name => traits::is_function(name) || matches!(owner.dialect(), "scf" | "affine"),
    }
}
