//! Aliases and resources that nothing uses any more. Every candidate sheds them.

use ir::{Module, text};
use rustc_hash::FxHashSet;

pub fn drop_unused(module: &mut Module) {
    if module.aliases.is_empty() && module.metadata.is_empty() {
        return;
    }
    let mut used = Used::default();
    for id in module.live_ops() {
        let op = &module[id];
        let arguments = module.blocks_of(id).flat_map(|block| &module[block].arguments);
        let values = op.results.iter().chain(arguments).map(|&value| module[value]);
        let of_values = values.flat_map(|value| value.location.into_iter().chain([value.ty]));
        let attributes = op.properties.iter().chain(&op.attributes).map(|attr| attr.value);
        let texts = of_values.chain(attributes).chain(op.opaque_properties).chain(op.location);
        texts.for_each(|text| used.note(text));
    }
    // From the last alias to the first, since each can only use those before it.
    module.aliases.reverse();
    module.aliases.retain(|alias| {
        let stays = used.aliases.contains(alias.name);
        if stays {
            used.note(alias.value);
        }
        stays
    });
    module.aliases.reverse();
    let sections = std::mem::take(&mut module.metadata);
    module.metadata = sections.into_iter().filter_map(|s| used.prune_section(module, s)).collect();
}

#[derive(Default)]
struct Used<'a> {
    aliases: FxHashSet<&'a str>,
    resources: FxHashSet<&'a str>,
}

impl<'a> Used<'a> {
    fn note(&mut self, source: &'a str) {
        self.aliases.extend(text::sigil_words(source, b"#!").map(|word| &source[word]));
        let mentions = source.split("dense_resource<").skip(1);
        self.resources.extend(mentions.filter_map(|rest| Some(rest.split_once('>')?.0.trim())));
    }

    fn prune_section(&self, module: &Module<'a>, section: &'a str) -> Option<&'a str> {
        let entries = section.strip_prefix("{-#").and_then(|rest| rest.strip_suffix("#-}"));
        let Some(entries) = entries else { return Some(section) };
        let kept = self.prune(entries, &["dialect_resources", "builtin"]);
        (!kept.is_empty()).then(|| module.text(format_args!("{{-# {kept} #-}}")))
    }

    /// Drops the unused entries of the dictionary that `path` leads to. Only the builtin dialect's
    /// resources are known to be referred to by `dense_resource` alone.
    fn prune(&self, entries: &str, path: &[&str]) -> String {
        let kept = text::split_list(entries).filter_map(|entry| {
            let (key, value) = text::split_once(entry, b':')?;
            match (path, text::inside(value, "{")) {
                ([], _) => self.resources.contains(key).then(|| entry.to_string()),
                ([next, rest @ ..], Some(inner)) if key == *next => {
                    let inner = self.prune(inner, rest);
                    (!inner.is_empty()).then(|| format!("{key}: {{ {inner} }}"))
                }
                _ => Some(entry.to_string()),
            }
        });
        itertools::join(kept, ", ")
    }
}
