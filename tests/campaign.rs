//! `run`, `status`, `merge` and `recheck`, as a user calls them.
//!
//! No test depends on speed: each waits for the state that it needs, and then stops the campaign.

use std::fs;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

const PROGRAM: &str = env!("CARGO_BIN_EXE_mlir-fuzz");
/// `collapse` meets its first bug within moments, on any version.
const RUN: [&str; 6] = ["run", "collapse", "--jobs", "1", "-o", "night"];
/// Only keeps a broken test from running for ever.
const PATIENCE: Duration = Duration::from_secs(300);

/// A folder to work in. It marks the environment of each process that is started there.
struct Desk(TempDir);

/// Killed if a test fails.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().ok();
    }
}

fn wait_for(what: &str, mut is_so: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_so() {
        assert!(start.elapsed() < PATIENCE, "never saw {what}");
        std::thread::sleep(Duration::from_millis(200));
    }
}

fn send(signal: i32, pid: i32) {
    // SAFETY: it takes plain numbers.
    unsafe { libc::kill(pid, signal) };
}

fn text(output: &Output) -> String {
    String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into()
}

impl Desk {
    fn new() -> Self {
        let desk = Desk(TempDir::new().unwrap());
        fs::create_dir(desk.path("tmp")).unwrap();
        desk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.0).env("DESK", self.0.path()).env("TMPDIR", self.path("tmp"));
        command
    }

    fn call(&self, arguments: &[&str], status: i32) -> String {
        let output = self.command(PROGRAM).args(arguments).output().unwrap();
        assert_eq!(output.status.code(), Some(status), "{}", text(&output));
        text(&output)
    }

    fn start(&self, more: &[&str]) -> Running {
        let log = fs::File::create(self.path("log")).unwrap();
        let mut command = self.command(PROGRAM);
        command.args(RUN).args(more).stdin(Stdio::null()).process_group(0);
        Running(command.stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap())
    }

    /// Signals the campaign's process group, as a terminal does. Gives its status and output.
    fn stop(&self, mut running: Running, signal: i32) -> (Option<i32>, String) {
        send(signal, -(running.0.id() as i32));
        let status = running.0.wait().unwrap();
        wait_for("the end of every process", || self.processes().is_empty());
        (status.code(), fs::read_to_string(self.path("log")).unwrap())
    }

    fn status(&self) -> Value {
        let output = self.command(PROGRAM).args(["status", "night", "--json"]).output().unwrap();
        serde_json::from_slice(&output.stdout).unwrap_or_default()
    }

    fn wait_for_more(&self, figure: &str) {
        let read = || self.status()[figure].as_u64().unwrap_or(0);
        let before = read();
        wait_for(figure, || read() > before);
    }

    fn wait_for_a_finding(&self) {
        wait_for("a finding", || self.status()["findings"][0].is_object());
    }

    /// The number and command line of each live process that was started here.
    fn processes(&self) -> Vec<(i32, String)> {
        let mark = format!("DESK={}\0", self.0.path().display());
        let read =
            |path: &Path| String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).into_owned();
        let paths = fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.path());
        let ours = paths.filter(|path| read(&path.join("environ")).contains(&mark));
        ours.filter_map(|it| {
            Some((it.file_name()?.to_str()?.parse().ok()?, read(&it.join("cmdline"))))
        })
        .collect()
    }

    fn kill_all(&self, word: &str) {
        let named = self.processes().into_iter().filter(|(_, line)| line.contains(word));
        assert!(named.inspect(|&(pid, _)| send(libc::SIGKILL, pid)).count() > 0, "no {word}");
    }
}

#[test]
fn a_campaign_finds_resumes_and_serves_as_a_nightly_job() {
    let desk = Desk::new();
    let running = desk.start(&["--mlir", "19", "--fail-on-new"]);
    desk.wait_for_a_finding();
    desk.wait_for_more("tests");
    assert_eq!(desk.status()["running_jobs"], 1);
    let (code, output) = desk.stop(running, libc::SIGINT);
    let first = desk.status();
    let name = first["findings"][0]["name"].as_str().unwrap();
    assert!(code == Some(1) && output.contains(name) && !output.contains('\x1b'), "{output}");
    assert_eq!(first["running_jobs"], 0);
    assert!(fs::read_to_string(desk.path("night/index.html")).unwrap().contains(name));
    assert_eq!(fs::read_dir(desk.path("tmp")).unwrap().count(), 0);

    fs::write(desk.path("known"), desk.call(&["status", "night", "--signatures"], 0)).unwrap();
    fs::write(desk.path("night/corpus/damaged"), b"\xff\x00 no case").unwrap();
    let running = desk.start(&["--known", "known"]);
    desk.wait_for_more("known");
    let (code, output) = desk.stop(running, libc::SIGTERM);
    assert!(code == Some(0) && output.contains("Resuming night on MLIR 19"), "{output}");
    assert!(output.contains("corpus/damaged"), "{output}");
    let second = desk.status();
    for figure in ["tests", "blocks", "corpus"] {
        assert!(second[figure].as_u64() >= first[figure].as_u64() && first[figure] != 0);
    }

    let triage = ["run", "--triage-only", "-o", "night", "--time", "0s", "--fail-on-new"];
    fs::write(desk.path("known"), desk.call(&["status", "night", "--signatures"], 0)).unwrap();
    desk.call(&[&triage[..], &["--known", "known"]].concat(), 0);
    let refusal = desk.call(&[&RUN[..], &["--mlir", "22"]].concat(), 2);
    assert!(refusal.contains("mlir-fuzz merge night -o NEW"), "{refusal}");
    assert!(desk.call(&["recheck", "night", "--mlir", "19"], 0).contains("still-fails"));
    desk.call(&["merge", "night", "night", "-o", "copy"], 0);
    let signatures = |folder| desk.call(&["status", folder, "--signatures"], 0);
    assert_eq!(signatures("copy"), signatures("night"));
}

#[test]
fn kills_lose_nothing_and_leave_nothing_running() {
    let desk = Desk::new();
    let running = desk.start(&[]);
    wait_for("a failure on disk", || {
        let status = desk.status();
        status["waiting"].as_u64() > Some(0) || status["findings"][0].is_object()
    });
    desk.stop(running, libc::SIGKILL);

    let running = desk.start(&[]);
    for victim in ["mlir-fuzz-worker", "\0job\0"] {
        desk.wait_for_more("tests");
        desk.kill_all(victim);
    }
    desk.wait_for_a_finding();
    let log = || fs::read_to_string(desk.path("log")).unwrap();
    wait_for("a restart", || log().contains("is started again"));
    assert_eq!(desk.stop(running, libc::SIGTERM).0, Some(0));
    let status = desk.status();
    assert_eq!((&status["damage"], &status["runs"]), (&Value::Array(Vec::new()), &2.into()));
}

#[test]
fn a_timed_run_ends_by_itself() {
    let desk = Desk::new();
    assert!(desk.call(&[&RUN[..], &["--time", "1s"]].concat(), 0).contains("night/index.html"));
}

#[test]
fn a_full_or_unwritable_disk_is_named_and_loses_nothing() {
    // A mount namespace of its own gives any user a small disk.
    let script = r#"
        mkdir night && mount -t tmpfs none night || exit
        "$@" & run=$!
        until ls night/findings/*/report.md >/dev/null 2>&1 || ! kill -0 $run; do sleep 0.2; done
        "$1" status night --signatures > before
        mount -o remount,size=$(($(df -k --output=used night | tail -1) + 256))k night
        while kill -0 $run 2>/dev/null; do cat /dev/zero >> night/ballast 2>/dev/null; sleep 0.1; done
        wait $run; echo "full: $?"
        mount -o remount,ro night; "$@"; echo "unwritable: $?"
        mount -o remount,rw,size=1g night; "$@" --time 0s; echo "mended: $?"
        "$1" status night --signatures > after
    "#;
    let desk = Desk::new();
    let mut command = desk.command("unshare");
    command.args(["--map-root-user", "--mount", "sh", "-c", script, "sh", PROGRAM]).args(RUN);
    let output = text(&command.output().unwrap());
    let expected =
        ["No space left on device", "full: 2", "Read-only", "unwritable: 2", "mended: 0"];
    assert!(
        expected.iter().all(|it| output.contains(it)) && !output.contains("damaged"),
        "{output}"
    );
    let [before, after] = ["before", "after"].map(|it| fs::read_to_string(desk.path(it)).unwrap());
    assert!(!before.is_empty() && before.lines().all(|line| after.contains(line)));
}

#[test]
fn bad_usage_is_named_before_anything_is_made() {
    let desk = Desk::new();
    for (arguments, complaint) in [
        (&["run", "colapse"][..], "collapse"),
        (&["run", "--pass", "canonicalise"], "did you mean `canonicalize`"),
        (&["run", "--pipeline", "builtin.module(cse"], "never closed"),
        (&["run", "--pipeline", "builtin.module(no-such-pass)"], "no-such-pass"),
        (&["run", "--seeds", "absent"], "cannot read absent"),
        (&["run", "--known", "absent"], "absent"),
        (&["run", "--jobs", "0"], "--jobs"),
        (&["run", "-o", "."], "is not a campaign"),
        (&["status", "absent"], "there is no folder absent"),
        (&["merge", "tmp", "-o", "both"], "not a campaign"),
    ] {
        let output = desk.call(arguments, 2);
        assert!(output.contains(complaint), "{output}");
    }
    assert_eq!(fs::read_dir(&desk.0).unwrap().count(), 1);
}

/// The passes that have run, once a campaign with these flags has changed a program.
fn passes_run_with(desk: &Desk, flags: &[&str]) -> Vec<String> {
    let running = desk.start(flags);
    let passes = || desk.status()["passes"].as_object().cloned().unwrap_or_default();
    wait_for("a change", || passes().values().any(|counts| counts["changes"] != 0));
    assert_eq!(desk.stop(running, libc::SIGINT).0, Some(0));
    passes().into_iter().filter(|(_, counts)| counts["runs"] != 0).map(|(name, _)| name).collect()
}

#[test]
fn only_the_passes_asked_for_run() {
    assert_eq!(passes_run_with(&Desk::new(), &["--pass", "sccp"]), ["sccp"]);
    let pipeline = ["--pipeline", "func.func(cse),inline"];
    assert_eq!(passes_run_with(&Desk::new(), &pipeline), ["cse", "inline"]);
}

#[test]
fn a_tool_is_fuzzed_from_its_tests_and_a_damaged_corpus_file_is_named() {
    let desk = Desk::new();
    let test = "// RUN: mlir-opt %s -canonicalize\nfunc.func @f() {\n%0 = arith.constant 1 : i8\nreturn\n}";
    fs::write(desk.path("test.mlir"), test).unwrap();
    let flags = ["--tool", "mlir-opt-22", "--pass", "canonicalize", "--seeds", "test.mlir"];
    assert_eq!(passes_run_with(&desk, &flags), ["canonicalize"]);

    fs::write(desk.path("night/corpus/torn.mlir"), b"// RU\xff").unwrap();
    let running = desk.start(&flags);
    let log = || fs::read_to_string(desk.path("log")).unwrap();
    wait_for("a warning", || log().contains("damaged corpus file") && log().contains("torn.mlir"));
    assert!(desk.stop(running, libc::SIGINT).1.contains("1 chunks of 1 files used"));
    assert!(desk.path("night/corpus/torn.mlir").exists());
}
