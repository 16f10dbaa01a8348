//! The store of examples. It is bounded: so many ops, and so many examples of each.

use arbitrary::Unstructured;
use ir::{Bump, Module, OpId};
use rand::SeedableRng;
use rand::rngs::SmallRng;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Definitions;
use super::editor::Editor;
use super::example::{self, Example};
use super::mutate::Setting;
use super::odds::{Odds, Token, hash};

/// Four times as many as upstream has.
const MAX_ENTRIES: usize = 10_000;
/// At about 600 bytes each, upstream's ops then take some 40 MB at most.
const MAX_EXAMPLES: usize = 32;
const MAX_ATTRIBUTES: usize = 48;
/// Longer values are mostly weights, which no pass cares about.
const MAX_ATTRIBUTE_TEXT: usize = 1024;
/// Past this many passes, a dialect would crowd out the others.
const MAX_PASSES_COUNTED: usize = 12;

/// Verified examples of ops, and a record of which changes to them the verifier accepts.
///
/// After [`program`](Self::program) and [`mutate`](Self::mutate), call
/// [`take_token`](Self::take_token) and pass the verifier's answer to [`judge`](Self::judge).
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Vocabulary {
    pub(super) store: Store,
    pub(super) odds: Odds,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Store {
    pub definitions: Definitions,
    pub entries: Vec<Entry>,
    pub families: Vec<Family>,
    by_name: FxHashMap<String, usize>,
    /// For each pass, the words of its name that say what it takes in.
    pass_words: Vec<Vec<String>>,
}

/// What is known of one op.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Entry {
    pub name: String,
    pub family: usize,
    /// For an op that cannot stand alone, these are of the op around it.
    pub examples: Vec<Example>,
    /// Names and values that it has been seen with, and whether each was a property.
    pub attributes: Vec<(String, String, bool)>,
    /// How many examples were offered that differed from those in store.
    offers: u64,
}

/// A dialect, or its intrinsics: those are many, and few passes touch them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Family {
    pub name: String,
    pub weight: usize,
    /// The entries that have examples.
    pub entries: Vec<usize>,
    /// How often its ops were found in each of [`Setting::HOMES`].
    pub homes: [u32; Setting::HOMES.len()],
}

impl Vocabulary {
    /// A vocabulary with no examples yet. Without definitions it relies on verdicts alone.
    pub fn new(definitions: Definitions) -> Self {
        Vocabulary { store: Store { definitions, ..Store::default() }, odds: Odds::default() }
    }

    /// Makes [`program`](Self::program) favour the dialects that these passes are named after.
    pub fn weigh_by_passes<'n>(&mut self, passes: impl IntoIterator<Item = &'n str>) {
        let words =
            |pass: &str| pass.split('-').take_while(|&w| w != "to").map(Into::into).collect();
        self.store.pass_words = passes.into_iter().map(words).collect();
        for family in &mut self.store.families {
            family.weight = weight(&family.name, &self.store.pass_words);
        }
    }

    /// The ops that it has examples of.
    pub fn ops(&self) -> impl Iterator<Item = &str> {
        let entries = self.store.entries.iter();
        entries.filter(|entry| !entry.examples.is_empty()).map(|entry| entry.name.as_str())
    }

    /// Takes examples from a program that passed the verifier. Returns how many it kept.
    pub fn learn(&mut self, module: &Module) -> usize {
        if module.aliases.is_empty() {
            return self.store.learn(module);
        }
        let mut module = module.clone();
        module.inline_aliases(MAX_ATTRIBUTE_TEXT);
        self.store.learn(&module)
    }

    /// A function of a few chained ops. `focus` has names of ops or dialects to draw them from.
    pub fn program<'a>(
        &mut self,
        arena: &'a Bump,
        focus: &[&str],
        u: &mut Unstructured,
    ) -> Module<'a> {
        let mut module = Module::new(arena);
        self.editor(&mut module, u).compose(focus);
        module
    }

    /// Makes one change to a valid program of any dialects. If false, the program is as it was.
    pub fn mutate(&mut self, module: &mut Module, u: &mut Unstructured) -> bool {
        self.editor(module, u).mutate()
    }

    /// The choices made since the last call.
    pub fn take_token(&mut self) -> Token {
        self.odds.take_token()
    }

    /// Learns from the verifier: `error` is its message, or `None` if the program was valid.
    pub fn judge(&mut self, token: Token, error: Option<&str>) {
        self.odds.judge(token, error);
    }

    fn editor<'e, 'a>(
        &'e mut self,
        module: &'e mut Module<'a>,
        u: &mut Unstructured,
    ) -> Editor<'e, 'a> {
        // Choices are retried until one is dared, which would use up any number of bytes.
        let rng = SmallRng::seed_from_u64(u.arbitrary().unwrap_or_default());
        Editor { store: &self.store, odds: &mut self.odds, module, rng }
    }
}

fn family_of(op: &str) -> &str {
    let end = op.find(".intr.").map(|at| at + ".intr".len()).or(op.find('.'));
    &op[..end.unwrap_or(op.len())]
}

fn weight(family: &str, pass_words: &[Vec<String>]) -> usize {
    // Passes spell `sparse_tensor` as `sparse`, `acc` as `openacc` and `omp` as `openmp`.
    let stem = family.split('_').next().unwrap_or(family);
    let names_it = |word: &String| word == stem || word.strip_prefix("open") == Some(stem);
    let passes = pass_words.iter().filter(|words| words.iter().any(names_it)).count();
    if family.contains('.') { 1 } else { 1 + 2 * passes.min(MAX_PASSES_COUNTED) }
}

impl Store {
    pub fn entry(&self, op: &str) -> Option<&Entry> {
        self.by_name.get(op).map(|&index| &self.entries[index])
    }

    /// The weight of an op's family.
    pub fn weight_of(&self, op: &str) -> usize {
        weight(family_of(op), &self.pass_words)
    }

    fn entry_index(&mut self, op: &str) -> Option<usize> {
        if let Some(&index) = self.by_name.get(op) {
            return Some(index);
        } else if self.entries.len() >= MAX_ENTRIES {
            return None;
        }
        let name = family_of(op);
        let family = self.families.iter().position(|family| family.name == name);
        let family = family.unwrap_or_else(|| {
            let weight = self.weight_of(op);
            self.families.push(Family { name: name.into(), weight, ..Family::default() });
            self.families.len() - 1
        });
        self.by_name.insert(op.into(), self.entries.len());
        self.entries.push(Entry { name: op.into(), family, ..Entry::default() });
        Some(self.entries.len() - 1)
    }

    fn learn(&mut self, module: &Module) -> usize {
        let ops = module.live_ops();
        let mut sizes = vec![1; module.op_capacity()];
        for &op in ops.iter().rev() {
            if let Some(parent) = module.parent_op(op) {
                sizes[parent.index()] += sizes[op.index()];
            }
        }
        let mut tables = FxHashMap::default();
        let mut kept = 0;
        for &op in &ops {
            let Some(index) = self.entry_index(module[op].name) else { continue };
            let signature = example::signature(module, op);
            let Some(place) = self.entries[index].place_for(signature) else { continue };
            self.entries[index].note_attributes(module, op);
            let mut around = std::iter::once(op).chain(module.ancestors(op));
            let unit =
                around.find(|&op| sizes[op.index()] > example::MAX_OPS || self.is_unit(module, op));
            let Some(unit) = unit.filter(|unit| sizes[unit.index()] <= example::MAX_OPS) else {
                continue;
            };
            let table = module
                .ancestors(unit)
                .find(|&op| self.definitions.is_symbol_table(module[op].name));
            let Some(table) = table else { continue };
            let table = tables.entry(table).or_insert_with(|| symbols_in(module, table));
            if let Some(example) = Example::cut(module, unit, table, &self.definitions, signature) {
                self.keep(index, place, example, Setting::home_of(module, unit));
                kept += 1;
            }
        }
        kept
    }

    /// Whether an op makes sense away from its parent.
    fn is_unit(&self, module: &Module, op: OpId) -> bool {
        let Some(parent) = module.parent_op(op) else { return false };
        let stands_alone = match self.definitions.ops.get(module[op].name) {
            Some(definition) if definition.parents == ["ModuleOp"] => true,
            Some(definition) => definition.stands_alone(),
            None => !self.definitions.is_terminator(module, op),
        };
        // A function is the frame of every program, and other symbols need their kind of module.
        let is_misplaced = module[op].symbol().is_some()
            && self.definitions.is_symbol_table(module[parent].name)
            && (module[op].name == "func.func" || module[parent].name != "builtin.module");
        stands_alone && !is_misplaced && module[op].successors.is_empty()
    }

    fn keep(&mut self, index: usize, place: usize, example: Example, home: usize) {
        let entry = &mut self.entries[index];
        let family = &mut self.families[entry.family];
        family.homes[home] = family.homes[home].saturating_add(1);
        if entry.examples.is_empty() {
            family.entries.push(index);
        }
        match entry.examples.get_mut(place) {
            Some(old) => *old = example,
            None => entry.examples.push(example),
        }
    }
}

fn symbols_in<'a>(module: &Module<'a>, table: OpId) -> FxHashMap<&'a str, OpId> {
    let children = module.blocks_of(table).flat_map(|block| &module[block].ops);
    children.filter_map(|&op| Some((module[op].symbol()?, op))).collect()
}

impl Entry {
    /// Where a new example would go. Sampling as from a reservoir makes learning ever cheaper.
    fn place_for(&mut self, signature: u64) -> Option<usize> {
        if self.examples.iter().any(|example| example.signature == signature) {
            return None;
        }
        self.offers += 1;
        let place = (hash((signature, self.offers)) % self.offers) as usize;
        let has_room = self.examples.len() < MAX_EXAMPLES;
        (place < MAX_EXAMPLES).then_some(if has_room { self.examples.len() } else { place })
    }

    fn note_attributes(&mut self, module: &Module, op: OpId) {
        for (position, attr) in example::attributes(module, op).enumerate() {
            let is_known =
                self.attributes.iter().any(|(n, v, _)| n == attr.name && v == attr.value);
            if is_known || attr.value.len() > MAX_ATTRIBUTE_TEXT || is_structural(attr) {
                continue;
            }
            if self.attributes.len() >= MAX_ATTRIBUTES {
                self.attributes.swap_remove(hash(attr) as usize % MAX_ATTRIBUTES);
            }
            let is_property = position < module[op].properties.len();
            self.attributes.push((attr.name.into(), attr.value.into(), is_property));
        }
    }
}

/// Whether an attribute only makes sense with this op's operands, or this program's symbols.
pub(super) fn is_structural(attr: ir::Attr) -> bool {
    matches!(attr.name, "sym_name" | "function_type" | "operandSegmentSizes" | "resultSegmentSizes")
        || attr.value.contains('@')
}
