//! Steps that run, on its own, code that many passes share.

use ir::Step;

/// Every op's folder, and no pattern.
pub fn folding() -> Step {
    canonicalizing().with_option("enable-patterns", "no-pattern")
}

/// The folders and the canonicalization patterns.
pub fn canonicalizing() -> Step {
    Step::new("canonicalize")
}
