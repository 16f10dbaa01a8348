//! Dropping passes, their options, and the leave to use unregistered dialects.

use ir::{Case, text};

use crate::reduce::plan::{Plan, Source};

/// A plan that edits the flags at each site of a chunk, the last first, so that places stay true.
fn plan<'a, T: 'a>(source: Source<'a>, sites: Vec<T>, edit: fn(&mut Case, &T)) -> Plan<'a> {
    Plan::chunks(sites, move |chunk| {
        Some(source.best.with_flags(|case| chunk.iter().rev().for_each(|site| edit(case, site))))
    })
}

fn all_options(case: &Case) -> impl Iterator<Item = (usize, usize)> {
    let passes = case.pipeline.steps.iter().enumerate();
    passes.flat_map(|(pass, step)| (0..step.options.len()).map(move |option| (pass, option)))
}

pub fn passes(source: Source) -> Plan {
    let sites = (0..source.best.case.pipeline.steps.len()).collect();
    plan(source, sites, |case, &pass| drop(case.pipeline.steps.remove(pass)))
}

pub fn options(source: Source) -> Plan {
    plan(source, all_options(&source.best.case).collect(), |case, &(pass, option)| {
        case.pipeline.steps[pass].options.remove(option);
    })
}

/// Drops one item of an option such as `sizes=2,4,8`.
pub fn list_items(source: Source) -> Plan {
    let case = &source.best.case;
    let mut sites = Vec::new();
    for (pass, option) in all_options(case) {
        let value = case.pipeline.steps[pass].options[option].value.as_deref().unwrap_or_default();
        let items: Vec<_> = text::split_list(text::inside(value, "{").unwrap_or(value)).collect();
        for dropped in (0..items.len()).filter(|_| items.len() > 1) {
            let rest = [&items[..dropped], &items[dropped + 1..]].concat().join(",");
            let rest = if value.starts_with('{') { format!("{{{rest}}}") } else { rest };
            sites.push((pass, option, rest));
        }
    }
    plan(source, sites, |case, (pass, option, rest)| {
        case.pipeline.steps[*pass].options[*option].value = Some(rest.clone());
    })
    .singly()
}

pub fn leniency(source: Source) -> Plan {
    let sites = source.best.case.allow_unregistered.then_some(()).into_iter().collect();
    plan(source, sites, |case, ()| case.allow_unregistered = false)
}
