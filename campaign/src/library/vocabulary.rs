//! An install's vocabulary: derived once from its `.td` files and our own programs, then cached.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::thread;

use anyhow::{Context, Result};
use generator::long_tail::{Definitions, Verdict, Vocabulary};
use generator::{Generator, Target};
use ir::Bump;
use itertools::Itertools;
use passes::install::show_progress;
use passes::{Catalog, Install, Subject};
use rustc_hash::FxHashSet;
use walkdir::WalkDir;

use super::primers;

/// Raise it with any change to how a vocabulary is derived or stored.
const FORMAT: u32 = 3;
/// Enough to learn what each dialect tolerates. A campaign goes on to learn it of each op.
const REHEARSALS: u64 = 20_000;
/// Programs of the hand-written builders to learn from. More would crowd out the primers' examples.
const GENERATED: u64 = 400;
/// Each may hold some hundred megabytes.
const MAX_TBLGENS: usize = 8;

pub(super) fn weigh(vocabulary: &mut Vocabulary, catalog: &Catalog) {
    let passes = catalog.passes.iter().filter(|pass| !pass.is_test);
    vocabulary.weigh_by_passes(passes.map(|pass| pass.name.as_str()));
}

pub(super) fn of(install: &Install, catalog: &Catalog) -> Result<Vocabulary> {
    let primers = xxhash_rust::xxh3::xxh3_64(primers().collect::<String>().as_bytes());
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
    if !is_complete {
        return Ok(vocabulary);
    }
    let json = serde_json::to_vec(&vocabulary)?;
    minimizer::write_atomically(&path, &json)?;
    // The first job then has exactly what later ones read.
    Ok(serde_json::from_slice(&json)?)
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
    let generator = Generator { target: Target::All, version: install.major, well_defined: false };
    let generated = (0..GENERATED).map(|seed| generator.case_from_seed(seed).program);
    for program in generated.chain(primers()) {
        if let Verdict::Valid(generic) = verify(&program)? {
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
    let cores = thread::available_parallelism().map_or(1, usize::from);
    for files in definition_files(&install.include_dirs).chunks(cores.clamp(2, MAX_TBLGENS)) {
        let dumps = thread::scope(|scope| {
            let threads = files.iter().map(|file| scope.spawn(|| records(install, file)));
            threads.collect_vec().into_iter().map(|thread| thread.join().ok()?).collect_vec()
        });
        for (file, json) in files.iter().zip(dumps) {
            let read = json.map_or(Ok(()), |json| definitions.read(&json));
            read.with_context(|| format!("cannot read the ops of {}", file.display()))?;
        }
    }
    Ok(definitions)
}

/// `None` without `llvm-tblgen`, and for the fragments that MLIR's build assembles.
fn records(install: &Install, file: &Path) -> Option<Vec<u8>> {
    let mut command = install.command("llvm-tblgen");
    let folders = install.include_dirs.iter().map(PathBuf::as_path).chain(file.parent());
    folders.for_each(|folder| _ = command.arg("-I").arg(folder));
    let output = command.arg("--dump-json").arg(file).stdin(Stdio::null()).output().ok()?;
    output.status.success().then_some(output.stdout)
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
