//! Changing, adding and dropping attributes. Their types stay as they are.

use ir::{Attr, OpId, text};
use itertools::Itertools;
use rand::Rng;
use rand::seq::IndexedRandom;

use crate::long_tail::definitions::AttributeKind;
use crate::long_tail::editor::{Editor, pick};
use crate::long_tail::example::attributes;
use crate::long_tail::literal::literal;
use crate::long_tail::odds::Choice;
use crate::long_tail::vocabulary::is_structural;
use crate::long_tail::words;

/// Small numbers find errors of rank and sign; the rest, overflow. The lowest also means "dynamic".
const NUMBERS: [i64; 14] =
    [0, 0, 0, 1, 1, -1, -1, 2, 3, 7, 64, i32::MAX as i64, i64::MAX, i64::MIN];

/// A new value for an attribute, or `None` to drop it, and what verdicts on that are filed under.
type Change = (Option<String>, &'static str, i64);

impl<'a> Editor<'_, 'a> {
    pub(super) fn change_attribute(&mut self, ops: &[OpId]) -> Option<()> {
        let op = pick(&mut self.rng, ops);
        let present =
            attributes(self.module, op).filter(|&attr| !is_structural(attr)).collect_vec();
        let (name, is_property, (value, kind, variant)) = match self.rng.random_range(0..10) {
            0..2 => self.borrowed(op)?,
            2..4 => self.defined(op)?,
            _ => {
                let attr = *present.choose(&mut self.rng)?;
                (attr.name, true, self.perturbed(op, attr)?)
            }
        };
        let old = self.module[op].attr(name);
        if old == value.as_deref() {
            return None;
        }
        self.dare(&[Choice::new(self.module[op].name, (kind, name, variant), (old, &value))])?;
        let value = value.map(|value| self.own(&value));
        let op = &mut self.module[op];
        match value {
            Some(value) if old.is_some() || is_property => op.set_attr(name, value),
            Some(value) => op.attributes.push(Attr { name, value }),
            None => op.remove_attr(name),
        }
        Some(())
    }

    /// An attribute that another op of this name had.
    fn borrowed(&mut self, op: OpId) -> Option<(&'a str, bool, Change)> {
        let seen = &self.store.entry(self.module[op].name)?.attributes;
        let (name, value, is_property) = seen.choose(&mut self.rng)?;
        Some((self.own(name), *is_property, (Some(value.clone()), "borrow", 0)))
    }

    /// An attribute that the op's definition lists, whether the op has it or not.
    fn defined(&mut self, op: OpId) -> Option<(&'a str, bool, Change)> {
        let definitions = &self.store.definitions;
        let attribute =
            definitions.ops.get(self.module[op].name)?.attributes.choose(&mut self.rng)?;
        let (value, variant) = match &attribute.kind {
            AttributeKind::Unit => ("unit".into(), 0),
            AttributeKind::Bool => (literal("i1", &mut self.rng)?, 0),
            AttributeKind::Integer(ty) | AttributeKind::Float(ty) => {
                (literal(ty, &mut self.rng)?, 0)
            }
            AttributeKind::Enum(index) => {
                let case = self.rng.random_range(0..definitions.enums[*index].len());
                (definitions.enums[*index][case].clone(), case as i64)
            }
            _ => return None,
        };
        Some((self.own(&attribute.name), true, (Some(value), "define", variant)))
    }

    fn perturbed(&mut self, op: OpId, Attr { name, value }: Attr<'a>) -> Option<Change> {
        let definition = self.store.definitions.ops.get(self.module[op].name);
        let is_required = definition.and_then(|op| op.attribute(name)).is_some_and(|a| !a.optional);
        let typed = text::split_once(value, b':').filter(|_| !value.starts_with('#'));
        let rng = &mut self.rng;
        match rng.random_range(0..10) {
            0 if !is_required => Some((None, "drop", 0)),
            1 | 2 if typed.is_none() => reordered(value, rng),
            1..5 if typed.is_some() => Some((Some(literal(typed?.1, rng)?), "literal", 0)),
            _ => flipped(value, rng)
                .or_else(|| renumbered(value, typed.map_or(value, |(digits, _)| digits), rng)),
        }
    }
}

/// Flips one of the booleans in `value`.
fn flipped(value: &str, rng: &mut impl Rng) -> Option<Change> {
    let places = value.match_indices("true").chain(value.match_indices("false")).collect_vec();
    let &(at, word) = places.choose(rng)?;
    let other = (word == "false").to_string();
    Some((words::replace(value, std::iter::once(at..at + word.len()), |_| Some(&other)), "flip", 0))
}

/// Changes one of the integers in `digits`, which is the start of `value`.
fn renumbered(value: &str, digits: &str, rng: &mut impl Rng) -> Option<Change> {
    let place = words::integers(digits).collect_vec().choose(rng)?.clone();
    let old: i64 = digits[place.clone()].parse().ok()?;
    let (new, kind, variant) = match pick(rng, &[0, 0, 1, -1]) {
        0 => {
            let new = pick(rng, &NUMBERS);
            (new, "set", new)
        }
        step => (old.checked_add(step)?, "step", step),
    };
    let new = words::replace(value, [place], |_| Some(new.to_string()))?;
    Some((Some(new), kind, variant))
}

/// Swaps, repeats or removes items of an array, or results of an affine map.
fn reordered(value: &str, rng: &mut impl Rng) -> Option<Change> {
    let start = match () {
        _ if value.starts_with("array<") => value.find(':')? + 1,
        _ if value.contains("affine_map<") && rng.random() => {
            let arrows = value.match_indices("-> (").collect_vec();
            arrows.choose(rng)?.0 + "-> (".len()
        }
        _ => value.starts_with('[').then_some(1)?,
    };
    let end = match value[..start].ends_with('(') {
        true => start + value[start..].find(")>")?,
        false => value.len() - 1,
    };
    let mut items = text::split_list(value.get(start..end)?).collect_vec();
    let last = items.len().checked_sub(1)?;
    let (a, b) = (rng.random_range(0..=last), rng.random_range(0..=last));
    let variant = rng.random_range(0..6);
    match variant {
        0 | 1 => items.swap(a, b),
        2 => items[a] = items[b],
        3 => items.push(items[a]),
        4 if last > 0 => drop(items.remove(a)),
        _ if value.starts_with("array<") => {
            return Some((Some(format!("{}>", &value[..start - 1])), "reorder", 5));
        }
        _ => items.clear(),
    }
    let new = format!("{}{}{}", &value[..start], items.join(", "), &value[end..]);
    let is_new = text::split_list(&value[start..end]).ne(items);
    is_new.then_some((Some(new), "reorder", variant))
}
