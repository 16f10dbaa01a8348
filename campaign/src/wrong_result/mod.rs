//! The wrong-result oracle: what a program computes after a pass must refine what it did before.
//!
//! The interpreter finds a difference, and [`prove`] has MLIR's own runner confirm it. Where there
//! is any doubt there is no verdict. All that a quick run sees, a confirming run sees too.

mod arguments;
mod blame;
mod comparing;
mod comparison;
mod driver;
mod exclusions;
mod native;
mod notable_ops;
mod proof;

use anyhow::Result;
use passes::{Runner, Subject};

pub use comparing::Comparing;
pub use comparison::{Mismatch, Verdict, compare, is_comparable};
pub use driver::{Call, sample_calls, with_main};
pub use exclusions::{exclusion, is_ever_comparable};
pub use native::{Execution, Route, Toolchain, lowering_flags};
pub use proof::{printed_by_main, prove};

/// A runner with every oracle: the subject's own, and the comparison of results.
pub fn runner(subject: &Subject) -> Result<Box<dyn Runner>> {
    Ok(Box::new(Comparing::new(subject.runner()?)))
}
