//! `mlir-fuzz check` and `mlir-fuzz reduce`, run as a user runs them.

mod commands;
mod known_bugs;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

/// A folder in which to run commands.
struct Desk(TempDir);

/// A finished command.
#[derive(Debug)]
struct Run {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Desk {
    fn new() -> Self {
        Desk(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        fs::write(self.path(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The command with these arguments, which are separated by spaces.
    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_mlir-fuzz"));
        command.current_dir(&self.0).args(arguments.split(' '));
        command.env("MLIR_FUZZ_MLIR", "22").env_remove("MLIR_FUZZ_TOOL");
        command
    }

    fn run(&self, arguments: &str) -> Run {
        Run::of(&mut self.command(arguments))
    }
}

impl Run {
    fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run {
            status: output.status.code().unwrap(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("no JSON in {self:?}"))
    }

    #[track_caller]
    fn assert(&self, status: i32, words: &str) {
        let is_said = self.stdout.contains(words) || self.stderr.contains(words);
        assert!(self.status == status && is_said, "expected {status} and `{words}`: {self:#?}");
    }
}

fn regressions() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("seeds/regressions")
}

fn regression(name: &str) -> String {
    fs::read_to_string(regressions().join(name)).unwrap()
}
