//! From a failing input, in whatever form, to a small reproducer and its report.

mod atomic_file;
pub mod finding;
pub mod input;
mod pattern;
pub mod reduce;

pub use atomic_file::write_atomically;
