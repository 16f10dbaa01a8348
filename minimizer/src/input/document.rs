//! Taking programs and commands out of a bug report: Markdown, plain text or HTML.
//!
//! Fences are often missing or unbalanced, so they only ever end a program. What starts one is a
//! line that looks like MLIR. A wrong guess costs one run, as MLIR's parser has the last word.

use super::shell::{self, Quoting};
use super::{Command, lit, paste};
use crate::pattern::patterns;

/// A quote that is still open after this many lines is an apostrophe, not a long pipeline.
const MAX_COMMAND_LINES: usize = 200;

patterns! {
    /// A module, an alias, an op with results, a generic op, resources, or a custom op.
    TOP_LEVEL_MLIR = r#"(?x-u) ^\s* (?:
        module \s* (?: [@{] | attributes\b | $ )
        | [\#!] [\w.$-]+ \s* =
        | % [\w.$:,%\ -]+ =
        | " \w+ \. [\w.]+ " \s* \(
        | \{-\#
        | [a-z_]\w* \. [\w.]*\w (?: (?: \s+ \w+ ){0,4} \s* [@{] | \s* [%<"] | \( )
    )"#;
    /// What goes on with an op whose brackets have all closed.
    CONTINUATION = r"^\s*(?:->|[{:=(]|attributes |loc\()";
    FENCE = r"^\s*(?:```|~~~)";
    /// A fence that shares its line with code: "```module {" and "}```".
    FENCE_BESIDE_CODE = r"^\s*```+(?:mlir |llvm )?([^`]*[{(=][^`]*)(?:```+)?\s*$|^([^`]*\})\s*```+\s*$";
    WORD = r"[^\s`'\x22(*]+";
}

/// A line of what a reader sees, with the number of the file's line that it came from.
pub struct Line {
    pub number: usize,
    pub text: String,
}

/// Whether `text` is prose around programs, as opposed to one file of MLIR.
///
/// In doubt a file named `.mlir` is MLIR, so that a typo in its first line gets the parser's error.
pub fn is_document(text: &str, named_mlir: bool) -> bool {
    let is_prose = |line: &str| {
        FENCE.is_match(line)
            || paste::is_html(line)
            || command_start(&paste::code_of(line)).is_some()
    };
    let may_be_prose =
        |line: &&str| ["```", "~~~", "-opt", "<"].iter().any(|mark| line.contains(mark));
    let first = text.lines().map(str::trim).find(|line| !line.is_empty()).unwrap_or("//");
    let starts_as_mlir = named_mlir || first.starts_with("//") || TOP_LEVEL_MLIR.is_match(first);
    !starts_as_mlir || text.lines().filter(may_be_prose).any(is_prose)
}

/// The lines of a document without HTML and the `>` of quoted text.
pub fn visible_lines(text: &str) -> Vec<Line> {
    let is_html = text.contains("&gt;") || text.lines().any(paste::is_html);
    let mut lines = Vec::new();
    for (line, number) in text.lines().zip(1..) {
        let shown = if is_html { paste::html_lines(line) } else { vec![line.to_owned()] };
        let shown = if shown.is_empty() { vec![String::new()] } else { shown };
        lines.extend(shown.iter().map(|text| Line { number, text: paste::plain(text).into() }));
    }
    // A lone `>` closes an attribute.
    let is_quoted = |line: &Line| line.text.starts_with('>');
    for quote in lines.chunk_by_mut(|a, b| is_quoted(a) && is_quoted(b)).filter(|it| it.len() > 1) {
        quote.iter_mut().for_each(|it| it.text = it.text.trim_start_matches(['>', ' ']).into());
    }
    lines.into_iter().flat_map(with_fences_apart).collect()
}

fn with_fences_apart(line: Line) -> Vec<Line> {
    let Some(parts) = FENCE_BESIDE_CODE.captures(&line.text) else { return vec![line] };
    let code = parts.get(1).or(parts.get(2)).map_or("", |code| code.as_str());
    let opening = parts.get(1).map(|_| "```");
    let closing = line.text.trim_end().ends_with("```").then_some("```");
    let texts = [opening, Some(code), closing].into_iter().flatten();
    texts.map(|text| Line { number: line.number, text: text.into() }).collect()
}

/// The runs of lines that hold programs.
pub fn programs(mut lines: &[Line]) -> Vec<&[Line]> {
    let mut programs = Vec::new();
    while let Some(first_op) = (0..lines.len()).find(|&at| starts_program(&lines[at..])) {
        let comments =
            lines[..first_op].iter().rev().take_while(|it| is_comment_or_blank(&it.text));
        let start = first_op - comments.count();
        let end = first_op + program_length(&lines[first_op..]);
        programs.push(&lines[start..end]);
        lines = &lines[end..];
    }
    programs
}

/// A line with a caret under it is a diagnostic's quotation, not a program.
fn starts_program(lines: &[Line]) -> bool {
    let is_caret = |line: &Line| line.text.trim_matches([' ', '~']) == "^";
    starts_op(&lines[0].text) && !lines.get(1).is_some_and(is_caret)
}

fn starts_op(line: &str) -> bool {
    TOP_LEVEL_MLIR.is_match(line) && !paste::code_of(line).trim_end().ends_with(['.', ':', '?'])
}

fn is_comment_or_blank(line: &str) -> bool {
    line.trim().is_empty() || line.trim_start().starts_with("//")
}

/// How many lines belong to the program that starts with the first. At least one.
fn program_length(lines: &[Line]) -> usize {
    let (mut depth, mut unfinished) = (0, false);
    let belongs = |Line { text, .. }: &&Line| {
        let continues = depth > 0 || unfinished || CONTINUATION.is_match(text);
        if FENCE.is_match(text) || !(continues || is_comment_or_blank(text) || starts_op(text)) {
            return false;
        }
        let code = paste::code_of(text);
        depth += shell::depth_change(&code);
        unfinished = code.trim_end().ends_with([',', '=', '<']) || code.trim_end().ends_with("->");
        true
    };
    lines.iter().take_while(belongs).count().max(1)
}

/// Where in a line an `*-opt` program with flags is named.
fn command_start(line: &str) -> Option<usize> {
    let program = WORD.find_iter(line).find(|word| shell::is_opt_program(word.as_str()))?;
    line[program.end()..].contains([' ', '\t']).then_some(program.start())
}

/// The commands that the lines mention, outside RUN lines.
pub fn commands<'t>(lines: impl Iterator<Item = (usize, &'t str)> + Clone) -> Vec<Command> {
    let mut commands = Vec::new();
    let mut lines = lines;
    while let Some((number, line)) = lines.next() {
        if !(line.contains("-opt") || line.contains("_OPT")) || lit::is_directive(line) {
            continue;
        }
        let line = paste::plain(line);
        // Each span of inline code stands alone; only the end of the line can be continued.
        let mut spans = line.split('`').peekable();
        while let Some(span) = spans.next() {
            let Some(start) = command_start(span) else { continue };
            let following = if spans.peek().is_none() { MAX_COMMAND_LINES } else { 0 };
            let rest = lines.clone().take(following).map(|(_, line)| line);
            let stages = shell::opt_stages(&whole_command(&span[start..], rest));
            commands.extend(stages.map(|stages| Command { line: number, stages }));
        }
    }
    commands.retain(|command| command.stages.iter().any(|flags| !flags.is_empty()));
    commands
}

/// A command's first line with those that a backslash or an open quote joins to it.
fn whole_command<'t>(first: &str, following: impl Iterator<Item = &'t str>) -> String {
    let mut following = following.take_while(|line| !FENCE.is_match(line));
    let (mut command, mut quoting) = (String::new(), Quoting::default());
    let mut line = first.to_owned();
    loop {
        let part = line.trim().trim_start_matches("//");
        let continued = part.strip_suffix('\\');
        let part = continued.unwrap_or(part);
        part.chars().for_each(|c| _ = quoting.is_bare(c));
        command.extend([part, " "]);
        if continued.is_none() && !quoting.is_open() && !part.ends_with('|') {
            return command.trim_end_matches([' ', '.', ',', ':']).to_owned();
        }
        match following.next() {
            Some(next) => line = paste::plain(next).into(),
            None if !quoting.is_open() => return command,
            // The quote closes one around the whole command, or is an apostrophe of the prose.
            None => return first.rsplit_once(['\'', '"']).map_or(first, |parts| parts.0).into(),
        }
    }
}
