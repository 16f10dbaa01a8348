//! Different causes that must end in one finding, and neighbours of theirs that must not.

use ir::Case;
use mlir_fuzz_campaign::folder::{Fate, Listed};
use mlir_fuzz_campaign::triage::Triage;
use passes::Kind;

use crate::{Campaign, case, mlir, under};

fn function(pipeline: &str, arguments: &str, body: &str) -> Case {
    let program = format!("func.func @f({arguments}) {{\n{body}\nreturn\n}}\n");
    under(pipeline, Case::new(ir::Pipeline::default(), program))
}

fn campaign_of(cases: &[Case]) -> Campaign {
    let mut campaign = Campaign::on("22");
    for case in cases {
        campaign.meet(case);
        assert_eq!(campaign.judge_all(), [Fate::Finding], "{case}");
    }
    campaign
}

fn only_finding(campaign: &Campaign) -> Listed {
    let [listed] = campaign.summary().findings.try_into().expect("one finding");
    listed
}

fn root(listed: &Listed) -> &str {
    listed.finding.evidence.root.as_deref().unwrap_or_default()
}

fn bad_copies() -> [Case; 2] {
    let arguments = "%n: index, %row: memref<1xf32>, %one: memref<f32>, %tag: memref<i32>";
    [
        "%row[0], %one[0, 0], %tag[0, 0], %n : memref<1xf32>, memref<f32>, memref<i32>",
        "%one[0], %one[0], %tag[0], %n : memref<f32>, memref<f32>, memref<i32>",
    ]
    .map(|rest| function("lower-affine", arguments, &format!("affine.dma_start {rest}")))
}

#[test]
fn two_complaints_of_one_rewrite_are_one_finding_and_another_rewrite_is_not() {
    let mut campaign = campaign_of(&bad_copies());
    let listed = only_finding(&campaign);
    assert_eq!(root(&listed), "rewriting affine.dma_start to memref.dma_start");
    assert_eq!(listed.variants.len(), 1);
    assert!(campaign.folder.finding_path(&listed.variants[0].0).join("report.md").is_file());

    let strided = "memref<1xf16, strided<[?], offset: ?>>";
    let load = format!("%v = affine.vector_load %m[0] : {strided}, vector<2xf16>");
    campaign.meet(&function("lower-affine", &format!("%m: {strided}"), &load));
    campaign.judge_all();
    assert_eq!(campaign.summary().findings.len(), 2);
}

#[test]
fn variants_come_through_a_merge_and_a_change_of_build() {
    let [left, right] = bad_copies().map(|case| campaign_of(&[case]));
    let both = Campaign::on("22");
    for source in [&left, &right, &right, &left] {
        both.folder.merge(&source.folder).unwrap();
    }
    assert_eq!(only_finding(&both).variants.len(), 1);
    assert_eq!(Campaign::on("19").folder.merge(&both.folder).unwrap().queued, 2);
}

#[test]
fn users_that_a_pass_leaves_with_the_wrong_type_are_one_finding() {
    let pass = "func.func(tosa-convert-integer-type-to-signless)";
    let campaign = campaign_of(&[
        function(pass, "%t: tensor<ui8>, %x: ui8", "%0 = tensor.insert %x into %t[] : tensor<ui8>"),
        function(pass, "%x: ui8", "%0 = tensor.from_elements %x, %x : tensor<2xui8>"),
    ]);
    assert_eq!(only_finding(&campaign).variants.len(), 1);
}

#[test]
fn crashes_on_one_hole_in_the_verifier_are_one_finding_and_another_hole_is_not() {
    let missing_operand = |pass| under(pass, case("bound_without_operand"));
    let mut campaign = campaign_of(&[
        missing_operand("func.func(convert-affine-for-to-gpu)"),
        missing_operand("func.func(affine-loop-unroll-jam)"),
    ]);
    let listed = only_finding(&campaign);
    assert_eq!((root(&listed), listed.variants.len()), ("a malformed affine.for that verifies", 1));

    campaign.meet(&function("func.func(affine-loop-tile)", "", "affine.for %i = 0 to 1 step 0 {}"));
    campaign.judge_all();
    let findings = campaign.summary().findings;
    assert_eq!(findings.len(), 2);
    assert!(findings.iter().any(|listed| root(listed) == "an affine loop of step 0"));
}

#[test]
fn a_cause_that_is_filed_under_its_root_is_known_to_a_later_run() {
    let poison = "%p = ub.poison : tensor<1xindex>
        %n = shape.num_elements %p : tensor<1xindex> -> index
        vector.print %n : index";
    let mut campaign = campaign_of(&[function("canonicalize", "", poison)]);
    campaign.triage = Triage::new(campaign.folder.clone(), mlir("22")).unwrap();
    campaign.meet(&function("func.func(remove-shape-constraints)", "", poison));
    assert_eq!(campaign.judge_all(), [Fate::Finding]);
    let listed = only_finding(&campaign);
    assert!(root(&listed).starts_with("folding "), "{}", root(&listed));
    assert_eq!((listed.variants.len(), listed.finding.other_passes.len()), (0, 1));
}

#[test]
fn passes_that_share_a_pattern_are_one_finding() {
    let passes = ["convert-func-to-llvm", "convert-openmp-to-llvm"];
    let campaign = campaign_of(&passes.map(|pass| function(pass, "%c: complex<tf32>", "")));
    assert_eq!(only_finding(&campaign).finding.other_passes, [passes[1]]);
}

#[test]
fn one_endless_fold_is_one_hang_under_any_pass_and_another_fold_is_not() {
    let cycle = case("endless_fold");
    let mut campaign = campaign_of(&[cycle.clone(), under("convert-math-to-llvm", cycle.clone())]);
    let listed = only_finding(&campaign);
    assert_eq!((listed.finding.reduced.failure.kind, listed.variants.len()), (Kind::Hang, 0));
    assert_eq!(listed.finding.other_passes, ["convert-math-to-llvm"]);

    // The same signature, which must not hide a second bug for ever.
    let body = "%t = vector.transpose %v, [] : vector<f32> to vector<f32>
        %e = vector.extract %t[] : f32 from vector<f32>
        vector.print %e : f32";
    let other = function("scf-for-to-while", "%v: vector<f32>", body);
    let failure = campaign.meet(&under("scf-for-to-while", cycle));
    campaign.judge_all();
    campaign.triage.offer(&other, &failure, 100).unwrap();
    assert_eq!(campaign.judge_all(), [Fate::Finding]);
    assert_eq!(campaign.summary().findings.len(), 2);
}

#[test]
fn an_unreachable_block_that_two_conversions_skip_is_one_finding() {
    let dead = |pipeline, top: &str, op: &str| {
        let program = format!("{top}\nfunc.func @f() {{\nreturn\n^dead:\n{op}\nreturn\n}}");
        under(pipeline, Case::new(ir::Pipeline::default(), program))
    };
    let (global, get) =
        ("memref.global @g : memref<f32>", "%0 = memref.get_global @g : memref<f32>");
    let campaign = campaign_of(&[
        dead("finalize-memref-to-llvm", global, get),
        dead("convert-openmp-to-llvm", "", ""),
    ]);
    assert_eq!(root(&only_finding(&campaign)), "an unreachable block that is left as it was");
}

#[test]
fn a_fault_of_the_data_layout_is_one_finding_under_any_caller() {
    let passes =
        ["func.func(promote-buffers-to-stack)", "finalize-memref-to-llvm{use-aligned-alloc=true}"];
    let alloc = "%0 = memref.alloc() : memref<1xvector<f32>>";
    let campaign = campaign_of(&passes.map(|pass| function(pass, "", alloc)));
    assert_eq!(only_finding(&campaign).variants.len(), 1);
}

#[test]
fn a_cause_that_once_turned_into_another_still_gets_its_own_finding() {
    let mut campaign = Campaign::on("22");
    let mistaken = campaign.meet(&case("extension"));
    campaign.folder.enqueue(&case("forall"), &mistaken).unwrap();
    assert_eq!(campaign.judge_all(), [Fate::Finding]);
    campaign.meet(&under("convert-scf-to-spirv", case("extension")));
    assert_eq!(campaign.judge_all(), [Fate::Finding]);
    assert_eq!(campaign.summary().findings.len(), 2);
}

#[test]
fn a_wrong_result_is_not_blamed_on_the_later_pass_that_lets_it_be_seen() {
    let arguments = "%n: index, %from: memref<2xf32>, %to: memref<2xf32>";
    let body = "scf.for %i = %n to %n step %n {
          linalg.reduce ins(%from : memref<2xf32>) outs(%to : memref<2xf32>) dimensions = []
            (%new: f32, %old: f32) { linalg.yield %new : f32 }
        }";
    let passes = "scf-for-loop-peeling{peel-front=true},linalg-generalize-named-ops";
    let case = function(passes, arguments, body);
    let mut runner = mlir_fuzz_campaign::wrong_result::runner(&mlir("22")).unwrap();
    let failure =
        runner.run(&case, passes::Effort::Confirm.into()).unwrap().into_failure().unwrap();
    assert_eq!((failure.kind, &*failure.pass), (Kind::WrongResult, "scf-for-loop-peeling"));
}
