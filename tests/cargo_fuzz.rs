//! The cargo-fuzz targets, built by cargo-fuzz and run as it runs them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use tempfile::TempDir;

const CRASH: i32 = 77;
/// Far more tests than any target needs for its first failure.
const RUNS: &str = "-runs=50000";

static TARGETS: LazyLock<PathBuf> = LazyLock::new(|| {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let built = Command::new("cargo").args(["fuzz", "build"]).current_dir(root).output().unwrap();
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
    root.join("fuzz/target/x86_64-unknown-linux-gnu/release")
});

struct Desk {
    folder: TempDir,
    target: &'static str,
    version: &'static str,
}

impl Desk {
    fn new(target: &'static str, version: &'static str) -> Self {
        let desk = Desk { folder: TempDir::new().unwrap(), target, version };
        for part in ["corpus", "artifacts", "merged"] {
            fs::create_dir(desk.path(part)).unwrap();
        }
        fs::write(desk.path("known"), "").unwrap();
        desk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn files(&self, part: &str) -> Vec<PathBuf> {
        fs::read_dir(self.path(part)).unwrap().map(|entry| entry.unwrap().path()).collect()
    }

    fn run(&self, arguments: &[&str]) -> (i32, String) {
        let mut command = Command::new(TARGETS.join(self.target));
        command.args(["-artifact_prefix=artifacts/", "-seed=1"]).args(arguments);
        command.env("MLIR_FUZZ_MLIR", self.version).env("MLIR_FUZZ_KNOWN", self.path("known"));
        let output = command.current_dir(&self.folder).output().unwrap();
        (output.status.code().unwrap(), String::from_utf8_lossy(&output.stderr).into())
    }

    /// Fuzzes up to a failure. Gives its artifact and its signature.
    fn find(&self) -> (String, String) {
        let (status, log) = self.run(&["corpus", RUNS]);
        assert_eq!(status, CRASH, "{}: {log}", self.target);
        let after = |label| log.split_once(label).unwrap().1.lines().next().unwrap().to_owned();
        (after("Test unit written to "), after("signature: "))
    }
}

#[test]
fn each_target_finds_a_failure_from_nothing_and_its_artifact_shows_it_again() {
    for version in ["19", "22"] {
        for target in ["collapse", "lift_cf", "dead_values", "visitors", "all"] {
            let desk = Desk::new(target, version);
            let (artifact, _) = desk.find();
            let (status, log) = desk.run(&[&artifact]);
            assert!(status == CRASH && log.contains("==mlir-fuzz== ERROR: "), "{target}: {log}");
        }
    }
}

#[test]
fn tmin_leaves_a_small_case_that_still_fails() {
    let desk = Desk::new("collapse", "22");
    let (artifact, _) = desk.find();
    desk.run(&["-minimize_crash=1", "-runs=255", "-exact_artifact_path=small", &artifact]);
    let size = |name| fs::metadata(desk.path(name)).unwrap().len();
    assert!(size("small") < size(&artifact).min(1000));
    assert_eq!(desk.run(&["small"]).0, CRASH);
}

#[test]
fn a_run_goes_past_known_signatures_and_cmin_shrinks_its_corpus() {
    let desk = Desk::new("dead_values", "22");
    let (_, first) = desk.find();
    fs::write(desk.path("known"), &first).unwrap();
    assert_ne!(desk.find().1, first);

    for file in desk.files("corpus") {
        fs::write(file.with_extension("copy"), fs::read_to_string(&file).unwrap() + "\n").unwrap();
    }
    assert_eq!(desk.run(&["-merge=1", "merged", "corpus"]).0, 0);
    assert!((1..desk.files("corpus").len()).contains(&desk.files("merged").len()));
}

#[test]
fn fork_mode_goes_on_through_failures() {
    let desk = Desk::new("collapse", "22");
    let (_, log) = desk.run(&["corpus", "-fork=2", "-ignore_crashes=1", "-runs=600"]);
    assert!(log.matches("==mlir-fuzz== ERROR: ").count() > 1, "{log}");
    assert!(!desk.files("artifacts").is_empty() && !desk.files("corpus").is_empty());
}

#[test]
fn a_corpus_cannot_bring_in_other_passes() {
    let desk = Desk::new("collapse", "22");
    let written = desk.path("written");
    let pass = format!("snapshot-op-locations{{filename={}}}", written.display());
    let case = ir::Case::new(pass.parse::<ir::Pipeline>().unwrap(), "module {}\n");
    fs::write(desk.path("corpus/foreign"), case.to_string()).unwrap();
    assert_eq!(desk.run(&["corpus", "-runs=0"]).0, 0);
    let (status, log) = desk.run(&["corpus/foreign"]);
    assert!(status == 2 && log.contains("snapshot-op-locations"), "{log}");
    assert!(!written.exists());
}

#[test]
fn our_parser_survives_damaged_text() {
    let desk = Desk::new("parser", "22");
    let seeds = Path::new(env!("CARGO_MANIFEST_DIR")).join("seeds/corpus");
    let (status, log) = desk.run(&["corpus", seeds.to_str().unwrap(), "-runs=20000"]);
    assert_eq!(status, 0, "{log}");
}
