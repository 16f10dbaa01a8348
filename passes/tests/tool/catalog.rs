use ir::{OptionType, Pipeline, Step};
use mlir_fuzz_passes::{Catalog, Outcome};

use crate::{run, tools};

fn pipeline_of(catalog: &Catalog, flags: &[&str]) -> Result<String, String> {
    let flags: Vec<String> = flags.iter().map(|flag| flag.to_string()).collect();
    catalog.pipeline_of_flags(&flags).map(|it| it.to_string()).map_err(|error| error.to_string())
}

#[test]
fn knows_where_each_sort_of_pass_nests() {
    for tool in tools() {
        let catalog = Catalog::of(&tool).unwrap();
        assert!(catalog.passes.len() > 300);
        for (name, anchors, anywhere) in [
            ("cse", "", true),
            ("convert-func-to-llvm", "", false),
            ("affine-loop-tile", "func.func", false),
            ("tosa-to-linalg", "func.func", false),
            ("convert-gpu-to-nvvm", "gpu.module", false),
            ("spirv-lower-abi-attrs", "spirv.module", false),
            ("test-gpu-memory-promotion", "gpu.module gpu.func", false),
        ] {
            let pass = catalog.get(name).unwrap();
            assert_eq!(
                (&*pass.anchors.join(" "), pass.runs_anywhere),
                (anchors, anywhere),
                "{name}"
            );
        }
    }
}

#[test]
fn mlir_accepts_every_pass_under_its_anchors() {
    // The anchors' dialects are loaded, but there is no op for the passes to run on.
    let program = "func.func private @f()\nspirv.module Logical GLSL450 {}\n\
                   module attributes {gpu.container_module} {}";
    for tool in tools() {
        let catalog = Catalog::of(&tool).unwrap();
        let steps = catalog.passes.iter().filter(|pass| !pass.is_pipeline).map(|pass| {
            let outer = ["absent.op".into(), "builtin.module".into()];
            Step { anchors: [&outer, &pass.anchors[..]].concat(), ..Step::new(&pass.name) }
        });
        let outcome = run(&tool, &Pipeline { steps: steps.collect() }.to_string(), program);
        let accepted = matches!(outcome, Outcome::Passed { .. } | Outcome::Declined { .. });
        assert!(accepted, "{}: {outcome:?}", tool.version);
    }
}

#[test]
fn describes_options_and_sorts() {
    for tool in &tools()[..2] {
        let catalog = Catalog::of(tool).unwrap();
        let option = |pass, name| {
            let options = &catalog.get(pass).unwrap().options;
            let option = options.iter().find(|option| option.name == name).unwrap();
            (option.ty.clone(), option.list, option.default.as_deref())
        };
        let unsigned = OptionType::Integer { signed: false };
        assert_eq!(
            option("affine-loop-tile", "cache-size"),
            (unsigned.clone(), false, Some("512"))
        );
        assert_eq!(option("affine-loop-tile", "tile-sizes"), (unsigned, true, None));
        assert_eq!(option("canonicalize", "top-down"), (OptionType::Flag, false, Some("true")));
        assert_eq!(option("canonicalize", "disable-patterns"), (OptionType::Text, true, None));
        assert_eq!(option("inline", "op-pipelines").0, OptionType::Pipeline);
        let modes = ["greedy", "producer", "sibling"].map(String::from).to_vec();
        assert_eq!(option("affine-loop-fusion", "mode").0, OptionType::Choice(modes));

        let sorts =
            |name| catalog.get(name).map(|p| (p.is_pipeline, p.is_test, p.has_outside_effects));
        assert_eq!(sorts("canonicalize").unwrap(), (false, false, false));
        assert_eq!(sorts("slice-analysis-test").unwrap(), (false, true, false));
        assert_eq!(sorts("gpu-lower-to-nvvm-pipeline").unwrap(), (true, false, true));
        for name in ["snapshot-op-locations", "view-op-graph", "transform-interpreter"] {
            assert_eq!(sorts(name).unwrap(), (false, false, true), "{name}");
        }
    }
}

#[test]
fn flags_become_the_pipeline_that_mlir_opt_builds() {
    let catalog = Catalog::of(&tools()[0]).unwrap();
    let tiled = "builtin.module(cse,func.func(affine-loop-tile{tile-sizes=2,4 separate}))";
    for flags in [
        &["-cse", "--affine-loop-tile=tile-sizes=2,4 separate"][..],
        &["--cse", "-affine-loop-tile={tile-sizes=2,4 separate}"],
        &[&format!("-pass-pipeline={tiled}")],
        &["--pass-pipeline", tiled],
        &["-p", tiled],
    ] {
        assert_eq!(pipeline_of(&catalog, flags).as_deref(), Ok(tiled));
    }
    for (flags, error) in [
        (&["--canonicalise"][..], "did you mean `canonicalize`?"),
        (&["--scf-parallel-loop-collapsing"], "`test-scf-parallel-loop-collapsing`?"),
        (&["--pass-pipeline=builtin.module(zzz)"], "there is no pass `zzz`"),
        (&["--pass-pipeline"], "needs a pipeline"),
        (&["cse"], "start with a dash"),
        (&["--cse", "-p", "builtin.module(cse)"], "cannot be used together"),
    ] {
        let message = pipeline_of(&catalog, flags).unwrap_err();
        assert!(message.contains(error), "{message}");
    }
}
