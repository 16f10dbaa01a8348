//! Short names for symbols. Values and blocks get theirs from MLIR's printer.

use ir::text;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::reduce::plan::{Plan, Source};

/// Renames symbols to `f`, `g`, `h`, `f1` and so on. `main` stays: runners look for it.
pub fn shorten<'a>(source: Source<'a>) -> Plan<'a> {
    let module = source.module;
    let names = module.live_ops().into_iter().filter_map(|op| module[op].symbol()).unique();
    let names: Vec<_> = names.collect();
    let taken: FxHashSet<_> = names.iter().copied().collect();
    let short = ["f", "g", "h"].map(String::from).into_iter().chain((1..).map(|n| format!("f{n}")));
    let mut free = short.filter(|name| !taken.contains(name.as_str())).peekable();
    let rename = |old: &'a str| {
        let new =
            free.next_if(|new| old != "main" && (new.len(), new.as_str()) < (old.len(), old))?;
        Some((old, new))
    };
    let sites = names.iter().copied().filter_map(rename).collect();
    source.chunks(sites, |module, renames| {
        let renames: FxHashMap<_, _> = renames.iter().map(|(old, new)| (*old, new)).collect();
        for op in module.live_ops() {
            if let Some(new) = module[op].symbol().and_then(|old| renames.get(old)) {
                let quoted = module.text(format_args!("\"{new}\""));
                module[op].set_attr("sym_name", quoted);
            }
        }
        let arena = module.arena();
        module.map_text(|value| {
            let mentions = text::sigil_words(value, b"@").map(|word| word.start + 1..word.end);
            let edits =
                mentions.filter_map(|name| Some((name.clone(), renames.get(&value[name])?)));
            match edits.collect_vec() {
                edits if edits.is_empty() => value,
                edits => arena.alloc_str(&super::text::splice(value, edits)),
            }
        });
    })
}
