//! Ops of every dialect, made from definitions and examples rather than Rust.
