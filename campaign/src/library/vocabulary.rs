//! An install's vocabulary: derived once from its `.td` files and the primers, then cached.
//!
//! Primers are programs for the ops whose rules are too tight for a search to meet. One that a
//! version does not accept is left out, so one set of primers serves all versions.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::{Context, Result};
use generator::long_tail::{Definitions, Verdict, Vocabulary};
use ir::Bump;
use itertools::Itertools;
use passes::install::show_progress;
use passes::{Catalog, Install, Subject};
use rustc_hash::FxHashSet;
use walkdir::WalkDir;

/// Raise it with any change to how a vocabulary is derived or stored.
const FORMAT: u32 = 1;
/// Enough to learn what each dialect tolerates. A campaign goes on to learn it of each op.
const REHEARSALS: u64 = 20_000;

macro_rules! primers {
    ($($name:literal),*) => { &[$(include_str!(concat!("primers/", $name, ".mlir"))),*] };
}
const PRIMERS: &[&str] = primers!["directives", "gpu", "linalg", "sparse_tensor", "tosa", "vector"];

/// Each paragraph of a primer file is a program. The first has the aliases that the rest share.
pub fn primers() -> impl Iterator<Item = String> {
    let files = PRIMERS.iter().filter_map(|file| file.split_once("\n\n"));
    files.flat_map(|(aliases, rest)| rest.split("\n\n").map(move |it| format!("{aliases}\n{it}")))
}

pub(super) fn weigh(vocabulary: &mut Vocabulary, catalog: &Catalog) {
    let passes = catalog.passes.iter().filter(|pass| !pass.is_test);
    vocabulary.weigh_by_passes(passes.map(|pass| pass.name.as_str()));
}

pub(super) fn of(install: &Install, catalog: &Catalog) -> Result<Vocabulary> {
    let primers = xxhash_rust::xxh3::xxh3_64(PRIMERS.concat().as_bytes());
    let path = install.cache_dir()?.join(format!("vocabulary-{FORMAT}-{primers:016x}.json"));
    let cached = || serde_json::from_slice(&fs::read(&path).ok()?).ok();
    if let Some(vocabulary) = cached() {
        return Ok(vocabulary);
    }
    // Of the jobs that start together, one derives it while the others wait.
    let lock_path = path.with_file_name("vocabulary.lock");
    let lock = File::create(&lock_path).and_then(|file| file.lock().map(|()| file));
    let _lock = lock.with_context(|| format!("cannot lock {}", lock_path.display()))?;
    if let Some(vocabulary) = cached() {
        return Ok(vocabulary);
    }
    let definitions = definitions(install)?;
    // An install may get its `.td` files or `llvm-tblgen` later.
    let is_complete = definitions.op_count() > 0;
    let vocabulary = derive(install, catalog, definitions)?;
    if is_complete {
        minimizer::write_atomically(&path, serde_json::to_vec(&vocabulary)?)?;
    }
    Ok(vocabulary)
}

fn derive(install: &Install, catalog: &Catalog, definitions: Definitions) -> Result<Vocabulary> {
    let (version, total) = (&install.version, definitions.op_count());
    show_progress(&match total {
        0 => format!("MLIR {version} has no llvm-tblgen or no .td files: fewer ops will be fuzzed"),
        _ => {
            format!("Finding examples of the {total} ops of MLIR {version} (once for each install)")
        }
    });
    let mut runner = Subject::Install(install.clone()).runner()?;
    let mut verify = |program: &str| super::verify(&mut runner, program);
    let mut vocabulary = Vocabulary::new(definitions);
    weigh(&mut vocabulary, catalog);
    for primer in primers() {
        if let Verdict::Valid(generic) = verify(&primer)? {
            vocabulary.learn(&ir::parse(&Bump::new(), &generic)?);
        }
    }
    vocabulary.derive(&mut verify)?;
    vocabulary.rehearse(&mut verify, if total == 0 { 0 } else { REHEARSALS })?;
    show_progress(&format!("Found examples of {} ops", vocabulary.ops().count()));
    Ok(vocabulary)
}

fn definitions(install: &Install) -> Result<Definitions> {
    let mut definitions = Definitions::default();
    for file in definition_files(&install.include_dirs) {
        let mut command = install.command("llvm-tblgen");
        let folders = install.include_dirs.iter().map(PathBuf::as_path).chain(file.parent());
        folders.for_each(|folder| _ = command.arg("-I").arg(folder));
        let Ok(output) = command.arg("--dump-json").arg(&file).stdin(Stdio::null()).output() else {
            break;
        };
        // Some files are fragments that the build assembles.
        if output.status.success() {
            let read = definitions.read(&output.stdout);
            read.with_context(|| format!("cannot read the ops of {}", file.display()))?;
        }
    }
    Ok(definitions)
}

/// The `.td` files of dialects that no other includes. Between them they reach every op.
fn definition_files(include_dirs: &[PathBuf]) -> Vec<PathBuf> {
    let folders = include_dirs.iter().map(|folder| folder.join("mlir/Dialect"));
    let entries =
        folders.flat_map(|folder| WalkDir::new(folder).follow_links(true).sort_by_file_name());
    let paths = entries.flatten().map(walkdir::DirEntry::into_path);
    let paths = paths.filter(|path| path.extension().is_some_and(|it| it == "td"));
    let paths = paths.filter(|path| !path.ends_with("Passes.td"));
    let files =
        paths.filter_map(|path| Some((fs::read_to_string(&path).ok()?, path))).collect_vec();
    let lines = files.iter().flat_map(|(text, _)| text.lines());
    let included = lines.filter_map(|line| line.strip_prefix("include \"")?.split('"').next());
    let included: FxHashSet<_> = included.map(Path::new).collect();
    let outermost =
        files.iter().filter(|(_, path)| !included.iter().any(|name| path.ends_with(name)));
    let builtin = include_dirs.iter().map(|folder| folder.join("mlir/IR/BuiltinOps.td"));
    outermost.map(|(_, path)| path.clone()).chain(builtin).collect()
}
