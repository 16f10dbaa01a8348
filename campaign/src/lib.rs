//! The fuzz loop that `cargo fuzz` and `mlir-fuzz run` share, and the campaign folder.

pub mod engine;
pub mod folder;
pub mod known;
pub mod wrong_result;
