//! Dominators of a control-flow graph whose blocks are numbered from the entry, 0.

use petgraph::algo::dominators::simple_fast;
use petgraph::graph::{DiGraph, NodeIndex};

use crate::{Module, RegionId};

/// Answers dominance queries in constant time.
pub struct Dominators {
    /// When a walk of the dominator tree enters and leaves each reachable block.
    spans: Vec<Option<(usize, usize)>>,
}

impl Dominators {
    /// Analyses a graph of `blocks` blocks.
    pub fn new(blocks: usize, edges: impl IntoIterator<Item = (usize, usize)>) -> Self {
        let graph = graph_of(blocks, edges);
        let mut spans = vec![None; blocks];
        if blocks > 0 {
            let entry = NodeIndex::new(0);
            let dominators = simple_fast(&graph, entry);
            let tree_edges = graph
                .node_indices()
                .filter_map(|b| Some((dominators.immediate_dominator(b)?.index(), b.index())));
            let tree = graph_of(blocks, tree_edges);
            let (mut pending, mut clock) = (vec![entry], 0);
            while let Some(block) = pending.pop() {
                clock += 1;
                match &mut spans[block.index()] {
                    Some((_, left)) => *left = clock,
                    span => {
                        *span = Some((clock, clock));
                        pending.push(block);
                        pending.extend(tree.neighbors(block));
                    }
                }
            }
        }
        Dominators { spans }
    }

    /// Analyses a region. Blocks are numbered by their place in it.
    pub fn of_region(module: &Module, region: RegionId) -> Self {
        let blocks = &module[region].blocks;
        let place: rustc_hash::FxHashMap<_, _> = blocks.iter().zip(0..).collect();
        let edges = blocks.iter().enumerate().flat_map(|(from, &block)| {
            let successors = module[block].ops.last().map_or(&[][..], |&op| &module[op].successors);
            let place = &place;
            successors.iter().filter_map(move |to| Some((from, *place.get(to)?)))
        });
        Dominators::new(blocks.len(), edges)
    }

    /// Whether a path leads from the entry to `block`.
    pub fn is_reachable(&self, block: usize) -> bool {
        self.spans[block].is_some()
    }

    /// Whether every path from the entry to `b` goes through `a`; so true if there is no path.
    pub fn dominates(&self, a: usize, b: usize) -> bool {
        match (self.spans[a], self.spans[b]) {
            (_, None) => true,
            (None, _) => false,
            (Some(a), Some(b)) => a.0 <= b.0 && b.1 <= a.1,
        }
    }
}

fn graph_of(blocks: usize, edges: impl IntoIterator<Item = (usize, usize)>) -> DiGraph<(), ()> {
    let mut graph = DiGraph::with_capacity(blocks, blocks);
    for _ in 0..blocks {
        graph.add_node(());
    }
    graph.extend_with_edges(edges.into_iter().map(|(a, b)| (NodeIndex::new(a), NodeIndex::new(b))));
    graph
}
