//! Whole programs: a function of a few examples, chained by their types.

use ir::{Module, OpId};
use rand::Rng;
use rand::seq::IndexedRandom;

use super::editor::{Editor, Site, is_unreferenced, pick, returns, update_signature};
use super::example::Example;
use super::mutate::Setting;
use super::odds::hash;
use super::vocabulary::Entry;

/// Most programs are short: a pass gives up at the first op that it cannot handle.
const LENGTHS: [usize; 10] = [1, 1, 1, 2, 2, 2, 3, 3, 4, 6];
/// How many examples are looked at to find one that takes a value at hand.
const DRAWS: usize = 6;
/// How many examples may be refused for each that is wanted.
const ATTEMPTS: usize = 6;

/// Adds an empty `func.func` to a module. Gives the place before its `func.return`.
pub(super) fn add_function(module: &mut Module) -> Site {
    let function = module.create_op("func.func", &[], &[]);
    module[function].set_attr("function_type", "() -> ()");
    module[function].set_attr("sym_name", "\"entry\"");
    module.append(module.body(), function);
    let region = module.add_region(function);
    let block = module.add_block(region, &[]);
    let exit = module.create_op("func.return", &[], &[]);
    module.append(block, exit);
    Site { block, index: 0, visible: Vec::new(), function: Some(function) }
}

impl<'e> Editor<'e, '_> {
    pub fn compose(&mut self, focus: &[&str]) {
        let mut site = add_function(self.module);
        let Some(first) = self.draw_entry(focus) else { return };
        let guest = self.draw_entry(&[]).filter(|_| self.chance(20)).unwrap_or(first);
        let length = pick(&mut self.rng, &LENGTHS);
        let mut placed = 0;
        for attempt in 0..length * ATTEMPTS {
            let next = |editor: &mut Self| match editor.rng.random_range(0..10) {
                _ if attempt == 0 => Some(first),
                // Folders look for an op that is fed by its own kind.
                0 => Some(first),
                1..5 if !focus.is_empty() => editor.draw_entry(focus),
                1..8 => editor.draw_kin(first),
                _ => editor.draw_kin(guest),
            };
            placed += usize::from(self.extend(&mut site, next).is_some());
            if placed == length {
                break;
            }
        }
        if self.chance(92) {
            return_unused(self.module);
        }
        let homes = self.store.families[first.family].homes;
        let home = (0..homes.len()).collect::<Vec<_>>();
        let home = home.choose_weighted(&mut self.rng, |&home| homes[home].isqrt());
        if self.chance(40) {
            self.mutate();
        }
        if let Ok(&home) = home {
            self.resettle(Setting::HOMES[home]);
        }
    }

    /// An op that `focus` names, or of a dialect that it names, or else of any dialect by weight.
    pub fn draw_entry(&mut self, focus: &[&str]) -> Option<&'e Entry> {
        let store = self.store;
        let wanted = focus.choose(&mut self.rng);
        let named = wanted.and_then(|name| store.entry(name));
        if let Some(entry) = named.filter(|entry| !entry.examples.is_empty()) {
            return Some(entry);
        }
        let dialect = wanted.and_then(|name| name.split('.').next());
        let families = &store.families;
        let family =
            families.iter().find(|f| Some(f.name.as_str()) == dialect && !f.entries.is_empty());
        let family = family.or_else(|| {
            // A dialect of a handful of ops is soon exhausted.
            let weight = |f: &super::vocabulary::Family| f.weight * f.entries.len().min(16);
            families.choose_weighted(&mut self.rng, weight).ok()
        })?;
        Some(&store.entries[*family.entries.choose(&mut self.rng)?])
    }

    /// An op of the same family.
    pub fn draw_kin(&mut self, entry: &Entry) -> Option<&'e Entry> {
        let store = self.store;
        Some(&store.entries[*store.families[entry.family].entries.choose(&mut self.rng)?])
    }

    /// Places an example of an op that `next` offers, if possible one that uses the latest value.
    pub fn extend(
        &mut self,
        site: &mut Site,
        mut next: impl FnMut(&mut Self) -> Option<&'e Entry>,
    ) -> Option<OpId> {
        let latest = site.visible.last().map(|&value| self.module[value].ty);
        let wanted = latest.map(hash);
        let takes_it = |example: &&Example| wanted.is_none_or(|ty| example.inputs.contains(&ty));
        let mut drawn = None;
        for _ in 0..if self.chance(50) { DRAWS } else { 1 } {
            let examples = &next(self)?.examples;
            let (before, after) =
                examples.split_at(self.rng.random_range(0..examples.len().max(1)));
            let fitting = after.iter().chain(before).find(takes_it);
            drawn = fitting.or(after.first());
            if fitting.is_some() {
                break;
            }
        }
        let example = drawn?;
        let mut instance = example.parse(self.module.arena())?;
        if let Some(latest) = latest.filter(|_| !takes_it(&example)) {
            self.adapt(&mut instance, latest);
        }
        self.place(site, &instance, example.signature)
    }
}

/// Makes each `func.func` that returns nothing, and that nothing calls, return its unused results.
///
/// They would otherwise be erased before any pattern saw them.
pub fn return_unused(module: &mut Module) {
    let uses = module.uses();
    for function in module.live_ops() {
        if module[function].name != "func.func" || !is_unreferenced(module, function) {
            continue;
        }
        let [exit] = returns(module, function)[..] else { continue };
        let Some(block) = module[exit].parent.filter(|_| module[exit].operands.is_empty()) else {
            continue;
        };
        let results = module[block].ops.iter().flat_map(|&op| module[op].results.iter().copied());
        let returnable = |&value: &_| uses.of(value).is_empty() && can_return(module[value].ty);
        module[exit].operands = results.filter(returnable).collect();
        if !module[exit].operands.is_empty() {
            update_signature(module, function);
        }
    }
}

/// Whether returning a value of this type keeps its producer alive without upsetting a verifier.
/// Those of OpenMP and OpenACC allow only their own ops as users of their handles.
pub(super) fn can_return(ty: &str) -> bool {
    !ty.starts_with("!omp.") && !ty.starts_with("!acc.")
}
