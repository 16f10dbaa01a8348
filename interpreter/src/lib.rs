//! What an MLIR program computes.
//!
//! An [`Interpreter`] runs the functions of a verified module by the ops' documented semantics,
//! with a 64-bit `index`. It never guesses: where the documentation is silent or allows several
//! results, the value is [`Value::Unknown`] or the run ends with a [`Stop`].
//!
//! [`Effects::difference`] says whether one run refines another.

mod affine_map;
mod call;
mod decode;
mod dialects;
mod effects;
mod literal;
mod machine;
mod memory;
mod scalar;
mod types;
mod value;

pub use call::{Halt, Signature};
pub use dialects::is_modelled;
pub use effects::{Datum, Difference, Effects, Printed};
pub use machine::{Interpreter, Mode, Stop};
pub use types::{DYNAMIC, ShapedType, Type};
pub use value::{Format, Scalar, Value};
