//! Feedback that does not dry up with block coverage: which op a pass rewrote, in what setting.

use std::hash::BuildHasher;

use anyhow::Result;
use memmap2::MmapMut;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::super::protocol::Activity;
use super::capi::Handle;
use super::live::Live;
use super::snapshot::Entry;

/// Room for the few hundred thousand rewrites of a long campaign, with few collisions.
const SEEN_BITS: usize = 1 << 25;

#[derive(Clone, Copy, PartialEq, Hash)]
enum Fate {
    Made,
    Changed,
    Erased,
}

/// Remembers the rewrites that any child of this worker has seen.
pub struct Rewrites {
    seen: MmapMut,
    /// For types of the warm context.
    type_classes: FxHashMap<Handle, u64>,
    before: FxHashMap<Handle, usize>,
}

impl Rewrites {
    pub fn new() -> Result<Self> {
        let file = super::super::memory_file(c"rewrites")?;
        file.set_len(SEEN_BITS as u64 / 8)?;
        // SAFETY: only the one child that is serving uses the mapping.
        let seen = unsafe { MmapMut::map_mut(&file)? };
        Ok(Rewrites { seen, type_classes: Default::default(), before: Default::default() })
    }

    fn is_new(&mut self, key: u64) -> bool {
        let bit = key as usize % SEEN_BITS;
        let (byte, mask) = (&mut self.seen[bit / 8], 1 << (bit % 8));
        let new = *byte & mask == 0;
        *byte |= mask;
        new
    }

    /// Notes what a step did. Both snapshots are of IR that the verifier accepts.
    pub fn record(
        &mut self,
        live: &Live,
        (step, pass): (usize, &str),
        (before, after): (&[Entry], &[Entry]),
        activity: &mut Activity,
    ) {
        self.before.clear();
        self.before.extend(before.iter().enumerate().map(|(index, entry)| (entry.op, index)));
        let mut fates = Vec::new();
        for entry in after {
            match self.before.remove(&entry.op) {
                None => fates.push((entry, Fate::Made)),
                Some(old) if before[old].digest != entry.digest => {
                    fates.push((entry, Fate::Changed))
                }
                Some(_) => {}
            }
        }
        fates.extend(self.before.values().map(|&old| (&before[old], Fate::Erased)));

        let name = |identifier| live.text_of_identifier(identifier);
        let dialect = |entry: &Entry| name(entry.name).split('.').next();
        // Any greedy pass folds and erases any op. That is new once, not once for each pass.
        let is_made =
            |&(entry, fate): &(&Entry, _)| fate == Fate::Made && !is_constant(name(entry.name));
        let author = fates.iter().any(is_made).then_some(pass);
        let mut made_dialects = FxHashSet::default();
        for &(entry, fate) in &fates {
            let rewrite = FxBuildHasher.hash_one((author, name(entry.name), fate));
            if self.is_new(rewrite) && fate == Fate::Erased && author.is_some() {
                activity.acted_on.push((step, name(entry.name).into()));
            }
            if fate == Fate::Made {
                made_dialects.insert(dialect(entry));
                continue;
            }
            let class =
                *self.type_classes.entry(entry.ty).or_insert_with(|| class_of(live, entry.ty));
            let place = FxBuildHasher.hash_one((rewrite, name(entry.parent_name)));
            for setting in [place, FxBuildHasher.hash_one((rewrite, class))] {
                if self.is_new(setting) {
                    activity.rewrites.push((setting >> 32) as u32);
                }
            }
        }
        for made in made_dialects {
            if before.iter().all(|entry| dialect(entry) != made) {
                activity.brought_dialect |= self.is_new(FxBuildHasher.hash_one((pass, made)));
            }
        }
    }
}

fn is_constant(op: &str) -> bool {
    ["constant", "Constant", "const", "poison"].iter().any(|ending| op.ends_with(ending))
}

/// Tells kinds of type apart, but not sizes: what matters of a shape is whether it has rank 0,
/// or a dynamic, scalable or empty dimension.
fn class_of(live: &Live, ty: Handle) -> u64 {
    if ty == 0 {
        return 0;
    }
    let text = live.text_of_type(ty);
    let (kind, rest) = text.split_once('<').unwrap_or((&text, ""));
    let shape_end = rest.find(|c: char| !c.is_ascii_digit() && !"x?*[]".contains(c));
    let (shape, element) = rest.split_at(shape_end.unwrap_or(0));
    let empty = shape.split('x').any(|size| size == "0");
    let traits = (shape.is_empty(), shape.contains(['?', '*', '[']), empty, element.contains(','));
    FxBuildHasher.hash_one((kind, traits, element.chars().next()))
}
