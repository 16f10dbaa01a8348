//! The rows from which ops are drawn.

use crate::builder::Builder;
use crate::dialects;
use crate::dice::Dice;

/// A group of rows that the swarm turns on and off together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Family {
    Integer,
    Float,
    Index,
    Loop,
    Branch,
    Parallel,
    Forall,
    Call,
    Opaque,
    MemRef,
    Tensor,
    Linalg,
    Affine,
    Vector,
    Bufferization,
    /// Only in well-defined mode, as is the next.
    Idiom,
    Nest,
    Llvm,
    Spirv,
}

impl Family {
    pub const COUNT: usize = Family::Spirv as usize + 1;
}

/// How often each family is drawn, by its discriminant; 0 turns it off.
pub(crate) type Mix = [u8; Family::COUNT];

/// Adds ops at the builder's site. It may give up with `None`, but leaves valid IR either way.
pub(crate) type Emitter = fn(&mut Builder) -> Option<()>;

/// One way to extend a block.
pub(crate) struct Row {
    family: Family,
    /// Within its family: 1 for a rarity, 2 or 3 for a usual op, and 4 or more for a row that
    /// stands for many ops or that many passes look for.
    weight: u8,
    well_defined: bool,
    pub precondition: fn(&Builder) -> bool,
    pub emit: Emitter,
}

pub(crate) const fn row(family: Family, weight: u8, emit: Emitter) -> Row {
    Row { family, weight, well_defined: false, precondition: |_| true, emit }
}

impl Row {
    pub const fn when(self, precondition: fn(&Builder) -> bool) -> Row {
        Row { precondition, ..self }
    }

    /// The op has regions, so it needs room to nest.
    pub const fn nests(self) -> Row {
        self.when(|b| b.can_nest())
    }

    /// The emitter guards its op in well-defined mode, and may be used there.
    pub const fn defined(self) -> Row {
        Row { well_defined: true, ..self }
    }
}

/// The rows that are on, each with the sum of the weights up to it.
#[derive(Default)]
pub(crate) struct Menu(Vec<(usize, &'static Row)>);

impl Menu {
    /// Turns off a quarter of the lighter rows, so that the others meet each other more often.
    pub fn new(mix: &Mix, well_defined: bool, dice: &Dice) -> Self {
        let mut kept = dice.bits() | dice.bits();
        let (mut rows, mut total) = (Vec::with_capacity(64), 0);
        for row in dialects::TABLES.iter().copied().flatten() {
            kept = kept.rotate_left(1);
            let weight = usize::from(mix[row.family as usize]) * usize::from(row.weight);
            let is_kept = kept & 1 == 1 || row.weight >= 4;
            if weight > 0 && is_kept && (row.well_defined || !well_defined) {
                total += weight;
                rows.push((total, row));
            }
        }
        Menu(rows)
    }

    /// The rows of one family.
    pub fn of(family: Family, well_defined: bool, dice: &Dice) -> Self {
        let mix = std::array::from_fn(|index| u8::from(index == family as usize));
        Menu::new(&mix, well_defined, dice)
    }

    pub fn draw(&self, dice: &Dice) -> Option<&'static Row> {
        let mark = dice.below(self.0.last()?.0);
        Some(self.0[self.0.partition_point(|&(sum, _)| sum <= mark)].1)
    }
}
