//! The steps, one file for each kind, and the order in which they are tried.
//!
//! A step need not make sure that its candidates are valid or simpler: the gate sees to both.

mod attributes;
mod blocks;
mod calls;
mod constants;
mod flags;
mod names;
mod ops;
mod regions;
mod slots;
mod text;
mod types;
mod values;

use ir::Module;

use super::edit::repair::StandIn::{Argument, Constant, Earliest, Nearest};
use super::plan::{Plan, Source, Step};
use ops::Operand;

/// The steps for one form of program, those that gain the most first.
pub struct Schedule {
    /// Steps that make a large program small.
    pub bulk: Vec<Step>,
    /// Steps for a program that is small, or that the others cannot shrink.
    pub fine: Vec<Step>,
}

fn step(plan: impl for<'a> Fn(Source<'a>) -> Plan<'a> + 'static) -> Step {
    Box::new(plan)
}

pub fn of_flags() -> Vec<Step> {
    vec![step(flags::passes), step(flags::options), step(flags::list_items), step(flags::leniency)]
}

pub fn of_text() -> Schedule {
    Schedule {
        bulk: vec![step(text::statements), step(text::lines)],
        fine: vec![
            step(text::group_contents),
            step(text::group_frames),
            step(text::list_items),
            step(text::tokens),
            step(text::token_runs),
            step(text::characters),
        ],
    }
}

pub fn of_structure() -> Schedule {
    let mut bulk = vec![step(|s| constants::large(s, 1)), step(|s| constants::large(s, 0))];
    bulk.extend((1..=ops::LEVELS).map(|level| step(move |s| ops::at_level(s, level))));
    bulk.extend([
        step(blocks::remove),
        step(|s| regions::hoist(s, 0, Argument)),
        step(|s| ops::bypass(s, Operand::Latest)),
        step(|s| ops::replace(s, Constant(1))),
        step(blocks::merge),
    ]);
    let fine = vec![
        step(slots::unused_inputs),
        step(slots::function_results),
        step(slots::carried),
        step(slots::block_arguments),
        step(regions::clear),
        step(|s| regions::hoist(s, 1, Argument)),
        step(|s| regions::hoist(s, 0, Earliest)),
        step(|s| regions::hoist(s, 0, Constant(0))),
        step(regions::drop_one),
        step(calls::inline),
        step(blocks::straighten),
        step(blocks::leave_early),
        step(blocks::drop_case),
        step(|s| ops::bypass(s, Operand::First).singly()),
        step(|s| ops::bypass(s, Operand::Last).singly()),
        step(|s| ops::replace(s, Nearest).singly()),
        step(|s| ops::replace(s, Earliest).singly()),
        step(|s| ops::replace(s, Constant(0)).singly()),
        step(ops::with_users),
        step(ops::last_in_block),
        step(calls::return_operand),
        step(slots::inputs),
        step(slots::lone),
        step(values::use_earliest),
        step(attributes::locations),
        step(attributes::discardable),
        step(attributes::properties),
        step(attributes::items),
        step(constants::splats),
        step(types::extents),
        step(types::replace),
        step(constants::zeros),
        step(constants::numbers),
        step(names::shorten),
    ];
    Schedule { bulk, fine }
}

/// Takes out at once what makes a file long and seldom matters: large constants and locations.
pub fn shed_bulk(module: &mut Module) {
    constants::shrink_all_large(module);
    attributes::strip_locations(module, &module.live_ops());
}
