//! What a finding's folder holds, and that its report is true.

use std::fs;
use std::path::Path;

use ir::Case;
use mlir_fuzz_minimizer::finding::{Aid, Finding, Others, Proof, Verdict, explain};
use mlir_fuzz_minimizer::reduce::Failing;
use passes::{Effort, Failure, Frame, Kind, Subject};

use crate::{SUBJECT, case, read};

fn regression(name: &str) -> Case {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../seeds/regressions");
    fs::read_to_string(folder.join(name)).unwrap().parse().unwrap()
}

fn investigated(case: Case) -> Finding {
    let outcome = SUBJECT.runner().unwrap().run(&case, Effort::Confirm.into()).unwrap();
    let failing = Failing { case: case.clone(), failure: outcome.into_failure().unwrap() };
    Finding::new(case, failing)
        .investigate(&SUBJECT, &mut Others::of(&SUBJECT, Subject::runner))
        .unwrap()
}

fn made_up(program: &str, failure: Failure) -> Finding {
    let failure = Failure { step: Some(0), pass: "cse".into(), ..failure };
    Finding::new(case("cse", program), Failing { case: case("cse", program), failure })
}

#[test]
fn a_dangling_use_gets_its_holder_its_stack_and_a_command_that_shows_it() {
    let finding = investigated(regression("lift-cf-llvm-branch.mlir"));
    assert_eq!(finding.title(), "[MLIR] `-lift-cf-to-scf` leaves a dangling use in `llvm.cond_br`");
    assert!(finding.shown_by_stock);
    let aid = finding.evidence.stock.sighting().unwrap().aid;
    assert_ne!(aid, Aid::None, "the stock program gives only a tidy error");
    let on_19 = finding.evidence.other_versions.iter().find(|it| it.version.starts_with("19."));
    assert_eq!(on_19.unwrap().verdict, Verdict::Fails(Kind::DanglingUse));

    let report = finding.report();
    let headings: Vec<_> = report.lines().filter_map(|line| line.strip_prefix("## ")).collect();
    assert_eq!(
        headings[..4],
        ["LLVM version and environment", "Reproducer", "Expected behaviour", "Actual behaviour"]
    );
    for fact in [
        "exits with status 1 and does not crash",
        "This command shows the fault",
        "mlir::transformCFGToSCF",
    ] {
        assert!(report.contains(fact), "{fact} is not in {report}");
    }
    assert!(!report.contains("Assertion"));
    assert_eq!(read("report.md", &report, &[]).unwrap().0, [finding.reduced.case]);
}

#[test]
fn a_restored_assertion_is_not_put_down_to_the_stock_program() {
    let finding = investigated(regression("visitors-graph-region.mlir"));
    assert!(!finding.shown_by_stock);
    let report = finding.report();
    assert!(report.contains("`mlir-opt` exits with status 0 and shows no fault"), "{report}");
    assert!(report.contains("it takes a build with assertions"), "{report}");
}

#[test]
fn a_failure_that_the_stock_program_does_not_have_is_unconfirmed() {
    let claim = made_up("module {}\n", Failure::new(Kind::WrongResult, "1, not 2"));
    let finding = claim.investigate(&SUBJECT, &mut Others::default()).unwrap();
    assert!(!finding.shown_by_stock);
    assert!(finding.title().ends_with("(unconfirmed)"));
    assert!(finding.report().contains("**Unconfirmed.**"));
}

#[test]
fn a_proof_supplies_the_reproducer_and_survives_the_folder() {
    let proof = Proof {
        case: case("cse", "func.func @main() {\n  return\n}\n"),
        commands: vec!["run-without".into(), "run-with --libs=/home/someone/llvm/lib/a.so".into()],
        expected: "14".into(),
        actual: "90".into(),
    };
    let finding = made_up("module {}\n", Failure::new(Kind::WrongResult, "90, not 14"));
    let finding =
        Finding { other_passes: vec!["inline".into()], ..finding.with_proof(Some(proof.clone())) };
    let folder = tempfile::tempdir().unwrap();
    finding.write(folder.path()).unwrap();
    let file = |name| fs::read_to_string(folder.path().join(name)).unwrap();
    assert_eq!(file("repro.mlir"), proof.case.to_string());
    for fact in [
        "run-without\nrun-with --libs=$HOME/llvm/lib/a.so",
        "```text\n14\n```",
        "```text\n90\n```",
        "`-inline`",
    ] {
        assert!(file("report.md").contains(fact), "{fact}");
    }
    assert!(!file("report.md").to_lowercase().contains("unconfirmed"));

    let again = Finding::read(folder.path()).unwrap();
    assert_eq!(format!("{again:?}"), format!("{finding:?}"));
    let newer = file("finding.json").replace("\"format\": 1", "\"format\": 2");
    fs::write(folder.path().join("finding.json"), newer).unwrap();
    let error = Finding::read(folder.path()).unwrap_err();
    assert!(format!("{error:#}").ends_with("its format, 2, needs a newer mlir-fuzz"));
}

#[test]
fn text_stays_text_and_home_folders_stay_private() {
    let frame = |name: &str| Frame { function: Some(name.into()), ..Frame::default() };
    let message =
        "/home/someone/src/llvm/mlir/lib/IR/A.cpp:1: f(): Assertion `a && \"<b>\"' failed.";
    let failure = Failure {
        details: "```\n# heading \u{1b}[2J /home/someone/x.mlir".into(),
        stack: ["abort", "mlir::culprit()", "mlir::PassManager::run()", "main"].map(frame).into(),
        ..Failure::new(Kind::Assertion, message)
    };
    assert!(!explain(&failure).contains('\u{1b}'));
    let finding = made_up("module attributes {a.b = \"RUN: touch x ````\"} {}\n", failure);
    assert_eq!(finding.title(), "[MLIR] `-cse` fails an assertion: `a && \"<b>\"`");
    let report = finding.report();
    assert!(
        report.contains("`````mlir\n") && report.contains("````text\nmlir/lib/IR/A.cpp:1"),
        "{report}"
    );
    assert!(report.contains("#0 mlir::culprit()\n#1 mlir::PassManager::run()\n```"), "{report}");
    assert!(!report.contains("someone"), "{report}");
    assert_eq!(report.matches("RUN:").count(), 1, "lit would run a second one");
}
