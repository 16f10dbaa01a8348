//! The crash reproducers that `mlir-opt` writes, which carry their pipeline.
//!
//! No embedded pipeline stays in a program: MLIR 16 runs one unasked, past the check of its passes.

use regex::Captures;

use super::{Command, shell};
use crate::pattern::patterns;

pub const RESOURCE_KEY: &str = "mlir_reproducer";

patterns! {
    RESOURCE = r#"(,\s*)?mlir_reproducer\s*:\s*\{(?:"(?:[^"\\]|\\.)*"|[^{}"])*\}(\s*,)?"#;
    PIPELINE = r#"pipeline\s*:\s*"((?:[^"\\]|\\.)*)""#;
    EMPTY_METADATA = r"\{-#\s*external_resources\s*:\s*\{\s*\}\s*#-\}";
    ESCAPE = r"\\(?:([0-9A-Fa-f]{2})|(.))";
    /// The form of MLIR 14 and before.
    CONFIGURATION = r"\A\s*// configuration:(.*)";
}

/// Takes the embedded pipelines out of a program. Lines keep their numbers.
pub fn take_commands(program: &mut String) -> Vec<Command> {
    let mut commands = Vec::new();
    if let Some(words) = CONFIGURATION.captures(program).and_then(|line| shlex::split(&line[1])) {
        commands.push(Command { line: 1, stages: vec![shell::flags_among(&words)] });
    }
    let Some(start) = program.find("{-#").filter(|&at| program[at..].contains(RESOURCE_KEY)) else {
        return commands;
    };
    let metadata = program.split_off(start);
    let line = program.matches('\n').count() + 1;
    let metadata = RESOURCE.replace_all(&metadata, |resource: &Captures| {
        if let Some(pipeline) = PIPELINE.captures(&resource[0]) {
            let flag = format!("--pass-pipeline={}", unescape(&pipeline[1]));
            commands.push(Command { line, stages: vec![vec![flag]] });
        }
        let between_others = resource.get(1).is_some() && resource.get(2).is_some();
        line_breaks(resource) + if between_others { "," } else { "" }
    });
    let metadata = EMPTY_METADATA.replace_all(&metadata, line_breaks);
    // A resource written in some way that was not recognised is disarmed by another name.
    *program += &metadata.replace(RESOURCE_KEY, "unused_reproducer");
    commands
}

fn line_breaks(text: &Captures) -> String {
    text[0].matches('\n').collect()
}

fn unescape(string: &str) -> String {
    let character = |escape: &Captures| match (escape.get(1), escape.get(2).map(|it| it.as_str())) {
        (Some(hex), _) => char::from(u8::from_str_radix(hex.as_str(), 16).unwrap_or(b' ')).into(),
        (_, Some("n" | "t") | None) => " ".to_owned(),
        (_, Some(itself)) => itself.to_owned(),
    };
    ESCAPE.replace_all(string, character).into_owned()
}
