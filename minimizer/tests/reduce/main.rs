//! The reducer, on made-up predicates and on real failures of MLIR.

mod properties;
mod real_failures;
mod search;
mod steps;
mod support;
