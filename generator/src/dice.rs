//! Choices drawn from the fuzzer's bytes.
//!
//! Every draw succeeds. Once the bytes run out each one gives its first choice, so no loop may
//! wait for a draw to come out right.

use std::cell::RefCell;

use arbitrary::Unstructured;

/// Hides the lifetime of the bytes, which would otherwise appear in every builder's signature.
trait Source {
    fn up_to(&mut self, last: usize) -> usize;
}

impl Source for Unstructured<'_> {
    fn up_to(&mut self, last: usize) -> usize {
        // A spare byte keeps small ranges even.
        match u8::try_from(last) {
            Ok(0..32) => self.int_in_range(0..=last).unwrap_or(0),
            _ => self.arbitrary::<u32>().unwrap_or(0) as usize % last.saturating_add(1),
        }
    }
}

/// Draws take `&self`, so that they can stand among the arguments of a call that edits the IR.
pub(crate) struct Dice<'u>(RefCell<&'u mut dyn Source>);

impl<'u> Dice<'u> {
    pub fn new(u: &'u mut Unstructured<'_>) -> Self {
        Dice(RefCell::new(u))
    }

    /// A number under `bound`; 0 if there is none.
    pub fn below(&self, bound: usize) -> usize {
        self.0.borrow_mut().up_to(bound.saturating_sub(1))
    }

    /// A number under `bound`, more often a small one.
    pub fn few(&self, bound: usize) -> usize {
        self.below(bound).min(self.below(bound))
    }

    /// A number from `low` to `high`, both included.
    pub fn between(&self, low: i64, high: i64) -> i64 {
        low + self.below((high - low + 1).max(0) as usize) as i64
    }

    /// True once in `n` times.
    pub fn one_in(&self, n: usize) -> bool {
        self.below(n) + 1 == n
    }

    /// 64 random bits.
    pub fn bits(&self) -> u64 {
        (self.below(1 << 32) as u64) << 32 | self.below(1 << 32) as u64
    }

    /// One item of a list that is known not to be empty.
    pub fn pick<T: Copy>(&self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    /// One of the items, if there are any.
    pub fn choose<T: Copy>(&self, items: impl IntoIterator<Item = T>) -> Option<T> {
        let items: smallvec::SmallVec<[T; 16]> = items.into_iter().collect();
        items.get(self.below(items.len())).copied()
    }

    pub fn shuffle<T>(&self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, last - self.below(last + 1));
        }
    }

    /// The numbers under `length`, in order half of the time.
    pub fn permutation(&self, length: usize) -> Vec<usize> {
        let mut order: Vec<_> = (0..length).collect();
        if self.one_in(2) {
            self.shuffle(&mut order);
        }
        order
    }
}
