//! Dominators of a control-flow graph whose blocks are numbered from the entry, 0.
//!
//! This is Lengauer and Tarjan's algorithm. The simpler iterative one is quadratic on a long
//! chain of early exits.

use crate::{List, Module, RegionId};

/// Answers dominance queries in constant time.
pub struct Dominators {
    /// Where each reachable block's subtree starts and ends in a pre-order of the dominator tree.
    spans: Vec<Option<(usize, usize)>>,
}

impl Dominators {
    /// Analyses a graph of `blocks` blocks.
    pub fn new(blocks: usize, edges: impl IntoIterator<Item = (usize, usize)>) -> Self {
        let search = Search::new(blocks, edges);
        let dominator = search.immediate_dominators();
        // A dominator is visited before the blocks below it, so one sweep each way does.
        let mut size = vec![1; dominator.len()];
        for node in (1..dominator.len()).rev() {
            size[dominator[node]] += size[node];
        }
        let (mut start, mut used) = (vec![0; size.len()], vec![1; size.len()]);
        for node in 1..dominator.len() {
            start[node] = start[dominator[node]] + used[dominator[node]];
            used[dominator[node]] += size[node];
        }
        let span = |node: usize| (start[node], start[node] + size[node]);
        Dominators { spans: search.node_of.iter().map(|node| node.map(span)).collect() }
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

/// A depth-first search from the entry. A node is a reachable block, numbered in order of visit.
struct Search {
    node_of: Vec<Option<usize>>,
    parent: Vec<usize>,
    predecessors: Vec<List<usize>>,
}

impl Search {
    fn new(blocks: usize, edges: impl IntoIterator<Item = (usize, usize)>) -> Self {
        let mut successors = vec![List::new(); blocks];
        edges.into_iter().for_each(|(from, to)| successors[from].push(to));
        let mut search =
            Search { node_of: vec![None; blocks], parent: Vec::new(), predecessors: Vec::new() };
        let mut pending = Vec::from_iter((blocks > 0).then_some((0, 0)));
        while let Some((from, block)) = pending.pop() {
            let node = *search.node_of[block].get_or_insert_with(|| {
                let node = search.parent.len();
                search.parent.push(from);
                search.predecessors.push(List::new());
                pending.extend(successors[block].iter().map(|&next| (node, next)));
                node
            });
            search.predecessors[node].push(from);
        }
        search
    }

    fn immediate_dominators(&self) -> Vec<usize> {
        let nodes = self.parent.len();
        let mut forest = Forest {
            ancestor: vec![None; nodes],
            least: (0..nodes).collect(),
            semidominator: (0..nodes).collect(),
        };
        let (mut dominator, mut waiting) = (vec![0; nodes], vec![List::new(); nodes]);
        for node in (1..nodes).rev() {
            for &predecessor in &self.predecessors[node] {
                let least = forest.least_above(predecessor);
                let candidate = forest.semidominator[least];
                forest.semidominator[node] = forest.semidominator[node].min(candidate);
            }
            waiting[forest.semidominator[node]].push(node);
            let parent = self.parent[node];
            forest.ancestor[node] = Some(parent);
            for below in std::mem::take(&mut waiting[parent]) {
                let least = forest.least_above(below);
                dominator[below] =
                    if forest.semidominator[least] < parent { least } else { parent };
            }
        }
        for node in 1..nodes {
            if dominator[node] != forest.semidominator[node] {
                dominator[node] = dominator[dominator[node]];
            }
        }
        dominator
    }
}

/// The part of the search tree that has been dealt with, its paths shortened as they are walked.
struct Forest {
    ancestor: Vec<Option<usize>>,
    /// The node with the least semidominator from this one up to, but without, its `ancestor`.
    least: Vec<usize>,
    semidominator: Vec<usize>,
}

impl Forest {
    /// The node with the least semidominator from `node` up to, but without, its tree's root.
    fn least_above(&mut self, node: usize) -> usize {
        let path: List<usize> =
            std::iter::successors(Some(node), |&it| self.ancestor[it]).collect();
        for pair in path[..path.len() - 1].windows(2).rev() {
            let (lower, upper) = (pair[0], pair[1]);
            if self.semidominator[self.least[upper]] < self.semidominator[self.least[lower]] {
                self.least[lower] = self.least[upper];
            }
            self.ancestor[lower] = self.ancestor[upper];
        }
        self.least[node]
    }
}
