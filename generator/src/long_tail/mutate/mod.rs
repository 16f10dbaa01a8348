//! Mutations that need no knowledge of a dialect. Each either changes the module or leaves it be.

mod attributes;
mod retype;
mod setting;

use ir::OpId;
use rand::Rng;
use rand::seq::IndexedRandom;

use super::compose::can_return;
use super::editor::{Editor, Site, Source, pick, returns, update_signature};
use super::odds::Choice;
pub(super) use setting::Setting;

/// Most proposals are refused as unlikely to verify, and refusing is cheap.
const ATTEMPTS: usize = 8;
/// A kind of mutation gets several proposals, or the safe kinds would crowd out the rest.
const PROPOSALS: usize = 3;

impl Editor<'_, '_> {
    pub fn mutate(&mut self) -> bool {
        let ops = self.module.live_ops();
        (0..ATTEMPTS).any(|_| {
            // Patterns most often overlook a type, and next an attribute's value.
            let kind = self.rng.random_range(0..100);
            (0..PROPOSALS).any(|_| {
                let op = pick(&mut self.rng, &ops);
                let done = match kind {
                    0..38 => self.retype(&ops),
                    38..62 => self.change_attribute(&ops),
                    62..72 => self.insert_before(op),
                    72..80 => self.swap(op),
                    80..92 => self.replace_operand(op),
                    _ => self.unsettle(),
                };
                done.is_some()
            })
        })
    }

    fn insert_before(&mut self, op: OpId) -> Option<()> {
        let owner = self.module.parent_op(op)?;
        if self.store.definitions.is_symbol_table(self.module[owner].name) {
            return None;
        }
        let mut site = self.site_before(op)?;
        let neighbour = self.module[site.block].ops[site.index.saturating_sub(1)];
        let kin = self.store.entry(self.module[neighbour].name).filter(|_| self.chance(75));
        let new = self.extend(&mut site, |editor| match kin {
            Some(kin) => editor.draw_kin(kin),
            None => editor.draw_entry(&[]),
        })?;
        self.keep_alive(&site, new);
        Some(())
    }

    /// Gives the first result of a new op a user: a later op of the block, or the function's exit.
    fn keep_alive(&mut self, site: &Site, new: OpId) -> Option<()> {
        let module = &*self.module;
        let result = *module[new].results.first()?;
        let ty = module[result].ty;
        let later = module[site.block].ops[site.index..].iter().find_map(|&op| {
            Some((op, module[op].operands.iter().position(|&value| module[value].ty == ty)?))
        });
        if let Some((user, operand)) = later
            && self.dare(&[Choice::new(self.module[user].name, "rewire", operand)]).is_some()
        {
            self.module[user].operands[operand] = result;
            return Some(());
        }
        let function = site.function.filter(|_| can_return(ty))?;
        let [exit] = returns(self.module, function)[..] else { return None };
        (self.module[exit].parent == Some(site.block)).then(|| {
            self.module[exit].operands.push(result);
            update_signature(self.module, function);
        })
    }

    /// Gives an op the name and attributes of another that takes as many operands.
    fn swap(&mut self, op: OpId) -> Option<()> {
        let old = &self.module[op];
        let (old_name, arity) = (old.name, [old.operands.len(), old.results.len(), 0]);
        if !old.regions.is_empty() || self.store.definitions.is_terminator(self.module, op) {
            return None;
        }
        let kin = self.store.entry(old_name).filter(|_| self.chance(85));
        let (entry, example) = (0..ATTEMPTS).find_map(|_| {
            let entry = match kin {
                Some(kin) => self.draw_kin(kin),
                None => self.draw_entry(&[]),
            }?;
            let example = entry.examples.choose(&mut self.rng)?;
            let fits = example.arity == arity
                && entry.name != old_name
                && self.store.definitions.admits(&entry.name, self.module, op, |ty| ty);
            fits.then_some((entry, example))
        })?;
        let instance = example.parse(self.module.arena()).filter(|i| i.symbols.is_empty())?;
        let new = &instance.module[instance.op];
        let old = &self.module[op];
        if new.name != entry.name || old.symbol().is_some() {
            return None;
        }
        let types = (self.module.types_of(&old.operands), self.module.types_of(&old.results));
        self.dare(&[Choice::new(new.name, ("swap", old_name), types)])?;
        let old = &mut self.module[op];
        old.name = new.name;
        old.properties.clone_from(&new.properties);
        old.attributes.clone_from(&new.attributes);
        old.opaque_properties = new.opaque_properties;
        Some(())
    }

    /// Turns an operand into a constant, poison, an argument or another value in sight.
    fn replace_operand(&mut self, op: OpId) -> Option<()> {
        let (name, operands) = (self.module[op].name, &self.module[op].operands);
        let operand = self.rng.random_range(0..operands.len().max(1));
        let old = *operands.get(operand)?;
        let ty = self.module[old].ty;
        let mut site = self.site_before(op)?;
        let others = site.visible.iter().filter(|&&v| v != old && self.module[v].ty == ty);
        let others: Vec<_> = others.copied().collect();
        let other = others.choose(&mut self.rng).filter(|_| self.chance(35));
        let source = pick(
            &mut self.rng,
            &[Source::Constant, Source::Constant, Source::Argument, Source::Poison],
        );
        let owner = self.module[self.module.owner(site.block)].name;
        let change = ("operand", operand, other.is_none().then_some(source));
        self.dare(&[Choice::new(name, change, (ty, owner)).answering_for(owner)])?;
        let dialect = self.module[op].dialect();
        let new =
            other.copied().unwrap_or_else(|| self.fresh_value(&mut site, ty, dialect, source));
        self.module[op].operands[operand] = new;
        Some(())
    }
}
