//! Faults that a release build of MLIR cannot be made to show, planted in a small program.

use std::fs;
use std::process::Command;

use ir::{Case, Step};
use mlir_fuzz_passes::tool::{ScriptRunner, Tool};
use mlir_fuzz_passes::{Effort, Kind, Outcome, Request, Runner, Syntax};
use tempfile::TempDir;

use crate::{failure, run, script, tools};

const FAULTY_OPT: &str = r#"
#include <cassert>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <unistd.h>
int main(int argc, char **argv) {
  auto asked = [&](const char *word) { return strstr(argv[argc - 1], word) != nullptr; };
  if (asked("--version")) puts("Faulty compiler version 1.2\n  LLVM version 22.0.0git");
  if (asked("(assert)")) assert(argc < 0 && "planted");
  if (asked("(fatal)")) return fputs("LLVM ERROR: planted\n", stderr), 1;
  if (asked("(spin)")) for (volatile int i = 0;;) i = 1;
  if (asked("(grow)")) for (;;) new char[1ul << 36];
  if (asked("(fill)")) for (int i = 0; i < 700; i++) memset(new char[1 << 20], 1, 1 << 20);
  if (asked("(fill)")) usleep(300000);
  if (asked("(interrupt)")) signal(SIGINT, SIG_DFL), raise(SIGINT);
  if (asked("(stale)")) { char *freed = new char[8]; delete[] freed; return *freed; }
}
"#;

fn faulty_opt(flags: &[&str]) -> (TempDir, Tool) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("opt.cpp"), FAULTY_OPT).unwrap();
    let mut compiler = Command::new("c++");
    compiler.current_dir(&folder).args(["opt.cpp", "-w", "-o", "faulty-opt"]).args(flags);
    assert!(compiler.status().unwrap().success());
    let tool = Tool::find(&folder.path().join("faulty-opt")).unwrap();
    (folder, tool)
}

#[test]
fn each_way_to_die_has_its_kind() {
    let (_folder, tool) = faulty_opt(&[]);
    assert_eq!(tool.version, "22.0.0git (Faulty compiler version 1.2)");
    let assertion =
        "opt.cpp:11: int main(int, char**): Assertion `argc < 0 && \"planted\"' failed.";
    for (pass, kind, message) in [
        ("assert", Kind::Assertion, assertion),
        ("fatal", Kind::Crash, "LLVM ERROR: planted"),
        ("spin", Kind::Hang, "still running after 2 s"),
        ("grow", Kind::OutOfMemory, "ran past the memory cap"),
    ] {
        let found = failure(run(&tool, pass, ""));
        assert_eq!((found.kind, found.step, &*found.message), (kind, Some(0), message));
    }
    let interrupted = Case::new(Step::new("interrupt"), "");
    let error = tool.runner().unwrap().run(&interrupted, Effort::Quick.into()).unwrap_err();
    assert!(error.to_string().contains("stopped from outside"));
}

#[test]
fn only_a_tool_held_to_the_memory_of_a_worker_is_stopped_there() {
    let (_folder, tool) = faulty_opt(&[]);
    assert!(matches!(run(&tool, "fill", ""), Outcome::Passed { .. }));
    let held = Tool { has_worker_memory: true, ..tool };
    assert_eq!(failure(run(&held, "fill", "")).kind, Kind::OutOfMemory);
    assert!(matches!(run(&held, "harmless", ""), Outcome::Passed { .. }));
}

#[test]
fn a_sanitized_build_starts_and_its_report_is_read() {
    let (_folder, tool) = faulty_opt(&["-fsanitize=address", "-no-pie"]);
    assert!(matches!(run(&tool, "harmless", ""), Outcome::Passed { .. }));
    let found = failure(run(&tool, "stale", ""));
    assert_eq!(found.kind, Kind::UseAfterFree);
    assert_eq!(found.stack[0].object, "faulty-opt");
    assert!(found.freed_by.iter().any(|frame| frame.object == "faulty-opt"));
}

#[test]
fn a_script_decides_by_its_exit_status() {
    let folder = tempfile::tempdir().unwrap();
    // The sleeper holds stderr open, and must neither hold up the run nor outlive it.
    let test = script(folder.path().join("my test.sh"), "sleep 1000 &\ngrep -q needle \"$1\"");
    let mut runner = ScriptRunner::new(&test, Some(&tools()[0])).unwrap();
    let mut run =
        |program, request| runner.run(&Case::new(Step::new("cse"), program), request).unwrap();
    assert_eq!(failure(run("// needle", Request::default())).kind, Kind::Crash);
    assert!(matches!(run("// hay", Request::default()), Outcome::Passed { output: None, .. }));
    let converted =
        run("// needle", Request { print: Some(Syntax::Generic), ..Request::default() });
    assert!(
        matches!(converted, Outcome::Passed { output: Some(text), .. } if text.contains("builtin.module"))
    );

    let not_executable = ScriptRunner::new(&test.with_extension("draft"), None).err().unwrap();
    assert!(not_executable.to_string().contains("chmod +x"));
}

#[test]
fn a_crash_while_dumping_the_pipeline_is_not_the_fault_of_the_case() {
    let folder = tempfile::tempdir().unwrap();
    let body = r#"case "$*" in
        --help) echo --dump-pass-pipeline ;;
        *--dump-pass-pipeline*) printf 'Pass Manager with 1 passes:\nbuiltin.module(a{b=' >&2; kill -ABRT $$ ;;
        esac"#;
    let tool = Tool::find(&script(folder.path().join("opt"), body)).unwrap();
    assert!(matches!(run(&tool, "a", ""), Outcome::Passed { .. }));
}
