//! The folder under many writers, damage, merges and a change of MLIR.

use std::fs;

use ir::{Case, Step};
use minimizer::finding::Finding;
use minimizer::reduce::Failing;
use mlir_fuzz_campaign::folder::{
    Build, Fate, Folder, Process, Run, Summary, Tier, Totals, finding_name,
};
use mlir_fuzz_campaign::page;
use mlir_fuzz_campaign::triage::Triage;
use passes::{Failure, Kind};
use proptest::prelude::*;
use tempfile::TempDir;

use crate::{Campaign, case, mlir, under};

/// Rewrites each claim as if another process held it.
pub fn hand_claims_to(folder: &Folder, holder: &Process) {
    for entry in fs::read_dir(folder.root().join("queue")).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_some_and(|it| it == "claim") {
            fs::write(path, serde_json::to_string(holder).unwrap()).unwrap();
        }
    }
}

fn finding(message: &str) -> Finding {
    let case = Case::new(Step::new("cse"), format!("// {message}\n"));
    let failure = Failure::new(Kind::InvalidOutput, message);
    let failure = Failure { step: Some(0), pass: "cse".into(), ..failure };
    Finding::new(case.clone(), Failing { case, failure })
}

#[test]
fn a_folder_that_is_no_campaign_is_left_alone() {
    let build = Build::of(&mlir("22")).unwrap();
    for (file, text, complaint) in [
        ("thesis.tex", "", "is not a campaign"),
        ("campaign.json", r#"{"budget": 5}"#, "is not a campaign of mlir-fuzz"),
        ("campaign.json", r#"{"campaign_format": 2}"#, "Upgrade mlir-fuzz"),
        ("campaign.json", r#"{"campaign_for"#, "campaign.json is damaged"),
    ] {
        let root = TempDir::new().unwrap();
        fs::write(root.path().join(file), text).unwrap();
        let error = Folder::open_or_create(root.path(), &build).unwrap_err().to_string();
        assert!(error.contains(complaint), "{error}");
        assert_eq!(fs::read_dir(&root).unwrap().count(), 1);
        assert_eq!(fs::read_to_string(root.path().join(file)).unwrap(), text);
    }
}

#[test]
fn racing_writers_end_with_one_finding_for_each_cause() {
    let (root, build) = (TempDir::new().unwrap(), Build::of(&mlir("22")).unwrap());
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| {
                let folder = Folder::open_or_create(&root.path().join("new"), &build).unwrap();
                for message in ["first", "second", "third"] {
                    folder.publish(&finding(message)).unwrap();
                }
            });
        }
    });
    let summary = Summary::of(&Folder::open(&root.path().join("new")).unwrap()).unwrap();
    assert_eq!((summary.findings.len(), summary.damage.len()), (3, 0));
}

#[test]
fn the_queue_serves_crashes_first_and_each_to_one_writer() {
    let Campaign { folder, _root, .. } = Campaign::on("22");
    for kind in [Kind::Hang, Kind::InvalidOutput, Kind::DanglingUse, Kind::Crash] {
        folder.enqueue(&case("forall"), &Failure::new(kind, "")).unwrap();
    }
    let waiting = folder.waiting().unwrap();
    let tiers: Vec<_> = waiting.iter().map(|waiting| waiting.tier).collect();
    assert_eq!(tiers, [Tier::Crash, Tier::Freed, Tier::InvalidOutput, Tier::Slow]);
    let is_free = || folder.take(&waiting[0]).unwrap().is_some();
    assert_eq!(folder.take(&waiting[0]).unwrap().unwrap().item.case, case("forall"));
    assert!(!is_free());
    hand_claims_to(&folder, &Process { host: "another machine".into(), pid: u32::MAX });
    assert!(!is_free());
    for entry in fs::read_dir(folder.root().join("queue")).unwrap() {
        let file = fs::File::open(entry.unwrap().path()).unwrap();
        file.set_modified(std::time::SystemTime::UNIX_EPOCH).unwrap();
    }
    assert!(is_free(), "an old claim has expired");
    hand_claims_to(&folder, &Process::local(u32::MAX));
    assert!(is_free(), "a claim ends with its process");
}

#[test]
fn damaged_files_are_named_and_kept_and_stop_nothing() {
    let mut campaign = Campaign::on("22");
    let root = campaign.folder.root().to_owned();
    let (whole, broken) = (finding("whole"), finding("broken"));
    campaign.folder.publish(&whole).unwrap();
    campaign.folder.publish(&broken).unwrap();
    let record = format!("findings/{}/finding.json", finding_name(&broken.reduced.failure));
    for file in ["runs/cut.json", "verdicts/cut.json", "queue/crash-cut.mlir", &record] {
        fs::write(root.join(file), b"{\"\xff").unwrap();
    }
    assert_eq!(campaign.judge_all(), []);
    assert!(root.join("damaged/crash-cut.mlir").exists());
    let summary = campaign.summary();
    assert_eq!((summary.findings.len(), summary.waiting.len()), (1, 0));
    for file in ["runs/cut.json", "verdicts/cut.json", &record] {
        assert!(summary.damage.iter().any(|it| it.contains(file)), "{:?}", summary.damage);
    }
}

#[test]
fn a_merge_has_no_duplicates_however_often_it_runs() {
    let [mut left, mut right, both] = ["22"; 3].map(Campaign::on);
    left.meet(&case("extension"));
    right.meet(&under("convert-scf-to-spirv", case("extension")));
    right.meet(&case("forall"));
    for (side, jobs) in [(&mut left, 1), (&mut right, 2)] {
        side.judge_all();
        fs::write(side.folder.corpus().join("same"), "").unwrap();
        let mut run = Run { process: Process::local(jobs), ..Run::start(1) };
        run.totals.counts.tests = 10;
        side.folder.save_run(&run).unwrap();
    }
    for _ in 0..2 {
        both.folder.merge(&left.folder).unwrap();
        both.folder.merge(&right.folder).unwrap();
        let summary = both.summary();
        assert_eq!((summary.findings.len(), summary.corpus), (2, 1));
        assert_eq!(summary.totals.counts.tests, 20);
        let crash = Finding::read(&both.folder.finding_path(&summary.findings[0].name)).unwrap();
        assert_eq!(crash.other_passes, ["convert-scf-to-spirv"]);
    }
}

#[test]
fn findings_of_another_build_are_judged_afresh_and_kept() {
    let mut campaign = Campaign::on("19");
    campaign.meet(&case("fixed_after_19"));
    campaign.meet(&case("forall"));
    campaign.judge_all();
    let elsewhere = Campaign::on("22");
    let merged = elsewhere.folder.merge(&campaign.folder).unwrap();
    assert_eq!((merged.findings, merged.queued), (0, 2));

    let earlier = campaign.folder.move_on_to(elsewhere.folder.build()).unwrap();
    assert_eq!(Folder::open(&earlier).unwrap().finding_names().unwrap().len(), 2);
    campaign.triage = Triage::new(campaign.folder.clone(), mlir("22")).unwrap();
    let mut fates = campaign.judge_all();
    fates.sort();
    assert_eq!(fates, [Fate::Finding, Fate::Fixed]);
    assert_eq!(campaign.summary().findings.len(), 1);
}

#[test]
fn history_is_thinned_evenly_and_pauses_do_not_count() {
    let campaign = Campaign::on("22");
    for (pid, started) in [(1, 1000.0), (2, 1500.0), (3, 900_000.0)] {
        let mut run = Run { process: Process::local(pid), started, ..Run::start(1) };
        for second in 1..=30_000 {
            let mut totals = Totals::default();
            totals.counts.blocks = second;
            run.advance(second as f64, totals);
        }
        assert!((128..=256).contains(&run.history.len()));
        assert!(run.history.windows(2).all(|pair| pair[1].seconds - pair[0].seconds < 600.0));
        campaign.folder.save_run(&run).unwrap();
    }
    let summary = campaign.summary();
    assert_eq!(summary.seconds(), 60_500.0);
    assert!(summary.coverage_history().is_sorted_by_key(|rise| rise.1));
}

#[test]
fn text_stays_text_on_the_page() {
    let campaign = Campaign::on("22");
    let markup = "</pre><script>alert(1)</script>";
    campaign.folder.publish(&finding(markup)).unwrap();
    let mut run = Run::start(1);
    run.totals.counts.passes.insert(markup.into(), Default::default());
    campaign.folder.save_run(&run).unwrap();
    page::write(&campaign.folder, &campaign.summary()).unwrap();
    let page = fs::read_to_string(campaign.folder.root().join(page::FILE)).unwrap();
    assert!(page.contains("&lt;script&gt;") && !page.contains("<script"));
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_cause_gives_a_short_and_plain_name(message in "(?s).{0,200}") {
        let name = finding_name(&Failure::new(Kind::Assertion, message));
        prop_assert!(name.len() < 64 && !name.starts_with('-'));
        prop_assert!(name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-'));
    }
}
