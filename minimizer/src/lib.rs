//! From a failing input, in whatever form, to a small reproducer and its report.

pub mod finding;
pub mod input;
pub mod reduce;
