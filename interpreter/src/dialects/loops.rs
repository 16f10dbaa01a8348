//! Counted loops, as scf and affine share them.

use ir::RegionId;

use crate::machine::{Interpreter, Run, Values};
use crate::scalar::{Binary, Flags, Sign};
use crate::types::Dims;
use crate::value::{mask, sign_extend};
use crate::{Scalar, Stop, Value};

/// The values that an induction variable takes.
#[derive(Clone, Copy)]
pub struct Range {
    first: u64,
    step: u64,
    width: u32,
    trips: i64,
}

impl Range {
    pub fn new([lower, upper, step]: [u64; 3], width: u32, sign: Sign) -> Run<Range> {
        if sign_extend(step, width) <= 0 {
            return Err(Stop::Unclear("a step that is not positive"));
        }
        let (start, stride) = (sign.read(lower, width), i128::from(step));
        let trips = (sign.read(upper, width) - start + stride - 1).max(0) / stride;
        // The documentation ends such a loop, and its lowering does not.
        if !sign.fits(start + trips * stride, width) {
            return Err(Stop::Unclear("an induction variable that overflows"));
        }
        Ok(Range { first: lower, step, width, trips: trips.try_into().unwrap_or(i64::MAX) })
    }

    pub fn of_indices(lower: i64, upper: i64, step: i64) -> Run<Range> {
        Range::new([lower, upper, step].map(|index| index as u64), 64, Sign::Signed)
    }

    fn at(self, trip: i64) -> Value {
        Value::Int(self.first.wrapping_add(self.step.wrapping_mul(trip as u64)) & mask(self.width))
    }

    /// Runs a loop that carries values, and gives their last state.
    pub fn run(
        self,
        m: &mut Interpreter,
        body: RegionId,
        mut carried: Values,
        terminator: &str,
    ) -> Run<Values> {
        m.afford(self.trips)?;
        for trip in 0..self.trips {
            carried.insert(0, self.at(trip));
            carried = m.iteration(|m| m.yielded(body, &carried, terminator))?;
        }
        Ok(carried)
    }
}

/// Runs `body` with the induction variables of each iteration of a parallel loop.
pub fn parallel<'m>(
    m: &mut Interpreter<'m>,
    [lower, upper, steps]: [&[i64]; 3],
    mut body: impl FnMut(&mut Interpreter<'m>, Values) -> Run<()>,
) -> Run<()> {
    let ranges =
        itertools::izip!(lower, upper, steps).map(|(&l, &u, &s)| Range::of_indices(l, u, s));
    let ranges = ranges.collect::<Run<Vec<_>>>()?;
    let trips: Dims = ranges.iter().map(|range| range.trips).collect();
    m.in_parallel(&trips, |m, point| {
        body(m, ranges.iter().zip(point).map(|(range, &trip)| range.at(trip)).collect())
    })
}

/// One step of a reduction whose order is unspecified.
pub fn reduce(m: &Interpreter, op: Binary, ty: Scalar, total: Value, next: Value) -> Run<Value> {
    match m.is_strict() && !op.is_order_free() {
        true => Ok(Value::Unknown),
        false => op.apply(total, next, ty, Flags::default()),
    }
}
