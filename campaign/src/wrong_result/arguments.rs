//! The arguments on which functions are compared.
//!
//! An argument depends only on its round, position and type, and on the program's constants. So a
//! verdict repeats, and mostly survives the removal of other parts of the program.

use interpreter::{DYNAMIC, Datum, Format, Scalar, Signature, Type, Value};
use ir::Module;
use ir::types::Container;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

/// Every dynamic size is the same, so that ops on two arguments agree. It is odd and exceeds the
/// usual unroll and tile factors by one, which leaves a remainder.
const DYNAMIC_SIZE: i64 = 5;
/// Larger arguments would use up the step budget just by being filled.
const MAX_ELEMENTS: i64 = 1 << 16;
/// More constants would only make each less likely.
const MAX_CONSTANTS: usize = 32;

/// The integer constants of a program, near which its behaviour is likely to change.
pub struct Arguments {
    constants: Vec<i64>,
}

impl Arguments {
    pub fn new(module: &Module) -> Self {
        let values = module.live_ops().into_iter().filter_map(|op| module[op].attr("value"));
        let numbers = values.filter_map(|value| value.split(' ').next()?.parse().ok());
        let mut constants: Vec<i64> = numbers.take(MAX_CONSTANTS).collect();
        constants.sort_unstable();
        constants.dedup();
        Arguments { constants }
    }

    /// Whether a `@main` could build these arguments and print these results.
    pub fn suit(signature: &Signature) -> bool {
        let is_printable = |ty: &Type| match ty {
            Type::Scalar(_) => true,
            Type::Shaped(shaped) => shaped.container != Container::Vector && shaped.shape.is_some(),
        };
        let is_buildable = |ty: &Type| match ty {
            Type::Scalar(_) => true,
            Type::Shaped(shaped) => {
                let sizes = shaped.shape.iter().flatten().map(|&size| actual_size(size));
                shaped.layout.is_none() && sizes.fold(1, i64::saturating_mul) <= MAX_ELEMENTS
            }
        };
        signature.inputs.iter().chain(&signature.results).all(is_printable)
            && signature.inputs.iter().all(is_buildable)
    }

    /// The arguments of one round. Those of round 0 are small and positive, as most code expects.
    /// Round 1 has integers of zero, which skip loops and take the other branch.
    pub fn of_round(&self, round: u64, types: &[Type]) -> Vec<Datum> {
        let argument = |(position, ty): (u64, &Type)| {
            let mut rng = SmallRng::seed_from_u64(round << 32 | position);
            let element = ty.element();
            let mut number = || match element {
                Scalar::Int(_) if round == 0 => element.decode(rng.random_range(1..8)),
                Scalar::Float(_) if round == 0 => Value::Float(rng.random_range(1..8).into()),
                Scalar::Int(_) if round == 1 && matches!(ty, Type::Scalar(_)) => Value::Int(0),
                Scalar::Int(width) => element.decode(self.integer(width, &mut rng) as u64),
                Scalar::Float(format) => Value::Float(self.float(format, &mut rng)),
            };
            let Type::Shaped(shaped) = ty else { return Datum::scalar(element, number()) };
            let sizes = shaped.shape.iter().flatten().map(|&size| actual_size(size));
            let values = (0..sizes.clone().product::<i64>()).map(|_| number()).collect();
            Datum { element, shape: Some(sizes.collect()), values }
        };
        (0..).zip(types).map(argument).collect()
    }

    /// Small numbers are the most common, since they keep loops short and accesses in bounds.
    fn integer(&self, width: u32, rng: &mut SmallRng) -> i64 {
        let (kind, nudge) = (rng.random_range(0..10), rng.random_range(-1..=1));
        let near = match kind {
            0..3 => rng.random_range(0..8),
            3 => rng.random_range(-8..0),
            4 => 0,
            5 => 1 << (width - 1),
            6 => 1 << *[7, 8, 15, 16, 31, 32].choose(rng).unwrap_or(&0),
            7 | 8 => *self.constants.choose(rng).unwrap_or(&0),
            _ => rng.random(),
        };
        i64::wrapping_add(near, nudge)
    }

    fn float(&self, format: Format, rng: &mut SmallRng) -> f64 {
        const SPECIAL: [f64; 6] = [0.0, -0.0, -1.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
        match rng.random_range(0..4) {
            0 => *SPECIAL.choose(rng).unwrap_or(&0.0),
            1 => format.decode(rng.random()),
            2 => format.round(self.integer(32, rng) as f64),
            _ => f64::from(rng.random_range(-32..32)) / 4.0,
        }
    }
}

fn actual_size(size: i64) -> i64 {
    if size == DYNAMIC { DYNAMIC_SIZE } else { size }
}
