//! What version a program is.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

/// LLVM's version, then in brackets the commit or the downstream project's own version.
pub(super) fn ask(program: &Path) -> Result<String> {
    let text = output_for(program, "--version")?;
    let mut lines = text.lines().map(str::trim).filter(|line| line.contains("version"));
    let llvm = lines.clone().find_map(|line| line.split_once("LLVM version ")).map(|it| it.1);
    let own = lines.find(|line| !line.contains("LLVM version ")).map(String::from);
    Ok(match (llvm, own.or_else(|| commit(program))) {
        (Some(llvm), Some(own)) => format!("{llvm} ({own})"),
        (Some(llvm), None) => llvm.into(),
        (None, own) => own.unwrap_or_else(|| "unknown".into()),
    })
}

/// The commit that a build from a git checkout records among its headers.
fn commit(program: &Path) -> Option<String> {
    let header =
        program.canonicalize().ok()?.ancestors().nth(2)?.join("include/llvm/Support/VCSRevision.h");
    let text = fs::read_to_string(header).ok()?;
    let definition = text.lines().find_map(|line| line.strip_prefix("#define LLVM_REVISION "))?;
    let word = definition.split(|c: char| !c.is_ascii_hexdigit()).max_by_key(|word| word.len())?;
    (!word.is_empty()).then(|| word.into())
}

/// What the program prints for a flag such as `--help`.
pub(super) fn output_for(program: &Path, flag: &str) -> Result<String> {
    let shown = program.display();
    let output = Command::new(program).arg(flag).stdin(Stdio::null()).output();
    let output = output.with_context(|| format!("cannot start {shown}"))?;
    let errors = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "`{shown} {flag}` failed: {}", errors.trim());
    Ok(String::from_utf8_lossy(&output.stdout).into())
}
