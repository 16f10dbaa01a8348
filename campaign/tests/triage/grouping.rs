//! Which failures become one finding, which two, and which none.

use std::fs;

use ir::Case;
use minimizer::finding::Finding;
use mlir_fuzz_campaign::folder::{Fate, Process};
use mlir_fuzz_campaign::recheck::{Recheck, Status};
use mlir_fuzz_campaign::triage::is_large_work;
use passes::{Failure, Kind};

use crate::{Campaign, case, mlir, under};

#[test]
fn one_cause_under_two_passes_is_one_finding_that_lists_both() {
    let mut campaign = Campaign::on("22");
    for pass in ["convert-arith-to-spirv", "convert-scf-to-spirv"] {
        campaign.meet(&under(pass, case("extension")));
        assert_eq!(campaign.judge_all(), [Fate::Finding]);
    }
    let [name] = &campaign.folder.finding_names().unwrap()[..] else { panic!("not one finding") };
    assert!(name.starts_with("ExtUIPattern-matchAndRewrite-"), "{name}");
    let finding = Finding::read(&campaign.folder.finding_path(name)).unwrap();
    assert_eq!(finding.reduced.failure.pass, "convert-arith-to-spirv");
    assert_eq!(finding.other_passes, ["convert-scf-to-spirv"]);
}

#[test]
fn one_cause_behind_two_holders_is_one_finding() {
    let mut campaign = Campaign::on("22");
    let first = campaign.meet(&case("forall"));
    assert_eq!(campaign.judge_all(), [Fate::Finding]);
    let second = campaign.meet(&case("forall_in_slice"));
    assert_ne!(first.holder, second.holder);
    let summary = campaign.summary();
    assert_eq!((summary.findings.len(), summary.waiting.len()), (1, 0));
    let finding = &summary.findings[0].finding;
    assert!(finding.shown_by_stock && finding.original.program.contains("arith.mulf"));
    assert!(!finding.reduced.case.program.contains("arith.mulf"));
    assert_eq!(finding.reduced.case.pipeline.steps.len(), 1);
}

#[test]
fn passes_that_erase_the_function_they_run_on_are_one_finding() {
    let mut campaign = Campaign::on("22");
    for pass in ["convert-func-to-spirv", "convert-to-llvm"] {
        let declaration = Case::new(ir::Pipeline::default(), "func.func private @f()\n");
        campaign.meet(&under(&format!("func.func({pass})"), declaration));
        assert_eq!(campaign.judge_all(), [Fate::Finding]);
    }
    assert_eq!(campaign.summary().findings.len(), 1);
}

#[test]
fn two_causes_behind_one_holder_are_two_findings() {
    let mut campaign = Campaign::on("22");
    let failures = ["forall", "reduction"].map(|name| campaign.meet(&case(name)));
    assert_eq!(failures[0].holder, failures[1].holder);
    assert_eq!(campaign.judge_all(), [Fate::Finding; 2]);
    assert_eq!(campaign.summary().findings.len(), 2);
}

#[test]
fn a_deleted_finding_comes_back() {
    let mut campaign = Campaign::on("22");
    for _ in 0..2 {
        campaign.meet(&case("extension"));
        assert_eq!(campaign.judge_all(), [Fate::Finding]);
        let name = &campaign.folder.finding_names().unwrap()[0];
        fs::remove_dir_all(campaign.folder.finding_path(name)).unwrap();
    }
}

#[test]
fn what_does_not_repeat_is_kept_apart_until_another_input_shows_it() {
    let mut campaign = Campaign::on("22");
    let (real, harmless) = (case("extension"), under("cse", case("extension")));
    let failure = campaign.meet(&real);
    campaign.folder.enqueue(&harmless, &failure).unwrap();
    assert_eq!(campaign.judge_all(), [Fate::Flaky]);
    let summary = campaign.summary();
    assert_eq!((summary.findings.len(), summary.others[&Fate::Flaky]), (0, 1));

    campaign.triage.offer(&real, &failure, 1).unwrap();
    assert_eq!(campaign.judge_all(), [], "it is too soon for another try");
    campaign.triage.offer(&real, &failure, 3).unwrap();
    assert_eq!(campaign.judge_all(), [Fate::Finding]);
    assert_eq!(campaign.summary().others[&Fate::Flaky], 0);
}

#[test]
fn large_work_is_dropped_and_a_real_hang_is_not() {
    let mut campaign = Campaign::on("22");
    let failure = campaign.meet(&case("long_loop"));
    assert!(matches!(failure.kind, Kind::Hang | Kind::OutOfMemory));
    assert_eq!(campaign.judge_all(), [Fate::LargeWork]);
    let summary = campaign.summary();
    assert_eq!((summary.findings.len(), summary.others[&Fate::LargeWork]), (0, 1));

    assert_eq!(campaign.meet(&case("endless_fold")).kind, Kind::Hang);
    let mut runner = campaign.subject.runner().unwrap();
    assert!(!is_large_work(&case("endless_fold"), &mut runner).unwrap());
}

#[test]
fn an_input_that_keeps_killing_its_job_is_set_aside() {
    let mut campaign = Campaign::on("22");
    let input = Case::new(ir::Step::new("cse"), "module {}\n");
    campaign.folder.enqueue(&input, &Failure::new(Kind::Crash, "SIGSEGV")).unwrap();
    let waiting = campaign.folder.waiting().unwrap().remove(0);
    let _held = campaign.folder.take(&waiting).unwrap().unwrap();
    campaign.folder.blame(&Process::current()).unwrap();
    campaign.folder.blame(&Process::current()).unwrap();
    crate::folder::hand_claims_to(&campaign.folder, &Process::local(u32::MAX));
    assert_eq!(campaign.judge_all(), [Fate::Unconfirmed]);
    assert_eq!(campaign.summary().others[&Fate::Unconfirmed], 1);
}

#[test]
fn recheck_tells_fixed_from_failing_and_from_unknown() {
    let mut campaign = Campaign::on("19");
    campaign.meet(&case("fixed_after_19"));
    campaign.meet(&case("forall"));
    campaign.judge_all();
    let mut recheck = Recheck::new(campaign.folder.build(), &mlir("22")).unwrap();
    let findings = campaign.summary().findings.into_iter().map(|listed| listed.finding);
    let on_pass = |pass: &str| findings.clone().find(|it| it.reduced.failure.pass == pass);
    let mut forall = on_pass("scf-forall-to-for").unwrap();
    assert_eq!(recheck.of(&on_pass("remove-dead-values").unwrap()).unwrap().0, Status::Fixed);
    assert_eq!(recheck.of(&forall).unwrap().0, Status::StillFails);
    forall.reduced.case = under("a-pass-that-is-gone", forall.reduced.case);
    assert_eq!(recheck.of(&forall).unwrap().0, Status::Unknown);
}
