//! A failure in words, with stacks trimmed to the frames that tell of it.

use std::path::PathBuf;

use itertools::Itertools;
use passes::{Failure, Frame, Kind};
use regex::{Captures, Regex};

use crate::pattern::patterns;

/// A terminal gets the frames that name the culprit; the report has the rest.
const FRAMES_IN_TERMINAL: usize = 4;
const DETAIL_LINES_IN_TERMINAL: usize = 6;
/// Template instances can run to thousands of characters, and the start says which one it is.
const MAX_NAME_LENGTH: usize = 160;
/// An assertion's line has a path and a function's signature before its condition.
const MAX_LINE_LENGTH: usize = 1000;

patterns! {
    /// The frames that deliver a signal or an abort.
    BEFORE_THE_FAULT = r"^(?:llvm::sys::(?:PrintStackTrace|RunSignalHandlers)|SignalHandler|__restore_rt|(?:__GI_)?(?:raise|abort|gsignal)$|__assert|_*pthread_kill)";
    /// From here outwards a stack is the same for every pass.
    PASS_MANAGER = r"^mlir::(?:detail::OpToOpPassAdaptor::run|PassManager::run|MlirOptMain)";
    PASS = r"^[^<]*::runOnOperation\(\)$";
    /// Frames that only hand a call on.
    PLUMBING = r"^(?:\S+ )?(?:llvm::function_ref<|mlir::detail::walk<|std::_Function_handler<)";
    /// Whatever leads to a checkout of LLVM is the user's own business.
    CHECKOUT = r"(?m)(^|[\s(\x22'=`])~?/[^\s:]*?/((?:mlir|llvm)/(?:include|lib|test|tools)/)";
    CONTROL_CHARACTER = r"[\p{Cc}--[\n\t]]";
}

/// A failure in a few lines, for a terminal. There is no line break at the end.
pub fn explain(failure: &Failure) -> String {
    let culprit = match failure.pass.as_str() {
        "" => "MLIR, before any pass,",
        pass => pass,
    };
    let mut lines = vec![format!("{}: {culprit} {}", failure.kind, deed(failure.kind))];
    lines.push(format!("  {}", shortened(&failure.message, MAX_LINE_LENGTH)));
    lines.extend(failure.holder.iter().map(|op| format!("  held by: {op}")));
    let details = failure.details.lines().filter(|line| !line.trim().is_empty());
    let details = details.filter(|line| !failure.message.contains(line.trim()));
    let details = details.take(DETAIL_LINES_IN_TERMINAL);
    lines.extend(details.map(|line| format!("  | {}", shortened(line, MAX_NAME_LENGTH))));
    for (label, frames) in [("at", &failure.stack), ("freed by", &failure.freed_by)] {
        let frames = trimmed(frames);
        let has_names = frames.iter().any(|frame| frame.function.is_some());
        let tells = |frame: &&Frame| {
            frame.function.as_ref().map_or(!has_names, |name| !PLUMBING.is_match(name))
        };
        let frames = frames.iter().filter(tells).map(frame_text).dedup();
        for (index, frame) in frames.take(FRAMES_IN_TERMINAL).enumerate() {
            let label = if index == 0 { label } else { "from" };
            lines.push(format!("  {label} {frame}"));
        }
    }
    if failure.restored_assertion {
        lines.push("  This assertion is in MLIR's headers; this build's mlir-opt lacks it.".into());
    }
    CONTROL_CHARACTER.replace_all(&lines.join("\n"), "\u{fffd}").into_owned()
}

/// What a pass with this kind of failure does.
pub(super) fn deed(kind: Kind) -> &'static str {
    match kind {
        Kind::Crash => "crashes",
        Kind::DanglingUse => "leaves a dangling use",
        Kind::UseAfterFree => "uses freed memory",
        Kind::Assertion => "fails an assertion",
        Kind::WrongResult => "changes the program's result",
        Kind::InvalidOutput => "produces invalid IR",
        Kind::Hang => "does not finish",
        Kind::OutOfMemory => "runs out of memory",
    }
}

/// The frames from the fault to the pass manager.
pub(super) fn trimmed(frames: &[Frame]) -> &[Frame] {
    let matches = |pattern: &Regex, frame: &Frame| {
        frame.function.as_ref().is_some_and(|name| pattern.is_match(name))
    };
    // A pass such as the inliner runs a pass manager of its own.
    let is_pass = |frame: &Frame| matches(&PASS, frame) && !matches(&PASS_MANAGER, frame);
    let outermost_pass = frames.iter().rposition(is_pass).unwrap_or(0);
    let end = frames[outermost_pass..].iter().position(|frame| matches(&PASS_MANAGER, frame));
    let frames = end.map_or(frames, |end| &frames[..=outermost_pass + end]);
    let start = frames.iter().rposition(|frame| matches(&BEFORE_THE_FAULT, frame));
    &frames[start.map_or(0, |start| start + 1)..]
}

/// A frame by its function or, where that is not known, by its place in its file.
pub(super) fn frame_text(frame: &Frame) -> String {
    match frame.function {
        Some(_) => function_text(frame),
        None => frame.to_string(),
    }
}

/// A frame by its function alone or, where that is not known, by its file.
pub(super) fn function_text(frame: &Frame) -> String {
    let unnamed = || format!("({})", frame.object);
    frame.function.as_deref().map_or_else(unnamed, |name| shortened(name, MAX_NAME_LENGTH))
}

/// At most `length` characters of `text`, and an ellipsis if there were more.
pub(super) fn shortened(text: &str, length: usize) -> String {
    match text.char_indices().nth(length) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}

/// `text` with `stand_in` for each home folder.
pub(super) fn without_home(text: &str, stand_in: &str) -> String {
    let home = std::env::home_dir().map(|home| home.components().collect::<PathBuf>());
    let home = home.filter(|home| home.parent().is_some()).map(|home| home.display().to_string());
    let own = home.map(|home| format!("|{}", regex::escape(&home))).unwrap_or_default();
    let folders = format!(r#"(?m)(^|[\s("'=:,`])(?:/(?:home|Users)/[^/\s]+|/root{own})/"#);
    let folders = Regex::new(&folders).expect("the one part that varies is escaped");
    folders.replace_all(text, |found: &Captures| format!("{}{stand_in}/", &found[1])).into()
}

/// A tool's output, fit to be shown to others: no home folder, and no line of unbounded length.
pub(super) fn publishable(text: &str) -> String {
    let text = without_home(text, "~");
    let text = CHECKOUT.replace_all(&text, "$1$2");
    let text = CONTROL_CHARACTER.replace_all(&text, "\u{fffd}");
    text.lines().map(|line| shortened(line, MAX_LINE_LENGTH)).join("\n")
}
