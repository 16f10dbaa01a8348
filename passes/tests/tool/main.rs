//! Installs, tools and catalogs, against the real MLIR and against scripts with planted faults.

mod catalog;
mod install;
mod planted;
mod runner;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use ir::Case;
use mlir_fuzz_passes::tool::Tool;
use mlir_fuzz_passes::{Effort, Failure, Install, Outcome, Runner};

/// MLIR 22, 19 and 16.
fn tools() -> [Tool; 3] {
    let opt = |version| Install::find(Some(version)).unwrap().opt();
    [opt("22"), opt("19"), Tool::find(Path::new("mlir-opt-16")).unwrap()]
}

fn run(tool: &Tool, pipeline: &str, program: &str) -> Outcome {
    let case = Case::new(pipeline.parse::<ir::Pipeline>().unwrap(), program);
    tool.runner().unwrap().run(&case, Effort::Quick.into()).unwrap()
}

#[track_caller]
fn failure(outcome: Outcome) -> Failure {
    outcome.clone().into_failure().unwrap_or_else(|| panic!("no failure: {outcome:?}"))
}

/// Writes an executable shell script.
fn script(path: PathBuf, body: &str) -> PathBuf {
    // A copy made by another process is never open for writing in a child that a neighbouring
    // test has just forked, which would make it impossible to run.
    let draft = path.with_extension("draft");
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&draft, format!("#!/bin/sh\n{body}\n")).unwrap();
    assert!(Command::new("cp").arg(&draft).arg(&path).status().unwrap().success());
    fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
    path
}
