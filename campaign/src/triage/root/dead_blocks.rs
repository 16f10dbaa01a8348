//! Blocks that no branch reaches. Dialect conversion skips them, and analyses know nothing of them.

use ir::Module;
use ir::dominance::Dominators;

/// The program without such blocks, if it has any.
pub fn removed<'a>(module: &Module<'a>) -> Option<Module<'a>> {
    let mut live = None;
    for &region in module.live_ops().into_iter().flat_map(|op| &module[op].regions) {
        let (blocks, dominance) = (&module[region].blocks, Dominators::of_region(module, region));
        let reached = (0..blocks.len()).filter(|&index| dominance.is_reachable(index));
        if reached.clone().count() < blocks.len() {
            let live = live.get_or_insert_with(|| module.clone());
            live[region].blocks = reached.map(|index| blocks[index]).collect();
        }
    }
    live
}
