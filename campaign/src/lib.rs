//! The fuzz loop that `cargo fuzz` and `mlir-fuzz run` share, and the campaign folder.

pub mod engine;
pub mod folder;
pub mod job;
pub mod known;
pub mod library;
pub mod page;
pub mod recheck;
mod shared_steps;
pub mod triage;
pub mod wrong_result;
