use mlir_fuzz_ir::dominance::Dominators;
use proptest::collection::vec;
use proptest::prelude::*;

use crate::seeded;

/// The blocks that a path from the entry reaches without going through `avoided`.
fn reached(blocks: usize, edges: &[(usize, usize)], avoided: Option<usize>) -> Vec<bool> {
    let (mut seen, mut pending) = (vec![false; blocks], vec![0]);
    while let Some(block) = pending.pop() {
        if Some(block) != avoided && !std::mem::replace(&mut seen[block], true) {
            pending.extend(edges.iter().filter(|edge| edge.0 == block).map(|edge| edge.1));
        }
    }
    seen
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn agrees_with_the_definition(
        (blocks, edges) in (1..16usize).prop_flat_map(|n| (Just(n), vec((0..n, 0..n), 0..3 * n))),
    ) {
        let dominators = Dominators::new(blocks, edges.iter().copied());
        for (a, reachable) in reached(blocks, &edges, None).into_iter().enumerate() {
            prop_assert_eq!(dominators.is_reachable(a), reachable);
            for (b, has_way_round) in reached(blocks, &edges, Some(a)).into_iter().enumerate() {
                prop_assert_eq!(dominators.dominates(a, b), !has_way_round, "{} over {}", a, b);
            }
        }
    }
}

/// A chain of early exits and back edges takes the simple iterative algorithm quadratic time.
#[test]
fn handles_a_long_chain_of_early_exits() {
    let exit = 200_000;
    let edges = (0..exit).flat_map(|block| [(block, block + 1), (block, exit), (block, block / 2)]);
    let dominators = Dominators::new(exit + 1, edges);
    assert!(dominators.dominates(1, exit - 1) && dominators.dominates(0, exit));
    assert!(!dominators.dominates(1, exit));
}
