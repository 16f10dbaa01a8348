//! Adds ops at a site, and keeps track of what they may use.
//!
//! Between rows the module is valid but for the terminators of the blocks being filled. Nothing
//! waits for an operand to exist: [`Builder::value`] makes one if none is visible.

use std::fmt::Display;
use std::ops::{Deref, RangeInclusive};

use ir::{Attr, BlockId, List, Module, OpId, ValueId, traits};

use crate::Generator;
use crate::dice::Dice;
use crate::functions::Frame;
use crate::site::Site;
use crate::swarm::Swarm;
use crate::table::Menu;

/// Deeper nests find little that three levels do not, and multiply a program's running time.
const MAX_DEPTH: usize = 3;
/// How many rows to try before a step is skipped.
const ATTEMPTS: usize = 4;

/// Names and values of attributes.
pub(crate) type Attrs<'s, 'a> = &'s [(&'a str, &'a str)];

/// What is known of a value.
#[derive(Clone, Copy, Default)]
struct Facts {
    used: bool,
    /// Its least and greatest value.
    range: Option<(i64, i64)>,
}

pub(crate) struct Builder<'b, 'a> {
    pub module: &'b mut Module<'a>,
    pub site: Site,
    pub version: u32,
    pub target: crate::Target,
    pub well_defined: bool,
    pub swarm: Swarm,
    pub menu: Menu,
    /// The function around the site.
    pub frame: Frame<'a>,
    /// How many more rows may be drawn.
    pub budget: usize,
    /// How many regions deep the builder has gone.
    pub depth: usize,
    /// Whether the site runs in no fixed order, so that a write or print would be a race.
    pub unordered: bool,
    facts: Vec<Facts>,
    dice: Dice<'b>,
}

/// Nearly every line of an emitter draws something.
impl<'b> Deref for Builder<'b, '_> {
    type Target = Dice<'b>;

    fn deref(&self) -> &Dice<'b> {
        &self.dice
    }
}

impl<'b, 'a> Builder<'b, 'a> {
    /// A builder at `site`, with a new swarm.
    pub fn new(
        generator: Generator,
        module: &'b mut Module<'a>,
        site: Site,
        dice: Dice<'b>,
    ) -> Self {
        let swarm = Swarm::draw(generator, &dice);
        let frame = Frame::around(module, &site);
        let menu = frame.own_menu(generator.well_defined, &dice);
        let unordered = site.owners(module).any(|op| {
            matches!(
                module[op].name,
                "scf.parallel"
                    | "scf.forall"
                    | "affine.parallel"
                    | "tensor.generate"
                    | "tensor.pad"
            )
        });
        Builder {
            menu: menu.unwrap_or_else(|| Menu::new(&swarm.mix, generator.well_defined, &dice)),
            budget: swarm.size,
            version: generator.version,
            target: generator.target,
            well_defined: generator.well_defined,
            depth: 0,
            facts: Vec::with_capacity(64),
            module,
            site,
            swarm,
            frame,
            unordered,
            dice,
        }
    }

    /// Draws up to `rows` rows, as far as the budget goes.
    pub fn fill(&mut self, rows: usize) {
        for _ in 0..rows {
            let Some(left) = self.budget.checked_sub(1) else { return };
            self.budget = left;
            for _ in 0..ATTEMPTS {
                let Some(row) = self.menu.draw(&self.dice) else { return };
                if (row.precondition)(self) && (row.emit)(self).is_some() {
                    break;
                }
            }
        }
    }

    /// Draws the few rows of a nested block; sometimes none.
    pub fn fill_body(&mut self) {
        self.fill(self.pick(&[1, 2, 1, 3, 2, 0, 4, 1]));
    }

    pub fn can_nest(&self) -> bool {
        self.depth < MAX_DEPTH
    }

    /// Whether an op here may write memory or print.
    pub fn can_write(&self) -> bool {
        !(self.well_defined && self.unordered)
    }

    /// True once in `n` times, and never in well-defined mode.
    pub fn wild(&self, n: usize) -> bool {
        !self.well_defined && self.one_in(n)
    }

    /// Adds an op. An attribute with an empty value is left out.
    pub fn emit(
        &mut self,
        name: &'a str,
        operands: &[ValueId],
        results: &[&'a str],
        attrs: Attrs<'_, 'a>,
    ) -> OpId {
        let op = self.module.create_op(name, operands, results);
        let given = attrs.iter().filter(|(_, value)| !value.is_empty());
        self.module[op].properties.extend(given.map(|&(name, value)| Attr { name, value }));
        self.place(op);
        op
    }

    /// Puts a detached op at the site, and makes its results visible.
    pub fn place(&mut self, op: OpId) {
        for operand in self.module[op].operands.clone() {
            self.facts_mut(operand).used = true;
        }
        self.module.insert(self.site.block, self.site.index, op);
        self.site.index += 1;
        self.site.visible.extend_from_slice(&self.module[op].results);
    }

    /// Adds an op with one result.
    pub fn make(
        &mut self,
        name: &'a str,
        operands: &[ValueId],
        ty: &'a str,
        attrs: Attrs<'_, 'a>,
    ) -> ValueId {
        let op = self.emit(name, operands, &[ty], attrs);
        self.module[op].results[0]
    }

    /// Adds an op whose result has the type of its operands.
    pub fn binary(&mut self, name: &'a str, left: ValueId, right: ValueId) -> ValueId {
        self.make(name, &[left, right], self.ty(left), &[])
    }

    /// Adds an op whose operands come in groups that `operandSegmentSizes` tells apart.
    pub fn emit_grouped(
        &mut self,
        name: &'a str,
        groups: &[&[ValueId]],
        results: &[&'a str],
        attrs: Attrs<'_, 'a>,
    ) -> OpId {
        let op = self.emit(name, &groups.concat(), results, attrs);
        let sizes = self.array("i32", groups.iter().map(|group| group.len()));
        self.module[op].set_attr("operandSegmentSizes", sizes);
        op
    }

    /// Adds a terminator that passes on values of these types.
    pub fn terminate(&mut self, name: &'a str, types: &[&'a str]) {
        let values = self.values(types);
        self.emit(name, &values, &[], &[]);
    }

    /// Gives the op just added a region, and runs `body` in its entry block.
    pub fn region<R>(
        &mut self,
        op: OpId,
        arguments: &[&'a str],
        body: impl FnOnce(&mut Self, &[ValueId]) -> R,
    ) -> R {
        let region = self.module.add_region(op);
        let block = self.module.add_block(region, arguments);
        let arguments = self.module[block].arguments.clone();
        let hidden = match traits::is_isolated(self.module[op].name) {
            true => 0,
            false => self.site.visible.len() - self.module[op].results.len(),
        };
        let hidden = self.site.visible.split_off(hidden);
        self.depth += 1;
        let result = self.inside(block, |b| body(b, &arguments));
        self.depth -= 1;
        self.site.visible.extend(hidden);
        result
    }

    /// A region of a few rows that ends by passing on values of the `yielded` types.
    pub fn body(&mut self, op: OpId, arguments: &[&'a str], end: &'a str, yielded: &[&'a str]) {
        self.region(op, arguments, |b, _| {
            b.fill_body();
            b.terminate(end, yielded);
        });
    }

    /// Runs `body` at the end of a block that the site dominates, then comes back.
    pub fn inside<R>(&mut self, block: BlockId, body: impl FnOnce(&mut Self) -> R) -> R {
        let Site { block: outer, index, .. } = self.site;
        let visible = self.site.visible.len();
        (self.site.block, self.site.index) = (block, self.module[block].ops.len());
        self.site.visible.extend_from_slice(&self.module[block].arguments);
        let result = body(self);
        (self.site.block, self.site.index) = (outer, index);
        self.site.visible.truncate(visible);
        result
    }

    /// Runs `body` for a region whose iterations have no fixed order.
    pub fn in_any_order(&mut self, body: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.unordered, true);
        body(self);
        self.unordered = outer;
    }

    pub fn ty(&self, value: ValueId) -> &'a str {
        self.module[value].ty
    }

    /// A visible value that `accept` takes. Unused and near ones come first, which makes chains.
    pub fn find_value(&self, accept: impl Fn(ValueId) -> bool) -> Option<ValueId> {
        let visible = &self.site.visible;
        if !self.one_in(3)
            && let Some(value) = self.unused().find(|&value| accept(value))
        {
            return Some(value);
        }
        let (far, near) = visible.split_at(visible.len() - self.few(visible.len()));
        far.iter().rev().chain(near).copied().find(|&value| accept(value))
    }

    /// A visible value whose type `accept` takes.
    pub fn find(&self, accept: impl Fn(&'a str) -> bool) -> Option<ValueId> {
        self.find_value(|value| accept(self.ty(value)))
    }

    /// The visible values that this builder has not used, the nearest first.
    pub fn unused(&self) -> impl Iterator<Item = ValueId> {
        self.site.visible.iter().rev().copied().filter(|&value| !self.facts(value).used)
    }

    /// A value of any type: mostly a visible one, else a new one.
    pub fn value(&mut self, ty: &'a str) -> ValueId {
        let visible = self.find(|other| other == ty).filter(|_| !self.one_in(6));
        let value = visible.unwrap_or_else(|| self.fresh(ty));
        self.facts_mut(value).used = true;
        value
    }

    pub fn values(&mut self, types: &[&'a str]) -> List<ValueId> {
        types.iter().map(|ty| self.value(ty)).collect()
    }

    /// The least and greatest value of a constant or induction variable that this builder made.
    pub fn range(&self, value: ValueId) -> Option<(i64, i64)> {
        self.facts(value).range
    }

    pub fn set_range(&mut self, value: ValueId, range: RangeInclusive<i64>) {
        self.facts_mut(value).range = (!range.is_empty()).then(|| range.into_inner());
    }

    /// A dense array attribute.
    pub fn array<T: Display>(&self, element: &str, items: impl IntoIterator<Item = T>) -> &'a str {
        self.module.arena().alloc_str(&ir::text::format_array(element, items))
    }

    /// A list attribute.
    pub fn list<T: Display>(&self, items: impl IntoIterator<Item = T>) -> &'a str {
        text!(self, "[{}]", itertools::Itertools::format(items.into_iter(), ", "))
    }

    /// `value` once in `n` times, else the empty text that [`Builder::emit`] leaves out.
    pub fn maybe(&self, n: usize, value: &'a str) -> &'a str {
        if self.wild(n) { value } else { "" }
    }

    fn facts(&self, value: ValueId) -> Facts {
        self.facts.get(value.index()).copied().unwrap_or_default()
    }

    fn facts_mut(&mut self, value: ValueId) -> &mut Facts {
        self.facts.resize(self.module.value_capacity(), Facts::default());
        &mut self.facts[value.index()]
    }
}
