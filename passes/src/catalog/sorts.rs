//! Which passes a campaign leaves alone unless they are named.
//!
//! A tool does not say, so this goes by the words that MLIR's authors and downstream projects
//! use in the names of passes and options.

use ir::{OptionType, PassInfo, Step};
use itertools::Itertools;

/// Words in the name of a pass that prints, writes files, runs code or starts a compiler.
const OUTSIDE_WORDS: &str =
    "print dump snapshot binary cubin hsaco serialize preload interpreter jit";
/// Words in the name of an option that says what to read, write, load or start.
const PATH_WORDS: &str =
    "file filename files path paths dir directory toolkit library libs command";
/// Prints, though its name does not say so.
const GRAPH_VIEWER: &str = "view-op-graph";

fn has_word(name: &str, words: &str) -> bool {
    name.split(['-', '_']).any(|word| words.split(' ').contains(word))
}

/// Whether the pass exists only for its project's tests.
pub(super) fn is_test(pass: &PassInfo) -> bool {
    let first_word = pass.help.split(' ').next().unwrap_or_default().to_lowercase();
    has_word(&pass.name, "test tests") || matches!(&*first_word, "test" | "tests")
}

/// Whether the pass, or one that it stands for, can act outside the IR.
pub(super) fn has_outside_effects(pass: &PassInfo, expansion: &[Step]) -> bool {
    let mut names = expansion.iter().map(|step| &step.pass).chain([&pass.name]);
    let mut texts = pass.options.iter().filter(|option| option.ty == OptionType::Text);
    names.any(|name| has_word(name, OUTSIDE_WORDS) || name == GRAPH_VIEWER)
        || texts.any(|option| has_word(&option.name, PATH_WORDS))
}
