//! Whatever MLIR 22 accepts goes through our parser and printer, still means the same to MLIR,
//! and passes the checker.
//!
//! The samples here always run. So does upstream's test suite, if `MLIR_FUZZ_SHARED` has it.

use std::fs;
use std::path::{Path, PathBuf};

use ir::types::Type;
use itertools::Itertools;
use mlir_fuzz_passes::Install;

const SPLIT: &str = "// -----";
/// Large enough that starting the process does not count, small enough to narrow down a crash.
const BATCH: usize = 500;

const SAMPLES: [&str; 6] = [
    r#"#map = affine_map<(d0)[s0] -> (d0 floordiv 2 + s0)>
       #set = affine_set<(d0) : (d0 - 1 >= 0, 9 - d0 >= 0)>
       func.func @affine(%m: memref<?xf32, #map>, %i: index) {
         affine.if #set(%i) { %0 = affine.load %m[%i] : memref<?xf32, #map> }
         return
       }"#,
    r#"func.func @irreducible(%c: i1, %f: (i32) -> ((i1) -> i1, i8)) -> i1 {
         cf.cond_br %c, ^a(%c : i1), ^b
       ^a(%x: i1):
         cf.cond_br %x, ^b, ^exit
       ^b:
         cf.br ^a(%c : i1)
       ^unreachable:
         %0 = arith.andi %1, %1 : i1
         %1 = arith.ori %0, %0 : i1
         cf.br ^unreachable
       ^exit:
         return %x : i1
       }"#,
    r#"%0:2 = "odd.graph"(%1) <[1, "a>b"]> ({}, {^empty:}) : (i32) -> (i32, !odd.t<(a) -> b>)
       %1 = "odd.\22quoted"(%0#0) {"a key" = "}) // \" ", flag, n = {m = [unit]}} : (i32) -> i32
       "odd.empty_properties"() <{}> : () -> ()"#,
    r#"func.func @blob() -> tensor<2xi8> {
         %0 = arith.constant dense_resource<blob> : tensor<2xi8>
         return %0 : tensor<2xi8> loc(fused<"why">["a.c":1:2, callsite("f" at "b.c":3:4)])
       }
       {-# dialect_resources: { builtin: { blob: "0x010000000102" } } #-}"#,
    r#"module @outer attributes {odd.link = #odd.url<http://host/path>, odd.set = #odd.le<a <= b>>} {
         module @inner { func.func private @declared(vector<[4]x2xf8E5M2>, tensor<*xcomplex<f32>>) }
       }"#,
    "",
];

/// MLIR's generic form, with locations, of each chunk; `None` where it rejects the chunk.
fn through_mlir(mlir: &Install, chunks: &[&str]) -> Vec<Option<String>> {
    let input = tempfile::NamedTempFile::new().unwrap();
    fs::write(&input, chunks.join(&format!("\n{SPLIT}\n"))).unwrap();
    let mut command = mlir.command("mlir-opt");
    command.stdin(input.reopen().unwrap()).env("LLVM_DISABLE_SYMBOLIZATION", "1");
    command.args([
        "--split-input-file",
        "--allow-unregistered-dialect",
        "--mlir-disable-threading",
    ]);
    let output =
        command.args(["--mlir-print-op-generic", "--mlir-print-debuginfo"]).output().unwrap();
    let text = String::from_utf8_lossy(&output.stdout);
    let printed = text.split(SPLIT).map(str::trim);
    let printed = printed.map(|text| (!text.is_empty()).then(|| text.into())).collect_vec();
    match chunks {
        _ if output.status.code().is_some() && printed.len() == chunks.len() => printed,
        // This chunk crashes MLIR.
        [_] => vec![None],
        _ => {
            chunks.chunks(chunks.len().div_ceil(2)).flat_map(|it| through_mlir(mlir, it)).collect()
        }
    }
}

/// Our printing of MLIR's, after all the checks that need no MLIR.
fn through_us(generic: &str) -> Result<String, String> {
    let arena = ir::Bump::new();
    ir::check_limits(generic).map_err(|error| error.to_string())?;
    let mut module = ir::parse(&arena, generic).map_err(|error| error.to_string())?;
    if let Some(violation) = ir::check::check(&module, module.root).first() {
        return Err(violation.to_string());
    }
    let results = module.live_ops().into_iter().flat_map(|op| module.types_of(&module[op].results));
    if let Some(ty) = results.into_iter().find(|ty| Type::parse(ty).to_string() != *ty) {
        return Err(format!("the type {ty} is printed as {}", Type::parse(ty)));
    }
    // Half of the programs also show that writing aliases out keeps their meaning.
    if generic.len().is_multiple_of(2) {
        module.inline_aliases(200);
    }
    Ok(module.to_string())
}

/// How many of the chunks MLIR accepts, and what went wrong with any of those.
fn round_trip(mlir: &Install, chunks: &[&str]) -> (usize, Vec<String>) {
    let accepted = through_mlir(mlir, chunks).into_iter().flatten().collect_vec();
    let (printed, mut faults): (Vec<_>, Vec<_>) = (accepted.iter())
        .map(|generic| match through_us(generic) {
            Ok(ours) => Ok((generic, ours)),
            Err(fault) => Err(format!("{fault}\n{generic}")),
        })
        .partition_result();
    let again = through_mlir(mlir, &printed.iter().map(|(_, ours)| &**ours).collect_vec());
    for ((generic, ours), again) in printed.iter().zip(again) {
        // A few ops do not survive MLIR's own round trip unchanged.
        if again.as_ref() != Some(generic) && again != through_mlir(mlir, &[generic])[0] {
            faults.push(format!("the meaning changed\n{generic}\n{ours}"));
        }
    }
    (accepted.len(), faults)
}

fn mlir_files(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| mlir_files(entry.unwrap().path())).collect(),
        Err(_) => {
            path.extension().is_some_and(|it| it == "mlir").then_some(path).into_iter().collect()
        }
    }
}

#[test]
fn samples_keep_their_meaning() {
    for version in ["22", "19"] {
        let (accepted, faults) = round_trip(&Install::find(Some(version)).unwrap(), &SAMPLES);
        assert!(faults.is_empty(), "{}", faults.join("\n\n"));
        assert_eq!(accepted, SAMPLES.len());
    }
}

#[test]
fn the_corpus_keeps_its_meaning() {
    let Some(shared) = std::env::var_os("MLIR_FUZZ_SHARED") else { return };
    let mlir = Install::find(Some("22")).unwrap();
    let files = mlir_files(Path::new(&shared).join("corpus")).into_iter().sorted();
    let texts = files.map(|file| String::from_utf8_lossy(&fs::read(file).unwrap()).into_owned());
    let texts = texts.collect_vec();
    let chunks = texts.iter().flat_map(|text| text.split(SPLIT));
    // The rest of a marker's line belongs to the marker.
    let chunks = chunks.map(|chunk| chunk.trim_start_matches('-')).collect_vec();

    let (mut accepted, mut faults) = (0, Vec::new());
    for batch in chunks.chunks(BATCH) {
        // Most are in custom syntax, which must give an error and not a panic.
        batch.iter().for_each(|chunk| drop(through_us(chunk)));
        let (count, found) = round_trip(&mlir, batch);
        accepted += count;
        faults.extend(found);
    }
    println!("MLIR accepts {accepted} of {} chunks", chunks.len());
    faults.sort_by_key(String::len);
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults.iter().take(10).join("\n\n"));
    assert!(accepted > chunks.len() / 2);
}
