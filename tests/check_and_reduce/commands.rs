//! Exit statuses, messages, and what is and is not written.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;

use crate::{Desk, Run, regression};

const VALID: &str = "func.func @f() {\n  return\n}\n";
const THREE_FUNCTIONS: &str =
    "func.func private @a()\nfunc.func private @needle()\nfunc.func private @c()\n";

fn desk_with_bug() -> Desk {
    let desk = Desk::new();
    desk.write("bug.mlir", regression("collapse-reduction.mlir"));
    desk
}

fn write_script(desk: &Desk, body: &str) {
    desk.write("test.sh", format!("#!/bin/sh\n{body}\n"));
    fs::set_permissions(desk.path("test.sh"), Permissions::from_mode(0o755)).unwrap();
}

#[test]
fn check_tells_clean_from_failing_from_unusable() {
    let desk = desk_with_bug();
    desk.write("valid.mlir", VALID);
    desk.run("check valid.mlir -- -cse").assert(0, "clean");
    assert_eq!(desk.run("check valid.mlir --json -- -cse").json()["kind"], "none");
    desk.run("check bug.mlir").assert(1, "held by: memref.store");
    Run::of(desk.command("check -").stdin(File::open(desk.path("bug.mlir")).unwrap()))
        .assert(1, "dangling-use");
    desk.run("check valid.mlir").assert(2, "names no pass");
    desk.run("check valid.mlir -- --remove-dead-value")
        .assert(2, "did you mean `remove-dead-values`?");
    desk.run("check valid.mlir -- --cse=no-such-option").assert(2, "no-such-option");
    desk.run("check absent.mlir").assert(2, "cannot read absent.mlir");
    File::create(desk.path("huge.mlir")).unwrap().set_len(1 << 30).unwrap();
    desk.run("check huge.mlir").assert(2, "over the limit of 256 MiB");
}

#[test]
fn a_closed_stdout_leaves_the_status_as_it_is() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let run = Run::of(desk_with_bug().command("check bug.mlir").stdout(writer));
    assert_eq!((run.status, &*run.stderr), (1, ""));
}

#[test]
fn of_several_programs_and_commands_the_failing_one_is_named() {
    let desk = Desk::new();
    let bug = regression("lift-cf-llvm-branch.mlir");
    let bug = &bug[bug.find("func.func").unwrap()..];
    let commands = "`mlir-opt -cse` is fine.\n`mlir-opt -lift-cf-to-scf` is not.";
    desk.write("a.md", format!("{commands}\n```\n{VALID}```\n```\n{bug}```\n"));
    desk.run("check a.md").assert(1, "a.md: the program at line 9, with the command at line 2");
}

#[test]
fn an_input_that_fails_elsewhere_says_where() {
    let desk = Desk::new();
    desk.write("old.mlir", regression("dead-values-forall.mlir"));
    let run = desk.run("reduce old.mlir");
    run.assert(2, "old.mlir does not fail");
    run.assert(2, "it fails (crash): add --mlir 19");
    assert_eq!(fs::read_dir(desk.path("")).unwrap().count(), 1);
}

#[test]
fn reduce_replaces_nothing_but_an_untouched_finding() {
    let desk = desk_with_bug();
    let folder = "finding-test-scf-parallel-loop-collapsing-dangling-use";
    desk.run("reduce bug.mlir").assert(0, &format!("{folder}/report.md"));
    desk.run("reduce bug.mlir").assert(0, &format!("{folder}-2/report.md"));
    let repro = desk.read(&format!("{folder}/repro.mlir"));
    assert_eq!(repro, desk.read(&format!("{folder}-2/repro.mlir")));
    desk.run(&format!("reduce bug.mlir -o {folder}")).assert(0, "report.md");
    desk.run(&format!("check {folder}")).assert(1, "dangling-use");

    desk.run("reduce bug.mlir -o .").assert(2, "neither empty nor a finding");
    desk.run("reduce bug.mlir -o bug.mlir").assert(2, "cannot use bug.mlir as a folder");
    desk.run(&format!("reduce {folder}/original.mlir -o {folder}")).assert(2, "the input is in");
    desk.write(&format!("{folder}/report.md"), "my own words");
    desk.run(&format!("reduce bug.mlir -o {folder}")).assert(2, "report.md in finding-");
    assert_eq!(desk.read(&format!("{folder}/report.md")), "my own words");
    assert_eq!(desk.read("bug.mlir"), regression("collapse-reduction.mlir"));
}

#[test]
fn a_script_can_be_the_test() {
    let desk = Desk::new();
    desk.write("a.mlir", THREE_FUNCTIONS);
    write_script(&desk, "grep -q needle \"$1\"");
    desk.run("reduce a.mlir --test test.sh -o out").assert(0, "fails the test `test.sh`");
    assert_eq!(desk.read("out/repro.mlir").matches("func.func").count(), 1);
    assert!(desk.read("out/repro.mlir").contains("needle"));
    assert!(!desk.read("out/report.md").contains("crash"));
    desk.write("b.mlir", VALID);
    desk.run("reduce b.mlir --test test.sh").assert(2, "must exit with status 0");
}

#[test]
fn ctrl_c_keeps_the_best_so_far() {
    let desk = Desk::new();
    desk.write("a.mlir", THREE_FUNCTIONS);
    // Interrupts mlir-fuzz once, in the test that follows the first smaller case to fail.
    let script = r#"[ -e smaller ] && mkdir once && kill -INT $PPID
        grep -q needle "$1" || exit 1
        [ $(grep -c func.func "$1") = 3 ] || touch smaller"#;
    write_script(&desk, script);
    let run = desk.run("reduce a.mlir --test test.sh -j 1 -o out");
    run.assert(0, "Stopped early");
    let repro = desk.read("out/repro.mlir");
    assert!(repro.contains("needle") && repro.matches("func.func").count() < 3, "{repro}");
}
