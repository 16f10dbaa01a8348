//! Our own programs for what a search cannot find: ops with tight rules, and the combinations of
//! ops that a pass looks for. None of them makes a pass that it names fail.
//!
//! One that a version of MLIR does not accept is left out, so one set serves all versions.

macro_rules! files {
    ($($name:literal),*) => { &[$(include_str!(concat!("primers/", $name, ".mlir"))),*] };
}
const FILES: &[&str] = files![
    "buffers",
    "directives",
    "gpu",
    "linalg",
    "loops",
    "scalars",
    "sparse_tensor",
    "spirv",
    "symbols",
    "tensors",
    "tosa",
    "vector"
];

/// Each paragraph of a primer file is a program. The first has the aliases that the rest share.
pub fn primers() -> impl Iterator<Item = String> {
    let files = FILES.iter().filter_map(|file| file.split_once("\n\n"));
    files.flat_map(|(aliases, rest)| rest.split("\n\n").map(move |it| format!("{aliases}\n{it}")))
}

/// The flags of each pipeline in a primer's lines of the form `// FOR: pass; pass=option next-pass`.
pub(super) fn run_flags(primer: &str) -> Vec<Vec<String>> {
    let lines = primer.lines().filter_map(|line| line.strip_prefix("// FOR:"));
    let pipelines = lines.flat_map(|line| line.split(';')).filter_map(shlex::split);
    pipelines.map(|words| words.iter().map(|word| format!("--{word}")).collect()).collect()
}
