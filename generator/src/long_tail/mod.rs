//! Programs in every dialect, without code for any one of them.
//!
//! [`Definitions`] are read from an install's `.td` files. [`Vocabulary::derive`] searches for
//! instances of them that the verifier accepts, and [`Vocabulary::learn`] takes more from any valid
//! program. The vocabulary chains its examples into programs and mutates programs. Only the
//! verifier knows every rule, so its verdicts come back through [`Vocabulary::judge`].

mod compose;
mod definitions;
mod derive;
mod editor;
mod example;
mod literal;
mod mutate;
mod odds;
mod vocabulary;
mod words;

pub use compose::return_unused;
pub use definitions::Definitions;
pub use derive::{Verdict, Verifier};
pub use example::with_symbols;
pub use odds::Token;
pub use vocabulary::Vocabulary;
