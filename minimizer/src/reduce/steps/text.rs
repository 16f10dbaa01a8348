//! Deleting text, for input that MLIR cannot print, or whose failure does not survive printing.
//!
//! Nothing here assumes that the text is well formed. Every span lies on character boundaries.

use std::ops::Range;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use crate::reduce::order::Candidate;
use crate::reduce::plan::{Plan, Source};

type Span = Range<usize>;

/// The longest run of tokens tried at every place: enough for `%a = `, `: i32` or `x = 1 :`.
const MAX_TOKEN_RUN: usize = 4;

/// `source` with each span replaced. Spans come in the order of their starts, and may overlap.
pub fn splice(source: &str, edits: impl IntoIterator<Item = (Span, impl AsRef<str>)>) -> String {
    let (mut result, mut copied) = (String::new(), 0);
    for (span, replacement) in edits {
        result += &source[copied..span.start.max(copied)];
        result += replacement.as_ref();
        copied = copied.max(span.end);
    }
    result + &source[copied..]
}

/// A plan whose sites each delete a few spans.
fn deletions<const N: usize>(source: Source, mut sites: Vec<[Span; N]>) -> Plan {
    sites.sort_by_key(|spans| (spans[0].start, spans[0].end));
    let case = &source.best.case;
    Plan::chunks(sites, move |chunk| {
        let spans = chunk.iter().flatten().cloned().sorted_by_key(|span| span.start);
        Some(Candidate::text(case.with_program(splice(&case.program, spans.map(|s| (s, ""))))))
    })
}

/// Comments, strings, words, arrows and single characters.
fn token_spans(text: &str) -> impl Iterator<Item = Span> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"//.*|"(?:[^"\\\n]|\\.)*"|(?:[0-9]+|\?)x|[%@^#!]?[\w$.]+|->|[<>]=|\S"#)
            .expect("the pattern is valid")
    });
    TOKEN.find_iter(text).map(|token| token.range())
}

/// A pair of brackets.
struct Group {
    open: usize,
    commas: Vec<usize>,
    close: usize,
}

/// The groups, each after those inside it. Brackets without a partner are passed over.
fn groups(text: &str) -> Vec<Group> {
    let (mut open, mut closed) = (Vec::<Group>::new(), Vec::new());
    for span in token_spans(text) {
        let (at, token) = (span.start, &text[span]);
        let opener = |group: &Group| &text[group.open..=group.open];
        match token {
            "(" | "[" | "{" | "<" => open.push(Group { open: at, commas: Vec::new(), close: at }),
            "," => open.last_mut().into_iter().for_each(|group| group.commas.push(at)),
            ")" | "]" | "}" | ">" => {
                let pairs = [("(", ")"), ("[", "]"), ("{", "}"), ("<", ">")];
                let group = open.pop_if(|group| pairs.contains(&(opener(group), token)));
                closed.extend(group.map(|group| Group { close: at, ..group }));
            }
            _ => {}
        }
    }
    closed
}

fn line_spans(text: &str) -> Vec<Span> {
    let ends = text.split_inclusive('\n').scan(0, |end, line| {
        *end += line.len();
        Some(*end - line.len()..*end)
    });
    ends.collect()
}

/// The first and the last line of each group that has several.
fn frames(text: &str) -> Vec<[Span; 2]> {
    let lines = line_spans(text);
    let line_of = |at: usize| lines[lines.partition_point(|line| line.end <= at)].clone();
    let frames = groups(text).into_iter().map(|group| [line_of(group.open), line_of(group.close)]);
    frames.filter(|[first, last]| first != last).dedup().collect()
}

/// Deletes all the lines of a group, as of a function or a loop.
pub fn statements(source: Source) -> Plan {
    let frames = frames(&source.best.case.program).into_iter();
    deletions(source, frames.map(|[first, last]| [Span { end: last.end, ..first }]).collect())
}

/// Deletes lines that open and close no group of several, so that any chunk keeps the balance.
pub fn lines(source: Source) -> Plan {
    let text = &source.best.case.program;
    let framing: rustc_hash::FxHashSet<_> = frames(text).into_iter().flatten().collect();
    let lines = line_spans(text).into_iter().filter(|line| !framing.contains(line));
    deletions(source, lines.map(|line| [line]).collect())
}

/// Deletes the lines around a body, or the brackets around anything.
pub fn group_frames(source: Source) -> Plan {
    let text = &source.best.case.program;
    let brackets = groups(text).into_iter().map(|g| [g.open..g.open + 1, g.close..g.close + 1]);
    deletions(source, frames(text).into_iter().chain(brackets).collect()).singly()
}

/// Deletes what is inside a group, or the whole group.
pub fn group_contents(source: Source) -> Plan {
    let groups = groups(&source.best.case.program).into_iter();
    let spans = groups.flat_map(|g| [g.open + 1..g.close, g.open..g.close + 1]);
    deletions(source, spans.map(|span| [span]).collect()).singly()
}

/// Deletes items of lists, each with one comma.
pub fn list_items(source: Source) -> Plan {
    let mut spans = Vec::new();
    for Group { open, commas, close } in groups(&source.best.case.program) {
        spans.extend(commas.first().map(|comma| open + 1..comma + 1));
        spans.extend(commas.into_iter().chain([close]).tuple_windows().map(|(a, b)| a..b));
    }
    deletions(source, spans.into_iter().map(|span| [span]).collect())
}

/// Each token with the spaces after it.
fn padded_tokens(text: &str) -> Vec<Span> {
    let padding = |at: usize| text[at..].bytes().take_while(|&byte| byte == b' ').count();
    token_spans(text).map(|span| span.start..span.end + padding(span.end)).collect()
}

pub fn tokens(source: Source) -> Plan {
    deletions(source, padded_tokens(&source.best.case.program).into_iter().map(|t| [t]).collect())
}

/// Deletes short runs of tokens wherever they start, which halving does not.
pub fn token_runs(source: Source) -> Plan {
    let tokens = padded_tokens(&source.best.case.program);
    let runs = (2..=MAX_TOKEN_RUN).flat_map(|length| tokens.windows(length));
    deletions(source, runs.map(|run| [Span { end: run[run.len() - 1].end, ..run[0] }]).collect())
        .singly()
}

/// Deletes characters, which shortens names and numbers. Only worth its tests on a short text.
pub fn characters(source: Source) -> Plan {
    const MAX_LENGTH: usize = 500;
    let text = &source.best.case.program;
    let characters = text.char_indices().filter(|_| text.len() <= MAX_LENGTH);
    // Spaces stay: without them the text would be shorter, but harder to read.
    let characters = characters.filter(|&(_, c)| !c.is_whitespace());
    deletions(
        source,
        characters.map(|(at, c)| [Span { start: at, end: at + c.len_utf8() }]).collect(),
    )
}
