//! Regions of several blocks, joined by the branches of cf, llvm or spirv.
//!
//! The graph comes first, then the blocks in order. Each reachable block has an edge from an
//! earlier one, so its dominators are filled before it. Other edges go anywhere, which gives
//! irreducible loops. In well-defined mode a block's first argument is fuel, and each backward
//! edge burns some.

use ir::dominance::Dominators;
use ir::{BlockId, List, OpId, ValueId};
use itertools::Itertools;

use crate::builder::Builder;
use crate::dialects::arith;
use crate::functions::Host;
use crate::site::defined_before;
use crate::types::COMMON;

/// Enough for two nested loops with several exits.
const MAX_BLOCKS: usize = 8;

/// The dialect of a terminator.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Branches {
    Cf,
    Llvm,
    Spirv,
}

impl Branches {
    pub fn draw(b: &Builder) -> Self {
        match b.frame.host {
            _ if b.frame.in_spirv_module => Branches::Spirv,
            // SPIR-V's terminators must be in a function.
            Host::Nothing => Branches::Cf,
            _ if b.swarm.foreign_terminators && b.one_in(2) => {
                b.pick(&[Branches::Llvm, Branches::Spirv, Branches::Cf])
            }
            Host::Llvm => Branches::Llvm,
            Host::Spirv => Branches::Spirv,
            Host::Func | Host::Gpu => Branches::Cf,
        }
    }
}

/// Continues the entry block at the site with a graph of about `rows` rows. `exit` ends each
/// block that has no successor.
pub(crate) fn build<'b, 'a>(
    b: &mut Builder<'b, 'a>,
    rows: usize,
    exit: &dyn Fn(&mut Builder<'b, 'a>),
) {
    let successors = draw_graph(b);
    let edges =
        successors.iter().enumerate().flat_map(|(from, to)| to.iter().map(move |&to| (from, to)));
    let dominators = Dominators::new(successors.len(), edges);
    let rows_of_block = |b: &Builder| b.below(2 * rows / successors.len() + 2);
    b.fill(rows_of_block(b));

    let region = b.module[b.site.block].parent;
    let mut blocks = vec![b.site.block];
    for _ in 1..successors.len() {
        let arguments = argument_types(b);
        blocks.push(b.module.add_block(region, &arguments));
    }
    let end = |b: &mut Builder<'b, 'a>, place: usize| match successors[place].is_empty() {
        true => exit(b),
        false => branch_from(b, place, &successors[place], &blocks),
    };
    end(b, 0);
    for (place, &block) in blocks.iter().enumerate().skip(1) {
        let outer = b.site.visible.len();
        for earlier in (1..place).filter(|&earlier| dominators.dominates(earlier, place)) {
            b.site.visible.extend(defined_before(b.module, blocks[earlier], usize::MAX));
        }
        b.inside(block, |b| {
            b.fill(rows_of_block(b));
            end(b, place);
        });
        b.site.visible.truncate(outer);
        if b.swarm.cycles && !dominators.is_reachable(place) {
            tie_cycle(b, block);
        }
    }
    if b.one_in(4) {
        blocks[1..].rotate_left(1);
        b.module[region].blocks = blocks.into();
    }
}

/// The successors of each block.
fn draw_graph(b: &Builder) -> Vec<List<usize>> {
    let count = 2 + b.few(MAX_BLOCKS - 1).max(b.below(3));
    let mut successors = vec![List::new(); count];
    for block in 1..count {
        if !(b.swarm.unreachable_blocks && b.one_in(3)) {
            successors[block - 1 - b.few(block)].push(block);
        }
    }
    let has_loops = !b.one_in(3);
    for (block, targets) in successors.iter_mut().enumerate() {
        let is_last = block + 1 == count;
        // A last block that branches may leave the region without an exit.
        let extra =
            if is_last { usize::from(has_loops && b.wild(8)) } else { b.pick(&[1, 0, 1, 1, 2]) };
        for _ in 0..extra {
            let first = if has_loops { 1 } else { block + 1 };
            targets.push(first + b.below(count - first));
        }
        b.shuffle(targets);
        if b.well_defined
            && let Some(&back) = targets.iter().find(|&&to| to <= block)
        {
            let onward = targets.iter().copied().find(|&to| to > block).unwrap_or(block + 1);
            // Edges that first reach a block stay, or the order of dominators would be lost.
            *targets = match targets.iter().filter(|&&to| to > block).count() {
                0 | 1 => List::from_slice(&[back, onward]),
                _ => targets.iter().copied().filter(|&to| to > block).collect(),
            };
        }
    }
    successors
}

fn argument_types<'a>(b: &Builder<'_, 'a>) -> List<&'a str> {
    let mut types =
        match b.swarm.foreign_terminators || matches!(b.frame.host, Host::Llvm | Host::Spirv) {
            true => (0..b.few(3)).map(|_| b.pick(COMMON)).collect(),
            false => b.carried_types(b.few(4)),
        };
    if b.well_defined {
        types.insert(0, "i32");
    }
    types
}

fn branch_from(b: &mut Builder, place: usize, successors: &[usize], blocks: &[BlockId]) {
    let targets: List<_> = successors.iter().map(|&to| blocks[to]).collect();
    if !b.well_defined {
        return branch(b, Branches::draw(b), &targets);
    }
    let mut fuel = match place {
        0 => b.integer("i32", b.between(1, 5)),
        _ => b.module[blocks[place]].arguments[0],
    };
    let mut condition = None;
    if successors[0] <= place {
        let (zero, one) = (b.integer("i32", 0), b.integer("i32", 1));
        condition = Some(arith::compare(b, arith::SIGNED_LESS, zero, fuel));
        fuel = b.binary("arith.subi", fuel, one);
    }
    emit_branch(b, Branches::Cf, &targets, condition, Some(fuel));
}

/// Ends the block with a branch to one or more targets.
pub(crate) fn branch(b: &mut Builder, dialect: Branches, targets: &[BlockId]) {
    emit_branch(b, dialect, targets, None, None);
}

fn emit_branch(
    b: &mut Builder,
    dialect: Branches,
    targets: &[BlockId],
    condition: Option<ValueId>,
    fuel: Option<ValueId>,
) {
    let pass_to = |&target: &BlockId| -> List<ValueId> {
        let types = b.module.types_of(&b.module[target].arguments);
        fuel.into_iter().chain(b.values(&types[usize::from(fuel.is_some())..])).collect()
    };
    let passed: Vec<_> = targets.iter().map(pass_to).collect();
    let [jump, fork, switch] = match dialect {
        Branches::Cf => ["cf.br", "cf.cond_br", "cf.switch"],
        Branches::Llvm => ["llvm.br", "llvm.cond_br", "llvm.switch"],
        Branches::Spirv => ["spirv.Branch", "spirv.BranchConditional", "spirv.Switch"],
    };
    let has_switch = dialect != Branches::Spirv || b.version >= 22;
    let prefers_switch = has_switch && condition.is_none() && b.one_in(8);
    let op = match &passed[..] {
        [only] if !prefers_switch => b.emit(jump, only, &[], &[]),
        [yes, no] if !prefers_switch => {
            let condition = condition.unwrap_or_else(|| b.condition());
            b.emit_grouped(fork, &[&[condition], yes, no], &[], &[])
        }
        _ if has_switch => emit_switch(b, switch, &passed),
        // Dropping edges only adds to what dominates a block.
        _ => return emit_branch(b, dialect, &targets[..2], condition, fuel),
    };
    b.module[op].successors = targets.into();
}

/// The first of `passed` goes to the default target.
fn emit_switch<'a>(b: &mut Builder<'_, 'a>, name: &'a str, passed: &[List<ValueId>]) -> OpId {
    let ty = b.pick(&["i32", "i32", "i64", "i8"]);
    let (flag, cases) = (b.value(ty), &passed[1..]);
    let (first, gap) = (b.between(-1, 2), b.between(1, 3));
    let numbers = (0..cases.len() as i64).map(|case| first + case * gap);
    let numbers = match cases.len() {
        0 => "",
        count => text!(b, "dense<[{}]> : vector<{count}x{ty}>", numbers.format(", ")),
    };
    let key = if name == "spirv.Switch" { "literals" } else { "case_values" };
    let segments = b.array("i32", cases.iter().map(|values| values.len()));
    let groups = [&[flag][..], &passed[0], &cases.iter().flatten().copied().collect_vec()];
    b.emit_grouped(name, &groups, &[], &[(key, numbers), ("case_operand_segments", segments)])
}

/// Makes an op use its own result or a later one, as graph regions and unreachable blocks allow.
pub(crate) fn tie_cycle(b: &mut Builder, block: BlockId) -> Option<()> {
    let ops = &b.module[block].ops;
    // Affine's verifiers follow operands, and would not come back.
    let users = (0..ops.len()).filter(|&place| {
        let op = &b.module[ops[place]];
        !op.operands.is_empty() && op.regions.is_empty() && op.dialect() != "affine"
    });
    let place = b.choose(users)?;
    let user = ops[place];
    let operand = b.below(b.module[user].operands.len());
    let ty = b.ty(b.module[user].operands[operand]);
    let later = ops[place..].iter().flat_map(|&op| &b.module[op].results);
    b.module[user].operands[operand] =
        b.choose(later.copied().filter(|&value| b.ty(value) == ty))?;
    Some(())
}
