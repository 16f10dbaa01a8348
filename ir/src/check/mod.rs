//! The use-def checker, for arena IR and MLIR's live IR alike.
//!
//! It enforces each [`Rule`]. It does not look at types, attributes, symbols or terminators:
//! those are for MLIR's verifier. Like that verifier, it asks no dominance of a use that stands
//! directly in an unreachable block.

mod view;

use std::fmt;

use rustc_hash::FxHashMap;

use crate::dominance::Dominators;
pub use view::View;

/// An invariant of use-def chains.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    /// Each operand is a value that is in the IR.
    LiveOperand,
    /// Each successor is a block that is in the IR.
    LiveSuccessor,
    /// Each operand is in the use list of its value, and of no other.
    UseList,
    /// A branch stays in its region.
    SuccessorInRegion,
    /// A definition dominates its uses.
    Dominance,
    /// An isolated region uses no value from outside.
    Isolation,
}

/// One broken rule.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation<Op> {
    /// The op that holds the bad reference.
    pub op: Op,
    /// Its name.
    pub name: String,
    /// Which of its operands or successors.
    pub index: usize,
    /// What that breaks.
    pub rule: Rule,
}

impl<Op> fmt::Display for Violation<Op> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (slot, problem) = match self.rule {
            Rule::LiveOperand => ("operand", "refers to a value that is no longer in the IR"),
            Rule::LiveSuccessor => ("successor", "refers to a block that is no longer in the IR"),
            Rule::UseList => ("operand", "disagrees with the use list of its value"),
            Rule::SuccessorInRegion => ("successor", "is a block of another region"),
            Rule::Dominance => ("operand", "is not dominated by its definition"),
            Rule::Isolation => ("operand", "is defined outside its isolated region"),
        };
        write!(f, "{slot} #{} of '{}' {problem}", self.index, self.name)
    }
}

/// Checks all of `root`. Violations come in program order, those of use lists last.
pub fn check<V: View>(view: &V, root: V::Op) -> Vec<Violation<V::Op>> {
    let mut checker = Checker {
        view,
        values: FxHashMap::with_capacity_and_hasher(128, Default::default()),
        blocks: FxHashMap::default(),
        regions: 0,
        path: Vec::new(),
        operand_uses: FxHashMap::default(),
        violations: Vec::new(),
    };
    checker.collect(root, 0);
    checker.regions = 0;
    checker.check_op(root, 0);
    checker.check_use_lists();
    checker.violations
}

/// A place in the IR. Arguments are at position 0 of their block, and ops count from 1.
#[derive(Clone, Copy)]
struct Place {
    depth: usize,
    region: usize,
    block: usize,
    position: usize,
}

/// A region around the op being checked, and where in it that op's ancestor stands.
struct Frame<R> {
    handle: R,
    place: Place,
    /// `None` for a region of one block.
    dominators: Option<Dominators>,
}

struct Operand<V: View> {
    op: V::Op,
    index: usize,
    value: V::Value,
    /// Its rank in program order.
    order: usize,
    listed: bool,
}

struct Checker<'v, V: View> {
    view: &'v V,
    values: FxHashMap<V::Value, Place>,
    blocks: FxHashMap<V::Block, Place>,
    regions: usize,
    path: Vec<Frame<V::Region>>,
    operand_uses: FxHashMap<V::Use, Operand<V>>,
    violations: Vec<Violation<V::Op>>,
}

impl<V: View> Checker<'_, V> {
    fn next_region(&mut self) -> usize {
        self.regions += 1;
        self.regions
    }

    fn collect(&mut self, op: V::Op, depth: usize) {
        let view = self.view;
        for handle in view.regions(op) {
            let region = self.next_region();
            for (number, block) in view.blocks(handle).enumerate() {
                let place = Place { depth, region, block: number, position: 0 };
                self.blocks.insert(block, place);
                self.values.extend(view.arguments(block).map(|argument| (argument, place)));
                for (position, child) in (1..).zip(view.ops(block)) {
                    let place = Place { position, ..place };
                    self.values.extend(view.results(child).map(|result| (result, place)));
                    self.collect(child, depth + 1);
                }
            }
        }
    }

    fn report(&mut self, op: V::Op, index: usize, rule: Rule) {
        self.violations.push(Violation { op, name: self.view.name(op).into(), index, rule });
    }

    /// Values defined less deep than `isolated_at` are out of reach.
    fn check_op(&mut self, op: V::Op, mut isolated_at: usize) {
        let view = self.view;
        self.check_references(op, isolated_at);
        for handle in view.regions(op) {
            let (depth, region) = (self.path.len(), self.next_region());
            if view.is_isolated(op) {
                isolated_at = depth;
            }
            let place = Place { depth, region, block: 0, position: 0 };
            self.path.push(Frame { handle, place, dominators: self.dominators(handle, region) });
            for (number, block) in view.blocks(handle).enumerate() {
                for (position, child) in (1..).zip(view.ops(block)) {
                    self.path[depth].place = Place { block: number, position, ..place };
                    self.check_op(child, isolated_at);
                }
            }
            self.path.pop();
        }
    }

    #[inline(never)]
    fn dominators(&self, handle: V::Region, region: usize) -> Option<Dominators> {
        let view = self.view;
        let blocks = view.blocks(handle).count();
        let edges = view.blocks(handle).enumerate().flat_map(|(from, block)| {
            let targets = view.ops(block).last().into_iter().flat_map(|op| view.successors(op));
            let places = targets.filter_map(|target| self.blocks.get(&target));
            places.filter(move |to| to.region == region).map(move |to| (from, to.block))
        });
        (blocks > 1).then(|| Dominators::new(blocks, edges))
    }

    #[inline(never)]
    fn check_references(&mut self, op: V::Op, isolated_at: usize) {
        let view = self.view;
        for (index, value) in view.operands(op).enumerate() {
            let Some(&definition) = self.values.get(&value) else {
                self.report(op, index, Rule::LiveOperand);
                continue;
            };
            if let Some(rule) = self.scope_rule_broken(definition, isolated_at) {
                self.report(op, index, rule);
            }
            if let Some(node) = view.operand_use(op, index) {
                let order = self.operand_uses.len();
                self.operand_uses.insert(node, Operand { op, index, value, order, listed: false });
            }
        }
        let region = self.path.last().map(|frame| frame.place.region);
        for (index, target) in view.successors(op).enumerate() {
            match self.blocks.get(&target) {
                None => self.report(op, index, Rule::LiveSuccessor),
                Some(to) if Some(to.region) != region => {
                    self.report(op, index, Rule::SuccessorInRegion);
                }
                Some(_) => {}
            }
        }
    }

    fn scope_rule_broken(&self, definition: Place, isolated_at: usize) -> Option<Rule> {
        let unreachable = |frame: &Frame<V::Region>| {
            frame.dominators.as_ref().is_some_and(|d| !d.is_reachable(frame.place.block))
        };
        let undominated =
            || (!self.path.last().is_some_and(unreachable)).then_some(Rule::Dominance);
        let around = self.path.get(definition.depth);
        let Some(frame) = around.filter(|frame| frame.place.region == definition.region) else {
            return undominated();
        };
        if definition.depth < isolated_at {
            return Some(Rule::Isolation);
        }
        let in_order = definition.position < frame.place.position;
        let dominates = match &frame.dominators {
            None => in_order || self.view.is_graph(frame.handle),
            Some(_) if definition.block == frame.place.block => in_order,
            Some(dominators) => dominators.dominates(definition.block, frame.place.block),
        };
        if dominates { None } else { undominated() }
    }

    /// A listed use that is no live op's operand is allowed: a pass may leak a detached op.
    fn check_use_lists(&mut self) {
        if self.operand_uses.is_empty() {
            return;
        }
        for &value in self.values.keys() {
            for node in self.view.uses(value) {
                match self.operand_uses.get_mut(&node) {
                    Some(operand) if operand.value == value && !operand.listed => {
                        operand.listed = true;
                    }
                    // A cycle, or a list that has run into another value's.
                    Some(_) => break,
                    None => {}
                }
            }
        }
        let unlisted = self.operand_uses.values().filter(|operand| !operand.listed);
        let mut unlisted: Vec<_> = unlisted.map(|o| (o.order, o.op, o.index)).collect();
        unlisted.sort_unstable_by_key(|&(order, ..)| order);
        for (_, op, index) in unlisted {
            self.report(op, index, Rule::UseList);
        }
    }
}
