//! The real MLIR under test: finding an install, running cases on it, and judging each run.
//!
//! MLIR only ever runs in another process, so a crash is data. A [`Subject`] says which MLIR,
//! its [`Runner`] runs a case, and the answer is an [`Outcome`].

mod cached;
pub mod catalog;
mod elf;
mod failure;
pub mod install;
mod runner;
mod signature;
mod subject;
pub mod symbols;
pub mod tool;
pub mod worker;

pub use catalog::Catalog;
pub use failure::{Failure, Frame, Kind};
pub use install::Install;
pub use runner::{Effort, Outcome, Request, Runner, Syntax};
pub use subject::Subject;
