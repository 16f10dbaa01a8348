//! Dropping locations, attributes, and items inside attributes.

use ir::{Attr, Module, OpId, text};

use crate::reduce::edit::operands::{CASE_SEGMENTS, SEGMENTS};
use crate::reduce::edit::visible_ops;
use crate::reduce::plan::{Plan, Source};

/// Whether the attribute describes the op's shape, so that only other steps can change it.
pub fn is_structural(name: &str) -> bool {
    SEGMENTS.contains(&name) || [CASE_SEGMENTS, "function_type"].contains(&name)
}

/// The attributes and properties that a step may edit by themselves.
pub fn editable<'a>(module: &Module<'a>) -> Vec<(OpId, Attr<'a>)> {
    let of_op = |(op, _): (OpId, usize)| {
        let all = module[op].properties.iter().chain(&module[op].attributes);
        all.filter(|attr| !is_structural(attr.name)).map(move |&attr| (op, attr))
    };
    visible_ops(module).into_iter().flat_map(of_op).collect()
}

pub fn strip_locations(module: &mut Module, ops: &[OpId]) {
    for &op in ops {
        module[op].location = None;
        let arguments = module.blocks_of(op).flat_map(|block| module[block].arguments.clone());
        for argument in arguments.collect::<Vec<_>>() {
            module[argument].location = None;
        }
    }
}

/// Drops locations, and with the root's the sections that hold resources.
pub fn locations(source: Source) -> Plan {
    source.chunks(source.module.live_ops(), |module, ops| {
        strip_locations(module, ops);
        if ops == [module.root] {
            module.metadata.clear();
        }
    })
}

fn drop_attributes(source: Source, are_properties: bool) -> Plan {
    let module = source.module;
    let mut sites = editable(module);
    sites.retain(|(op, attr)| module[*op].properties.contains(attr) == are_properties);
    // MLIR fills such defaults in again, and custom syntax does not show them.
    sites.retain(|(_, attr)| !(are_properties && attr.value.ends_with("<none>")));
    source.chunks(sites, |module, sites| {
        sites.iter().for_each(|(op, attr)| module[*op].remove_attr(attr.name));
    })
}

pub fn discardable(source: Source) -> Plan {
    drop_attributes(source, false)
}

/// One at a time, since most properties are required.
pub fn properties(source: Source) -> Plan {
    drop_attributes(source, true).singly()
}

/// Drops items of an array or dictionary.
pub fn items(source: Source) -> Plan {
    let mut sites = Vec::new();
    for (op, attr) in editable(source.module) {
        let items = text::inside(attr.value, "[").or(text::inside(attr.value, "{"));
        let count = items.map_or(0, |items| text::split_list(items).count());
        sites.extend((0..count).map(|place| (op, attr, place)));
    }
    source.chunks(sites, |module, sites| {
        for run in sites.chunk_by(|a, b| (a.0, a.1, a.2 + 1) == *b) {
            let (op, Attr { name, value }, first) = run[0];
            let (open, close) = (&value[..1], &value[value.len() - 1..]);
            let mut items: Vec<_> = text::split_list(&value[1..value.len() - 1]).collect();
            items.drain(first..first + run.len());
            let value = module.text(format_args!("{open}{}{close}", items.join(", ")));
            module[op].set_attr(name, value);
        }
    })
}
