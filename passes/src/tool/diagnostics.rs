//! MLIR's diagnostics, as a tool prints them.
//!
//! A tool also echoes lines of its input, which may hold any text. Those are never taken for
//! something that the tool said.

use std::sync::LazyLock;

use ir::Pipeline;
use itertools::Itertools;
use regex::Regex;

use super::launch::INPUT;

/// What `--dump-pass-pipeline` starts with, once the input is read and the pipeline is built.
const PIPELINE_DUMP: &str = "Pass Manager with ";
/// The most that is kept for a report; a note may hold a whole function.
const MAX_LINES: usize = 200;

/// How MLIR objects to a pipeline, while building it or when it comes to a nested pass.
const PIPELINE_ERRORS: [&str; 9] = [
    "MLIR Textual PassPipeline Parser",
    "<Pass-Options-Parser>",
    "failed to add `",
    "Can't add pass '",
    "unable to schedule pass",
    "trying to schedule a pass on an",
    "expected pass pipeline to be wrapped",
    "Unknown command line argument",
    "pass manager on '",
];

static ERROR: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(?:(.*?): )??error: (.*)$").expect("the pattern is valid"));

/// The lines that the tool itself wrote: no echoed source, and no caret under it.
pub(super) fn own_lines(stderr: &str) -> impl Iterator<Item = &str> {
    let is_caret = |line: &str| line.trim_matches([' ', '~']) == "^";
    let with_next = stderr.lines().chain([""]).tuple_windows();
    with_next.filter(move |(line, next)| !is_caret(line) && !is_caret(next)).map(|(line, _)| line)
}

/// The place and the message of each error.
pub(super) fn errors(stderr: &str) -> impl Iterator<Item = (&str, &str)> {
    own_lines(stderr).filter_map(|line| {
        let parts = ERROR.captures(line)?;
        Some((parts.get(1).map_or("", |place| place.as_str()), parts.get(2)?.as_str()))
    })
}

/// The errors as `LINE:COLUMN: message`, or all that was said if there are none.
pub(super) fn located_errors(stderr: &str) -> String {
    let mut lines = errors(stderr).take(MAX_LINES).map(|(place, message)| {
        match place.strip_prefix(INPUT).map_or(place, |rest| rest.trim_start_matches(':')) {
            "" | "<unknown>:0" => message.to_string(),
            place => format!("{place}: {message}"),
        }
    });
    Some(lines.join("\n")).filter(|text| !text.is_empty()).unwrap_or_else(|| said(stderr))
}

/// Whether the tool began to dump its pipeline, which it does just before it runs the passes.
pub(super) fn has_dump(stderr: &str) -> bool {
    own_lines(stderr).any(|line| line.starts_with(PIPELINE_DUMP))
}

/// The objection, if the tool objected to its pipeline.
pub(super) fn pipeline_error(stderr: &str) -> Option<String> {
    let objects = |line: &str| PIPELINE_ERRORS.iter().any(|phrase| line.contains(phrase));
    own_lines(stderr).find(|line| objects(line))?;
    // LLVM's option parser says on a line of its own what is wrong with a value.
    let lines = own_lines(stderr).filter(|line| objects(line) || line.contains(" option: "));
    Some(lines.take(MAX_LINES).map(|line| line.rsplit("error: ").next().unwrap_or(line)).join("\n"))
}

/// What the tool said, without its dump of the pipeline and of the stack.
pub(super) fn said(stderr: &str) -> String {
    let [before, _, after] = split_at_dump(stderr).unwrap_or([stderr, "", ""]);
    let ends =
        |line: &str| line.contains("include the crash backtrace") || line.starts_with("Stack dump");
    before.lines().chain(after.lines()).take_while(|line| !ends(line)).take(MAX_LINES).join("\n")
}

/// The pipeline that the tool dumped, if it got to the end of it.
pub(crate) fn dumped_pipeline(stderr: &str) -> Option<Pipeline> {
    split_at_dump(stderr)?[1].parse().ok()
}

/// The text before the dump of the pipeline, the pipeline, and the text after it.
fn split_at_dump(stderr: &str) -> Option<[&str; 3]> {
    let (before, rest) = stderr.split_once(PIPELINE_DUMP)?;
    let (_, rest) = rest.split_once('\n')?;
    // Newer versions spread it over lines, and indent all but the first and the last.
    let first_line = rest.lines().next()?;
    let end = if first_line.ends_with('(') { rest.find("\n)")? + 2 } else { first_line.len() };
    Some([before, &rest[..end], rest[end..].trim_start_matches('\n')])
}
