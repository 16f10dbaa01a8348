//! Lit tests: their RUN lines, and the chunks that `--split-input-file` makes of them.

use std::borrow::Cow;

use regex::Captures;
use rustc_hash::FxHashMap;

use super::{paste, shell};
use crate::pattern::patterns;

const CHUNK_MARKER: &str = "// -----";
/// Substitutions may refer to each other. Upstream's tests go three deep.
const MAX_SUBSTITUTION_ROUNDS: usize = 8;
/// Substitutions stop adding to a command at this size, as they can double it in each round.
const MAX_SUBSTITUTED_SIZE: usize = 64 << 10;

patterns! {
    DIRECTIVE = r"^\s*(?://+|#|;)\s*(RUN|DEFINE|REDEFINE)\s*:(.*)";
    SUBSTITUTION = r"%\{[A-Za-z0-9_:-]+\}";
    /// Lit acts on these wherever they stand in a line, in a string too.
    KEYWORD = r"(RUN|DEFINE|XFAIL|REQUIRES|UNSUPPORTED|ALLOW_RETRIES):";
}

/// A part of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Chunk<'t> {
    /// The number in the file of its first line, from 1.
    pub first_line: usize,
    /// Its text, without the markers around it.
    pub text: &'t str,
}

/// The parts of `text` between `// -----` lines. Without such a line, that is all of it.
pub fn chunks(text: &str) -> impl Iterator<Item = Chunk<'_>> {
    let mut lines = text.split_inclusive('\n').zip(1..).peekable();
    let mut start = 0;
    std::iter::from_fn(move || {
        let first_line = lines.peek()?.1;
        let (from, mut end) = (start, start);
        for (line, _) in lines.by_ref() {
            start += line.len();
            if line.trim() == CHUNK_MARKER {
                break;
            }
            end = start;
        }
        Some(Chunk { first_line, text: &text[from..end] })
    })
}

/// For each RUN command that has an `*-opt` program, the flags of the first one.
///
/// File names and redirections are left out. The flags are as the file has them: not all are safe.
pub fn run_flags(text: &str) -> Vec<Vec<String>> {
    let first_stage =
        |(_, command): (usize, String)| shell::opt_stages(&command)?.into_iter().next();
    run_commands(text).into_iter().filter_map(first_stage).collect()
}

/// The same program to MLIR, but with nothing in it that lit would run or obey.
pub(crate) fn without_keywords(program: &str) -> Cow<'_, str> {
    KEYWORD.replace_all(program, r"$1\3A")
}

/// Whether a line is one of lit's directives.
pub(super) fn is_directive(line: &str) -> bool {
    DIRECTIVE.is_match(line)
}

/// Each RUN command with the number of its first line. Lines are joined and `%{names}` replaced.
pub(super) fn run_commands(text: &str) -> Vec<(usize, String)> {
    let mut commands = Vec::new();
    let mut definitions = FxHashMap::default();
    let mut unfinished: Option<(usize, String)> = None;
    for (line, number) in text.lines().zip(1..) {
        let Some(directive) = DIRECTIVE.captures(line) else { continue };
        let (first_line, mut joined) = unfinished.take().unwrap_or((number, String::new()));
        joined += paste::plain(&directive[2]).trim();
        if joined.ends_with('\\') {
            joined.pop();
            joined.push(' ');
            unfinished = Some((first_line, joined));
        } else if &directive[1] == "RUN" {
            commands.push((first_line, substitute(joined, &definitions)));
        } else if let Some((name, value)) = joined.split_once('=') {
            definitions.insert(name.trim().to_owned(), value.trim().to_owned());
        }
    }
    commands.extend(unfinished);
    commands
}

fn substitute(mut command: String, definitions: &FxHashMap<String, String>) -> String {
    let mut added = 0;
    for _ in 0..MAX_SUBSTITUTION_ROUNDS {
        let value = |name: &Captures| match definitions.get(&name[0]) {
            Some(value) if added + value.len() < MAX_SUBSTITUTED_SIZE => {
                added += value.len();
                value.clone()
            }
            _ => name[0].to_owned(),
        };
        command = SUBSTITUTION.replace_all(&command, value).into_owned();
    }
    command
}
