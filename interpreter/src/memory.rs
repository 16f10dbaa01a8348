//! The memory of one call.
//!
//! Memrefs, tensors and vectors are all views of buffers; nothing writes to a tensor's buffer once
//! it is built. No cell is reused within a call, and each costs a step, so the step budget bounds
//! memory too.

use crate::machine::{Interpreter, Run, Stop};
use crate::types::Dims;
use crate::{DYNAMIC, Value};

/// Who made a buffer, and so what may be done to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Heap,
    Stack,
    /// An argument, a global, or the elements of a tensor or vector.
    Fixed,
    Constant,
    Freed,
}

struct Buffer {
    first_cell: usize,
    length: i64,
    storage: Storage,
}

/// A strided window on a buffer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct View {
    pub buffer: usize,
    pub offset: i64,
    pub sizes: Dims,
    pub strides: Dims,
}

/// The offsets, sizes and strides that select part of a view.
pub struct Slice {
    pub offsets: Dims,
    pub sizes: Dims,
    pub strides: Dims,
}

pub const OUT_OF_BOUNDS: Stop = Stop::Undefined("an access out of bounds");
pub const SHAPE_MISMATCH: Stop = Stop::Undefined("shapes that do not match");

/// The number of elements of a shape.
pub fn element_count(sizes: &[i64]) -> Run<i64> {
    if sizes.iter().any(|&size| size < 0) {
        return Err(Stop::Unclear("a negative size"));
    }
    sizes.iter().try_fold(1i64, |count, &size| count.checked_mul(size)).ok_or(Stop::Limit)
}

/// The strides of the row-major layout.
pub fn row_major(sizes: &[i64]) -> Dims {
    let mut strides = Dims::from_elem(1, sizes.len());
    for dim in (1..sizes.len()).rev() {
        strides[dim - 1] = strides[dim].wrapping_mul(sizes[dim]);
    }
    strides
}

/// Every index of a shape, in row-major order.
pub fn points(sizes: &[i64]) -> impl Iterator<Item = Dims> + use<> {
    let sizes = Dims::from_slice(sizes);
    let first = sizes.iter().all(|&size| size > 0).then(|| Dims::from_elem(0, sizes.len()));
    std::iter::successors(first, move |point| {
        let dim = (0..sizes.len()).rfind(|&dim| point[dim] + 1 < sizes[dim])?;
        let mut next = point.clone();
        next[dim] += 1;
        next[dim + 1..].fill(0);
        Some(next)
    })
}

impl View {
    fn position(&self, point: &[i64]) -> i64 {
        let terms = point.iter().zip(&self.strides).map(|(&i, &stride)| i.wrapping_mul(stride));
        terms.fold(self.offset, i64::wrapping_add)
    }

    pub fn contains(&self, point: &[i64]) -> bool {
        point.len() == self.sizes.len()
            && point.iter().zip(&self.sizes).all(|(index, &size)| (0..size).contains(index))
    }

    /// Whether a slice stays inside. Even an empty one must start inside, as the verifier asks.
    pub fn holds(&self, slice: &Slice) -> bool {
        let last = itertools::izip!(&slice.offsets, &slice.sizes, &slice.strides)
            .map(|(&at, &size, &stride)| at.saturating_add(stride.saturating_mul(size.max(1) - 1)));
        self.contains(&slice.offsets)
            && self.contains(&last.collect::<Dims>())
            && slice.sizes.iter().all(|&size| size >= 0)
            && slice.strides.iter().all(|&stride| stride != 0)
    }

    /// A slice of it, with only the dimensions in `kept`.
    pub fn slice(&self, slice: &Slice, kept: &[usize]) -> View {
        let stride = |&dim: &usize| self.strides[dim].wrapping_mul(slice.strides[dim]);
        View {
            buffer: self.buffer,
            offset: self.position(&slice.offsets),
            sizes: kept.iter().map(|&dim| slice.sizes[dim]).collect(),
            strides: kept.iter().map(stride).collect(),
        }
    }

    /// Whether each stride steps over all smaller ones, so that no two indices share a cell.
    pub fn is_one_to_one(&self) -> bool {
        let dims = self.strides.iter().zip(&self.sizes).filter(|(_, size)| **size > 1);
        let mut by_stride = itertools::sorted(dims);
        let span = by_stride.try_fold(1i64, |span, (&stride, &size)| {
            (stride >= span).then(|| span.saturating_add(stride.saturating_mul(size - 1)))
        });
        span.is_some()
    }

    /// Whether its sizes are those that a type states.
    pub fn has_shape(&self, shape: &[i64]) -> bool {
        shape.len() == self.sizes.len()
            && shape.iter().zip(&self.sizes).all(|(&a, &b)| a == DYNAMIC || a == b)
    }
}

/// When a place was last written, and one time at which it was read.
#[derive(Clone, Copy, Default)]
struct Accesses {
    written: u32,
    read: u32,
}

/// Finds conflicts between the iterations of parallel loops, which run one after the other.
#[derive(Default)]
pub struct Races {
    /// Advances at the start of each parallel iteration.
    now: u32,
    /// For each parallel loop under way, the times that its finished iterations span.
    finished: Vec<std::ops::Range<u32>>,
}

impl Races {
    pub fn enter_loop(&mut self) {
        self.finished.push(self.now + 1..self.now + 1);
    }

    pub fn start_iteration(&mut self) {
        self.now += 1;
        if let Some(times) = self.finished.last_mut() {
            times.end = self.now;
        }
    }

    pub fn leave_loop(&mut self) {
        self.finished.pop();
    }

    fn is_concurrent(&self, time: u32) -> bool {
        self.finished.iter().any(|times| times.contains(&time))
    }

    fn record(&self, accesses: &mut Accesses, writes: bool) -> Run<()> {
        let concurrent_read = self.is_concurrent(accesses.read);
        if self.is_concurrent(accesses.written) || (writes && concurrent_read) {
            return Err(Stop::Unclear("a race between parallel iterations"));
        } else if writes {
            accesses.written = self.now;
        } else if !concurrent_read {
            // A concurrent read is kept, for it conflicts with all that this one would.
            accesses.read = self.now;
        }
        Ok(())
    }
}

#[derive(Default)]
pub struct Memory {
    cells: Vec<(Value, Accesses)>,
    buffers: Vec<Buffer>,
    views: Vec<View>,
    /// The live stack buffers, oldest first.
    stack: Vec<usize>,
    /// Standard output is one more place to race for.
    output: Accesses,
    pub races: Races,
}

impl Memory {
    pub fn clear(&mut self) {
        self.cells.clear();
        self.buffers.clear();
        self.views.clear();
        self.stack.clear();
        (self.output, self.races) = Default::default();
    }

    pub fn add_view(&mut self, view: View) -> Value {
        self.views.push(view);
        Value::Shaped(self.views.len() as u32 - 1)
    }

    pub fn view(&self, value: Value) -> Run<&View> {
        match value {
            Value::Shaped(view) => Ok(&self.views[view as usize]),
            _ => Err(Stop::Unclear("a memref, tensor or vector that is not definite")),
        }
    }

    fn cell(&self, view: &View, point: &[i64]) -> Run<usize> {
        let (buffer, position) = (&self.buffers[view.buffer], view.position(point));
        if buffer.storage == Storage::Freed {
            Err(Stop::Undefined("a use of freed memory"))
        } else if view.contains(point) && (0..buffer.length).contains(&position) {
            Ok(buffer.first_cell + position as usize)
        } else {
            Err(OUT_OF_BOUNDS)
        }
    }

    pub fn load(&mut self, from: Value, point: &[i64]) -> Run<Value> {
        let cell = self.cell(self.view(from)?, point)?;
        let (value, accesses) = &mut self.cells[cell];
        self.races.record(accesses, false)?;
        Ok(*value)
    }

    pub fn store(&mut self, to: Value, point: &[i64], value: Value) -> Run<()> {
        let view = self.view(to)?;
        if self.buffers[view.buffer].storage == Storage::Constant {
            return Err(Stop::Undefined("a write to a constant"));
        }
        let cell = self.cell(view, point)?;
        self.cells[cell].0 = value;
        self.races.record(&mut self.cells[cell].1, true)
    }

    pub fn free(&mut self, memref: Value) -> Run<()> {
        let buffer = self.view(memref)?.buffer;
        let Buffer { first_cell, length, storage } = &mut self.buffers[buffer];
        match std::mem::replace(storage, Storage::Freed) {
            Storage::Heap => self.cells[*first_cell..][..*length as usize]
                .iter_mut()
                .try_for_each(|(_, accesses)| self.races.record(accesses, true)),
            Storage::Fixed => Err(Stop::Unclear("freeing memory that others own")),
            _ => Err(Stop::Undefined("freeing memory that is not allocated on the heap")),
        }
    }

    pub fn record_output(&mut self) -> Run<()> {
        self.races.record(&mut self.output, true)
    }
}

impl Interpreter<'_> {
    /// A new row-major buffer that starts with `values`, and is uninitialised after them.
    pub(crate) fn allocate(
        &mut self,
        storage: Storage,
        sizes: &[i64],
        values: impl IntoIterator<Item = Value>,
    ) -> Run<Value> {
        let length = element_count(sizes)?;
        self.spend(length as u64)?;
        let Memory { cells, buffers, stack, .. } = &mut self.memory;
        let buffer = buffers.len();
        buffers.push(Buffer { first_cell: cells.len(), length, storage });
        let values = values.into_iter().chain(std::iter::repeat(Value::Uninitialised));
        cells.extend(values.take(length as usize).map(|value| (value, Accesses::default())));
        if storage == Storage::Stack {
            stack.push(buffer);
        }
        let view = View { buffer, offset: 0, sizes: sizes.into(), strides: row_major(sizes) };
        Ok(self.memory.add_view(view))
    }

    /// Runs `body`, and frees the stack buffers that it made.
    pub(crate) fn with_stack<T>(&mut self, body: impl FnOnce(&mut Self) -> Run<T>) -> Run<T> {
        let height = self.memory.stack.len();
        let result = body(self)?;
        for buffer in self.memory.stack.drain(height..) {
            self.memory.buffers[buffer].storage = Storage::Freed;
        }
        Ok(result)
    }

    pub(crate) fn sizes(&self, shaped: Value) -> Run<Dims> {
        Ok(self.memory.view(shaped)?.sizes.clone())
    }

    /// Every element, in row-major order.
    pub(crate) fn read_all(&mut self, shaped: Value) -> Run<Vec<Value>> {
        let sizes = self.sizes(shaped)?;
        self.spend(element_count(&sizes)? as u64)?;
        points(&sizes).map(|point| self.memory.load(shaped, &point)).collect()
    }

    /// A new tensor with the same elements.
    pub(crate) fn snapshot(&mut self, shaped: Value) -> Run<Value> {
        let values = self.read_all(shaped)?;
        self.allocate(Storage::Fixed, &self.sizes(shaped)?, values)
    }

    pub(crate) fn copy(&mut self, from: Value, to: Value) -> Run<()> {
        let sizes = self.sizes(to)?;
        if self.sizes(from)? != sizes {
            return Err(SHAPE_MISMATCH);
        }
        let values = self.read_all(from)?;
        points(&sizes).zip(values).try_for_each(|(at, value)| self.memory.store(to, &at, value))
    }

    /// Whether two views share a cell without being the same view.
    pub(crate) fn overlap(&mut self, a: Value, b: Value) -> Run<bool> {
        let (a, b) = (self.memory.view(a)?.clone(), self.memory.view(b)?.clone());
        if a.buffer != b.buffer || a == b {
            return Ok(false);
        }
        self.spend(element_count(&a.sizes)? as u64 + element_count(&b.sizes)? as u64)?;
        let cells: rustc_hash::FxHashSet<i64> = points(&a.sizes).map(|p| a.position(&p)).collect();
        Ok(points(&b.sizes).any(|point| cells.contains(&b.position(&point))))
    }
}
