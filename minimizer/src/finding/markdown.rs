//! Quoting for Markdown, so that no text of an input or a tool can become markup.

use itertools::Itertools;

/// More backticks than any run of them in `text`, and at least `least`.
fn backticks(text: &str, least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

/// Inline code, on one line.
pub fn code(text: &str) -> String {
    let text = text.split_whitespace().join(" ");
    let marks = backticks(&text, 1);
    let padding = if marks.len() > 1 || text.is_empty() { " " } else { "" };
    format!("{marks}{padding}{text}{padding}{marks}")
}

/// A fenced block.
pub fn block(language: &str, text: &str) -> String {
    let fence = backticks(text, 3);
    format!("{fence}{language}\n{}\n{fence}", text.trim_end())
}
