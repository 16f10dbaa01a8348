//! Mutations of any valid module, whatever its dialects.
//!
//! They keep dominance and types, and edit only blocks that are known to take any op. What an
//! unknown op asks beyond that they cannot know, so a few results fail the verifier. In
//! well-defined mode they leave indices, bounds and guards alone.

mod structure;
mod tweak;
mod values;

use ir::{Module, OpId, traits};

use crate::Generator;
use crate::builder::Builder;
use crate::dice::Dice;
use crate::site::{Site, takes_any_op};

/// Changes the op after the builder's site, or something near it.
type Mutator = for<'a> fn(&mut Builder<'_, 'a>, Option<&Module<'a>>) -> Option<()>;

/// Each with its weight, and its weight in well-defined mode. Those that add ops weigh little more
/// than those that take some away, so that cases grow slowly.
const MUTATORS: &[(usize, usize, Mutator)] = &[
    (6, 6, |b, _| values::insert(b)),
    (3, 0, |b, _| values::replace(b)),
    (4, 3, |b, _| values::delete(b)),
    (4, 2, |b, _| values::rewire(b)),
    (4, 0, |b, _| tweak::attribute(b)),
    (1, 0, |b, _| tweak::function(b)),
    (3, 1, |b, _| structure::wrap(b)),
    (1, 0, |b, _| structure::split_block(b)),
    (4, 0, structure::splice),
    (1, 0, structure::splice_function),
];

/// How many sites and mutators to try. A mutator that gives up may still have added operands.
const ATTEMPTS: usize = 8;

pub(crate) fn mutate<'a>(
    generator: Generator,
    module: &mut Module<'a>,
    donor: Option<&Module<'a>>,
    u: &mut arbitrary::Unstructured,
) -> bool {
    let weight =
        |&(wild, defined, _): &(_, _, _)| if generator.well_defined { defined } else { wild };
    (0..ATTEMPTS).any(|_| {
        let dice = Dice::new(u);
        let site = Site::draw(module, &dice);
        let mutator =
            dice.choose(MUTATORS.iter().flat_map(|row| std::iter::repeat_n(row.2, weight(row))));
        let mut b = Builder::new(generator, module, site, dice);
        b.budget = 1 + b.few(4);
        // A reduction must stay associative.
        let in_reduction = b.site.owners(b.module).any(|op| b.module[op].name == "scf.reduce");
        !(b.well_defined && in_reduction)
            && mutator.is_some_and(|mutator| mutator(&mut b, donor).is_some())
    })
}

/// The op after the site.
fn current(b: &Builder) -> Option<OpId> {
    b.module[b.site.block].ops.get(b.site.index).copied()
}

/// Whether the op can be moved or dropped: it is no terminator or symbol, and its block is free.
fn is_loose(module: &Module, op: OpId) -> bool {
    module[op].parent.is_some_and(|block| {
        let is_last = module[block].ops.last() == Some(&op);
        takes_any_op(module, block)
            && (!is_last || module[module.owner(block)].name == "builtin.module")
            && module[op].symbol().is_none()
            && !traits::is_symbol_table(module[op].name)
    })
}
