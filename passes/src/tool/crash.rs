//! What a run that did not end in good order says of itself.

use std::path::Path;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use super::diagnostics;
use super::launch::Launch;
use super::process::End;
use crate::{Failure, Frame, Kind, symbols};

const FATAL_ERROR: &str = "LLVM ERROR: ";
const SANITIZER: &str = "ERROR: AddressSanitizer: ";
const OUT_OF_MEMORY: [&str; 5] = [
    "LLVM ERROR: out of memory",
    "std::bad_alloc",
    "AddressSanitizer: hard rss limit",
    "AddressSanitizer: out of memory",
    "AddressSanitizer: requested allocation size",
];
/// How glibc's allocator, and the C++ runtime, explain an abort.
const LAST_WORDS: [&str; 7] = [
    "free()",
    "malloc()",
    "realloc()",
    "double free",
    "corrupted ",
    "munmap_chunk()",
    "terminate called",
];
/// LLVM stops at 256 frames, a few of which are its handler's.
const FULL_DUMP: usize = 240;
/// Addresses vary from run to run, but their offset within a page does not.
const PAGE_MASK: u64 = 0xfff;

/// `4  libMLIR.so 0x00007f172752f600 mlir::Operation::create(...) + 208`
static DUMPED_FRAME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^\d+ +(\S+) +0x([0-9a-f]+)(?: (.*) \+ \d+)?$").expect("the pattern is valid")
});
/// `#0 0x55d4c1 (/build/bin/mlir-opt+0x4c1)`
static SANITIZER_FRAME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^ +#\d+ 0x[0-9a-f]+ +\((.*?)\+0x([0-9a-f]+)\)").expect("the pattern is valid")
});

/// The failure that ended the run, without its step. `None` if the tool exited in good order.
pub(super) fn failure_of(launch: &Launch) -> Option<Failure> {
    if launch.succeeded() {
        return None;
    }
    let lines: Vec<&str> = diagnostics::own_lines(&launch.stderr).collect();
    let last = |wanted: &dyn Fn(&str) -> bool| lines.iter().rposition(|line| wanted(line));
    let mut failure = if launch.end == End::TimedOut {
        Failure::new(Kind::Hang, format!("still running after {} s", launch.cpu_seconds))
    } else if launch.end == End::TooLarge
        || last(&|line| OUT_OF_MEMORY.iter().any(|it| line.contains(it))).is_some()
    {
        Failure::new(Kind::OutOfMemory, "ran past the memory cap")
    } else if let Some(at) = last(&|line| line.starts_with("==") && line.contains(SANITIZER)) {
        return Some(sanitizer_failure(&lines[at..]));
    } else if let Some(at) = last(&|line| line.starts_with(FATAL_ERROR)) {
        Failure::new(Kind::Crash, lines[at])
    } else if let End::Signalled(signal) = launch.end {
        let aborted = || (signal == libc::SIGABRT).then(|| abort_failure(&lines)).flatten();
        aborted().unwrap_or_else(|| Failure::new(Kind::Crash, signal_name(signal)))
    } else {
        return None;
    };
    failure.stack = stack(&lines, &launch.addresses);
    if launch.end == End::Signalled(libc::SIGSEGV) && is_runaway_recursion(&failure.stack) {
        failure.message += " (stack overflow)";
    }
    failure.details = diagnostics::said(&launch.stderr);
    Some(failure)
}

fn is_runaway_recursion(stack: &[Frame]) -> bool {
    stack.len() >= FULL_DUMP && stack.iter().unique().count() < stack.len() / 2
}

fn abort_failure(lines: &[&str]) -> Option<Failure> {
    lines.iter().enumerate().rev().find_map(|(at, line)| {
        if line.contains(": Assertion ")
            && (line.ends_with(" failed.") || line.ends_with(" failed"))
        {
            // glibc starts with the program's name; libstdc++ starts with `file:line`.
            let named = line.split_once(": ").filter(|(program, _)| !program.contains(':'));
            Some(Failure::new(Kind::Assertion, named.map_or(*line, |(_, rest)| rest)))
        } else if line.starts_with("UNREACHABLE executed") {
            let reason = at.checked_sub(1).map_or("", |before| lines[before]);
            Some(Failure::new(Kind::Assertion, format!("{reason} {line}").trim()))
        } else {
            let explains = LAST_WORDS.iter().any(|words| line.starts_with(words));
            explains.then(|| Failure::new(Kind::Crash, format!("SIGABRT: {line}")))
        }
    })
}

fn signal_name(signal: i32) -> String {
    match signal {
        libc::SIGSEGV => "SIGSEGV".into(),
        libc::SIGABRT => "SIGABRT".into(),
        libc::SIGBUS => "SIGBUS".into(),
        libc::SIGILL => "SIGILL".into(),
        libc::SIGFPE => "SIGFPE".into(),
        libc::SIGTRAP => "SIGTRAP".into(),
        other => format!("signal {other}"),
    }
}

/// `report` starts at the sanitizer's headline.
fn sanitizer_failure(report: &[&str]) -> Failure {
    let headline = report[0].split_once(SANITIZER).map_or("", |(_, rest)| rest);
    let fault = headline.split(" on ").next().unwrap_or(headline);
    let kind = if fault == "heap-use-after-free" { Kind::UseAfterFree } else { Kind::Crash };
    let first_stack = |lines: &[&str]| {
        let frames = lines.iter().map(|line| SANITIZER_FRAME.captures(line));
        let frames = frames.skip_while(Option::is_none).map_while(|frame| frame);
        frames.map(|frame| frame_at(&frame[1], &frame[2], true)).collect()
    };
    let freed = report.iter().position(|line| line.starts_with("freed by thread"));
    Failure {
        stack: first_stack(report),
        freed_by: freed.map(|at| first_stack(&report[at..])).unwrap_or_default(),
        ..Failure::new(kind, format!("AddressSanitizer: {fault}"))
    }
}

/// The frames below LLVM's signal handler.
fn stack(lines: &[&str], addresses: &str) -> Vec<Frame> {
    let recorded = addresses.lines().filter_map(|line| line.rsplit_once(" 0x")).collect_vec();
    if !recorded.is_empty() {
        let frames = below_handler(&recorded, |frame| frame.0).iter().enumerate();
        return frames.map(|(depth, (file, offset))| frame_at(file, offset, depth == 0)).collect();
    }
    // A damaged heap can keep LLVM from starting the recorder.
    let dumped = lines.iter().filter_map(|line| DUMPED_FRAME.captures(line)).map(|frame| Frame {
        function: frame.get(3).map(|name| name.as_str().into()),
        object: frame[1].into(),
        offset: hex(&frame[2]) & PAGE_MASK,
        function_start: None,
    });
    below_handler(&dumped.collect_vec(), |frame| &frame.object).to_vec()
}

/// A signal handler returns to a trampoline in the C library.
fn below_handler<F>(frames: &[F], file: impl Fn(&F) -> &str) -> &[F] {
    let in_libc = |frame| {
        let name = file(frame).rsplit('/').next().unwrap_or_default();
        ["libc.", "libc-", "libpthread"].iter().any(|start| name.starts_with(start))
    };
    &frames[frames.iter().position(in_libc).map_or(0, |trampoline| trampoline + 1)..]
}

/// A file has one name in a frame, whichever link it was reached by.
fn frame_at(file: &str, offset: &str, at_signal: bool) -> Frame {
    let file = Path::new(file).canonicalize().unwrap_or_else(|_| file.into());
    symbols::frame(&file, hex(offset), at_signal)
}

fn hex(digits: &str) -> u64 {
    u64::from_str_radix(digits, 16).unwrap_or_default()
}
