//! Bugs that MLIR is known to have are reported on the versions that have them, and only there.

use std::fs;
use std::path::{Path, PathBuf};

use ir::Case;
use passes::{Request, Runner, Subject, Syntax};

use crate::{Desk, regressions};

fn shared(folder: &str) -> Option<PathBuf> {
    std::env::var_os("MLIR_FUZZ_SHARED").map(|shared| Path::new(&shared).join(folder))
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let files: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!files.is_empty());
    files
}

/// Checks each file of a folder against its `fails-on` and `failure` comments.
fn check_folder(folder: &Path, version: &str) {
    let desk = Desk::new();
    let mut mistakes = Vec::new();
    for file in files(folder) {
        let text = fs::read_to_string(&file).unwrap();
        let comment = |key| text.lines().find_map(|line| line.strip_prefix(key)).unwrap();
        let failure = comment("// failure: ");
        let memory_faults = ["crash", "dangling-use", "use-after-free"];
        let kinds = match failure.split(' ').next().unwrap() {
            // A file may say in its description that another version crashes instead.
            _ if failure.contains(&format!("({version} overflows its stack")) => vec!["crash"],
            _ if !comment("// fails-on: ").split(' ').any(|it| it == version) => vec!["none"],
            "segv" | "abort" => memory_faults.into(),
            kind => vec![kind],
        };
        desk.write("bug.mlir", &text);
        let run = desk.run(&format!("check bug.mlir --json --mlir {version}"));
        let is_right = match run.status {
            2 => kinds == ["none"] && run.stderr.contains("there is no pass"),
            status => {
                kinds.contains(&run.json()["kind"].as_str().unwrap())
                    && (status == 0) == (kinds == ["none"])
            }
        };
        if !is_right {
            mistakes.push(format!("{}: expected {kinds:?}, got {run:?}", file.display()));
        }
    }
    assert!(mistakes.is_empty(), "{}", mistakes.join("\n"));
}

fn check_all(version: &str) {
    check_folder(&regressions(), version);
    shared("known-bugs").inspect(|folder| check_folder(folder, version));
}

#[test]
fn on_19() {
    check_all("19");
}

#[test]
fn on_22() {
    check_all("22");
}

fn op_count(case: &str, subject: &Subject) -> usize {
    let case = Case::default().with_program(case);
    let request = Request { print: Some(Syntax::Generic), ..Request::default() };
    let outcome = subject.tool().runner().unwrap().run(&case, request).unwrap();
    let passes::Outcome::Passed { output: Some(generic), .. } = outcome else {
        panic!("{outcome:?}")
    };
    ir::parse(&ir::Bump::new(), &generic).unwrap().live_ops().len()
}

#[test]
fn reports_become_smaller_reports_that_are_inputs_too() {
    let desk = Desk::new();
    let own = regressions().join("collapse-reduction.mlir");
    let received = shared("reports").map(|folder| files(&folder)).unwrap_or_default();
    for (index, file) in [own].iter().chain(&received).enumerate() {
        let text = fs::read_to_string(file).unwrap();
        // The pass had this name until MLIR 16.
        let (choice, subject) = match text.contains("`-scf-parallel-loop-collapsing`") {
            true => ("--tool mlir-opt-16", Subject::find(None, Some(Path::new("mlir-opt-16")))),
            false => ("--mlir 19", Subject::find(Some("19"), None)),
        };
        desk.write("report.txt", text);
        desk.run(&format!("reduce report.txt -o {index} {choice}")).assert(0, "report.md");
        let subject = subject.unwrap();
        let ops = |name| op_count(&desk.read(&format!("{index}/{name}")), &subject);
        assert!(ops("repro.mlir") < ops("original.mlir"), "{}", file.display());

        let record: serde_json::Value =
            desk.read(&format!("{index}/finding.json")).parse().unwrap();
        let again = desk.run(&format!("check {index}/report.md --json {choice}"));
        // In a stripped program, where a wild pointer faults varies from run to run.
        let field = if matches!(subject, Subject::Tool(_)) { "kind" } else { "signature" };
        assert_eq!(again.json()[field], record[field], "{}", file.display());
    }
}

#[test]
fn a_wrong_result_is_reported_with_commands_that_show_it() {
    let desk = Desk::new();
    // The store is hoisted out of a loop that never runs.
    let program = "func.func @f(%cell: memref<i32>) {
        %seven = arith.constant 7 : i32
        affine.for %i = 3 to 3 {
          affine.store %seven, %cell[] : memref<i32>
        }
        return
      }";
    desk.write("a.mlir", program);
    let run = desk.run("reduce a.mlir -o out -- -affine-loop-invariant-code-motion");
    run.assert(0, "changes the program's result\n");
    let record: serde_json::Value = desk.read("out/finding.json").parse().unwrap();
    assert_eq!(record["shown_by_stock"], true);
    assert_ne!(record["proof"]["expected"], record["proof"]["actual"]);
    assert!(desk.read("out/repro.mlir").contains("@main"));
    assert_eq!(desk.run("check out/report.md --json").json()["kind"], "wrong-result");
}
