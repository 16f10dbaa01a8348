//! Reading inputs as people have them.
#![allow(dead_code)]

pub mod lit;
mod shell;
