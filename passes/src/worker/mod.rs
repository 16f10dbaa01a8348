//! The persistent worker that runs the real passes.
