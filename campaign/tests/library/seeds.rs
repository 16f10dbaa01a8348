//! Reading a lit suite.

use std::collections::BTreeMap;
use std::path::Path;

use itertools::Itertools;
use mlir_fuzz_campaign::library::{Counts, Library, Seed, Skip};

use crate::{library, mlir};

const TEST: &str = "// RUN: mlir-opt %s -split-input-file --cse \\
// RUN:   --print-ir --test-ir-visitors --affine-loop-tile=tile-size=2 | FileCheck %s
func.func @first(%x: i32) -> i32 {
  return %x : i32
}
// -----
func.func private @second(f32)
";

/// The seeds that these files add, and their counts.
fn read(files: &[&[u8]]) -> (Vec<Seed>, Counts) {
    let folder = tempfile::tempdir().unwrap();
    for (number, bytes) in files.iter().enumerate() {
        std::fs::write(folder.path().join(format!("{number}.mlir")), bytes).unwrap();
    }
    let Library { seeds, counts, .. } =
        Library::load(&mlir("22"), &[folder.path().into()]).unwrap();
    (seeds[library("22").seeds.len()..].to_vec(), counts)
}

#[test]
fn chunks_become_seeds_with_the_safe_passes_of_their_run_lines() {
    let (seeds, counts) = read(&[TEST.as_bytes()]);
    assert_eq!(counts.to_string(), "2 chunks of 1 files used");
    assert_eq!(seeds.len(), 2);
    assert!(seeds[0].program.contains("\"first\"") && seeds[1].program.contains("\"second\""));
    let hints = seeds[1].hints.iter().join(" ");
    assert_eq!(hints, "builtin.module(cse,func.func(affine-loop-tile{tile-size=2}))");
}

#[test]
fn crlf_a_bom_and_no_break_spaces_change_nothing() {
    let clean = read(&[TEST.as_bytes()]);
    for text in [TEST.replace('\n', "\r\n"), format!("\u{feff}{TEST}"), TEST.replace(' ', "\u{a0}")]
    {
        assert_eq!(read(&[text.as_bytes()]), clean, "{text:?}");
    }
}

#[test]
fn what_gives_no_seed_is_counted() {
    let deep = "module {".repeat(2000) + &"}".repeat(2000);
    let (seeds, counts) = read(&[
        b"func.func @cut(%x: i32",
        b"\0\xff\xfe\x80",
        b"ML\xefR\x01",
        b"",
        b"// expected-error @+1 {{no}}\n%0 = arith.constant",
        b"\"other.op\"() : () -> ()",
        deep.as_bytes(),
        b"// Latin-1: \xe9\nfunc.func private @kept()",
    ]);
    let skipped = [
        (Skip::Invalid, 3),
        (Skip::Empty, 1),
        (Skip::ExpectsError, 1),
        (Skip::ForeignOps, 1),
        (Skip::TooLarge, 1),
    ];
    assert_eq!(counts, Counts { files: 8, chunks: 1, skipped: BTreeMap::from(skipped) });
    assert_eq!(seeds.len(), 1);
}

#[test]
fn a_function_is_kept_from_a_chunk_with_foreign_ops() {
    let text =
        "func.func @own() {\nreturn\n}\nfunc.func @f() {\n\"other.op\"() : () -> ()\nreturn\n}";
    let (seeds, _) = read(&[text.as_bytes()]);
    assert!(matches!(&seeds[..], [seed] if seed.program.contains("\"own\"")), "{seeds:?}");
}

#[test]
fn a_broken_link_is_counted_and_a_loop_of_links_ends() {
    let folder = tempfile::tempdir().unwrap();
    std::os::unix::fs::symlink("absent", folder.path().join("broken.mlir")).unwrap();
    std::os::unix::fs::symlink(".", folder.path().join("again")).unwrap();
    let counts = Library::load(&mlir("22"), &[folder.path().into()]).unwrap().counts;
    assert_eq!(counts.to_string(), "0 chunks of 1 files used; skipped 1 unreadable");
}

#[test]
fn a_folder_without_tests_is_an_error() {
    let folder = tempfile::tempdir().unwrap();
    let error = |path: &Path| Library::load(&mlir("22"), &[path.into()]).unwrap_err().to_string();
    assert!(error(folder.path()).starts_with("found no .mlir file in"));
    assert!(error(&folder.path().join("absent")).starts_with("cannot read seeds from"));
}
