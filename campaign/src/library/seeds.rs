//! Turning a lit suite into seeds. Files are only read, and a bad one is counted, not fatal.

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;
use std::fmt;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use generator::long_tail::{Verdict, return_unused, with_symbols};
use ir::{Bump, Case, Module, OpId, Pipeline};
use itertools::Itertools;
use minimizer::input::{as_lines, lit, plain_program};
use passes::{Catalog, Runner, Subject};
use rustc_hash::FxHashMap;
use walkdir::WalkDir;

use super::{Library, primers, verify_case};

/// A larger file is a model's weights rather than a test.
const MAX_FILE_SIZE: u64 = 16 << 20;
/// A chunk of more ops than this is cut into its functions.
const MAX_UNCUT_OPS: usize = 24;
/// A larger program would run at less than a tenth of the usual rate. It still gives examples.
const MAX_SEED_OPS: usize = 400;
const MAX_SEED_SIZE: usize = 64 << 10;
/// An alias that is longer when expanded holds data, and stays an alias.
const MAX_ALIAS_SIZE: usize = 4 << 10;
/// Files with more RUN lines repeat one pass with other options.
const MAX_HINTS: usize = 16;

/// A program from the user's tests, or a primer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Seed {
    /// Verified, in the generic form, with aliases written out and no locations.
    pub program: String,
    /// The pipelines of its RUN lines, without test passes and those with outside effects.
    pub hints: Vec<Pipeline>,
}

/// Why a file or a chunk gave no seed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Skip {
    /// The file could not be read.
    Unreadable,
    /// It is past a limit of size or nesting.
    TooLarge,
    /// It is there to be rejected by the parser or the verifier.
    ExpectsError,
    /// It has ops that not every build has: of the `test` dialect or of unregistered ones.
    ForeignOps,
    /// This MLIR does not accept it.
    Invalid,
    /// It crashes this MLIR's parser or verifier.
    Crashes,
    /// It has no ops.
    Empty,
}

/// What became of the seed files. Prints as one line.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// How many `.mlir` files there were.
    pub files: usize,
    /// How many of their chunks gave seeds.
    pub chunks: usize,
    /// How many chunks, or whole files, did not.
    pub skipped: BTreeMap<Skip, usize>,
}

impl fmt::Display for Counts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} chunks of {} files used", self.chunks, self.files)?;
        let reasons = self.skipped.iter().map(|(skip, count)| {
            let reason = match skip {
                Skip::Unreadable => "unreadable",
                Skip::TooLarge => "too large",
                Skip::ExpectsError => "expecting an error",
                Skip::ForeignOps => "with test or unregistered ops",
                Skip::Invalid => "invalid in this MLIR",
                Skip::Crashes => "crashing the parser or verifier",
                Skip::Empty => "empty",
            };
            format!("{count} {reason}")
        });
        match self.skipped.is_empty() {
            true => Ok(()),
            false => write!(f, "; skipped {}", reasons.format(", ")),
        }
    }
}

/// The `.mlir` files in or under each path. It is an error if a path has none.
pub(super) fn files_under(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths {
        fs::metadata(path).with_context(|| format!("cannot read seeds from {}", path.display()))?;
        let before = files.len();
        let is_mlir = |file: &Path| file.extension().is_some_and(|it| it == "mlir");
        for entry in WalkDir::new(path).follow_links(true).sort_by_file_name() {
            files.extend(
                match &entry {
                    Ok(entry) => Some(entry.path()).filter(|it| it.is_file() && is_mlir(it)),
                    Err(error) if error.loop_ancestor().is_some() => None,
                    // A broken link or a closed folder is kept, to be counted as unreadable.
                    Err(error) => error.path().filter(|it| it.is_dir() || is_mlir(it)),
                }
                .map(Path::to_owned),
            );
        }
        anyhow::ensure!(files.len() > before, "found no .mlir file in {}", path.display());
    }
    Ok(files.into_iter().unique().collect())
}

fn text_of(file: &Path) -> Result<String, Skip> {
    if fs::metadata(file).map_err(|_| Skip::Unreadable)?.len() > MAX_FILE_SIZE {
        return Err(Skip::TooLarge);
    }
    let bytes = fs::read(file).map_err(|_| Skip::Unreadable)?;
    Ok(plain_program(&as_lines(String::from_utf8_lossy(&bytes))).into_owned())
}

/// A RUN line may name any flag; only the passes that are safe to run are taken from it.
fn hints(runs: Vec<Vec<String>>, catalog: &Catalog) -> Vec<Pipeline> {
    let is_safe = |step: &ir::Step| {
        let options = step.options.iter().filter_map(|option| option.value.as_deref());
        // An option may hold a pipeline in turn.
        let words =
            options.flat_map(|value| value.split(|c: char| !c.is_alphanumeric() && c != '-'));
        let mut passes =
            words.filter_map(|word| catalog.find(word)).chain(catalog.find(&step.pass));
        passes.all(|pass| !pass.is_test && !pass.has_outside_effects)
    };
    let pipeline = |flags: Vec<String>| {
        // Flags that are not passes fail one by one. `--pass-pipeline` may have its value apart.
        let values = flags.iter().skip(1).map(Some).chain([None]);
        let pipelines = flags.iter().zip(values).filter_map(|(flag, next)| {
            let value = next.filter(|_| flag.ends_with("-pass-pipeline") || flag == "-p");
            catalog
                .pipeline_of_flags(&std::iter::once(flag).chain(value).cloned().collect_vec())
                .ok()
        });
        let steps = pipelines.flat_map(|pipeline| pipeline.steps).filter(is_safe).collect_vec();
        (!steps.is_empty()).then_some(Pipeline { steps })
    };
    runs.into_iter().filter_map(pipeline).unique().take(MAX_HINTS).collect()
}

/// Adds seeds to a library.
pub(super) struct Reader<'l> {
    library: &'l mut Library,
    catalog: &'l Catalog,
    runner: Box<dyn Runner>,
    /// Where in the library the program with this hash is.
    places: FxHashMap<u64, usize>,
}

impl<'l> Reader<'l> {
    pub fn new(library: &'l mut Library, subject: &Subject, catalog: &'l Catalog) -> Result<Self> {
        Ok(Reader { library, catalog, runner: subject.runner()?, places: FxHashMap::default() })
    }

    pub fn file(&mut self, file: &Path) -> Result<()> {
        self.library.counts.files += 1;
        match text_of(file) {
            Ok(text) if text.trim().is_empty() => self.count(Err(Skip::Empty)),
            Ok(text) => {
                let hints = hints(lit::run_flags(&text), self.catalog);
                for chunk in lit::chunks(&text) {
                    let place = || format!("{}:{}", file.display(), chunk.first_line);
                    let outcome = self.chunk(chunk.text, &hints).with_context(place)?;
                    self.count(outcome);
                }
            }
            Err(skip) => self.count(Err(skip)),
        }
        Ok(())
    }

    /// Keeps a primer that names passes, if this MLIR accepts it. The others are only lists of ops.
    pub fn primer(&mut self, primer: &str) -> Result<()> {
        let hints = hints(primers::run_flags(primer), self.catalog);
        if !hints.is_empty()
            && let Verdict::Valid(generic) = self.verdict(primer, false)?
        {
            let arena = Bump::new();
            let mut module = ir::parse(&arena, &generic)?;
            module.inline_aliases(MAX_ALIAS_SIZE);
            return_unused(&mut module);
            self.keep(module.to_string(), &hints);
        }
        Ok(())
    }

    fn count(&mut self, outcome: Result<(), Skip>) {
        match outcome {
            Ok(()) => self.library.counts.chunks += 1,
            Err(skip) => *self.library.counts.skipped.entry(skip).or_default() += 1,
        }
    }

    fn verdict(&mut self, program: &str, allow_unregistered: bool) -> Result<Verdict> {
        let case = Case { allow_unregistered, ..Case::new(Pipeline::default(), program) };
        verify_case(&mut self.runner, &case)
    }

    fn chunk(&mut self, text: &str, hints: &[Pipeline]) -> Result<Result<(), Skip>> {
        // Where passes run, the expected error may be theirs, and the program valid.
        let expects_error = text.contains("expected-error");
        if expects_error && hints.is_empty() {
            return Ok(Err(Skip::ExpectsError));
        }
        // Most of a test is comments.
        let text = text.lines().filter(|line| !line.trim_start().starts_with("//")).join("\n");
        if text.trim().is_empty() {
            return Ok(Err(Skip::Empty));
        } else if ir::check_limits(&text).is_err() {
            return Ok(Err(Skip::TooLarge));
        }
        let mut verdict = self.verdict(&text, false)?;
        let is_foreign = matches!(&verdict, Verdict::Invalid(error)
            if error.contains("unregistered dialect") || error.contains("'test"));
        if is_foreign {
            verdict = self.verdict(&text, true)?;
        }
        Ok(match verdict {
            Verdict::Valid(generic) => return self.program(&generic, is_foreign, hints),
            Verdict::Invalid(_) if expects_error => Err(Skip::ExpectsError),
            Verdict::Invalid(_) if is_foreign => Err(Skip::ForeignOps),
            Verdict::Invalid(_) => Err(Skip::Invalid),
            Verdict::Crashed => Err(Skip::Crashes),
        })
    }

    /// Keeps a verified chunk, whole and in pieces. Only pieces of a foreign one can serve.
    fn program(
        &mut self,
        generic: &str,
        is_foreign: bool,
        hints: &[Pipeline],
    ) -> Result<Result<(), Skip>> {
        let arena = Bump::new();
        let Ok(mut module) = ir::parse(&arena, generic) else { return Ok(Err(Skip::Invalid)) };
        module.inline_aliases(MAX_ALIAS_SIZE);
        let size = module.live_ops().len();
        let is_foreign = is_foreign || mentions_test_dialect(generic);
        if size == 1 {
            return Ok(Err(Skip::Empty));
        } else if !is_foreign {
            self.library.vocabulary.learn(&module);
        }
        let mut is_kept =
            !is_foreign && size <= MAX_SEED_OPS && self.keep(module.to_string(), hints);
        if is_foreign || size > MAX_UNCUT_OPS {
            let body = module.body();
            for piece in pieces(&module) {
                module[body].ops = piece;
                let text = module.to_string();
                let is_sound = text.len() <= MAX_SEED_SIZE
                    && !mentions_test_dialect(&text)
                    && !self.is_known(&text, hints)
                    && matches!(self.verdict(&text, false)?, Verdict::Valid(_));
                if is_sound && is_foreign {
                    self.library.vocabulary.learn(&module);
                }
                is_kept |= is_sound && self.keep(text, hints);
            }
        }
        Ok(is_kept.then_some(()).ok_or(if is_foreign { Skip::ForeignOps } else { Skip::TooLarge }))
    }

    /// Whether a program is a seed already; if so it gets these hints too.
    fn is_known(&mut self, program: &str, hints: &[Pipeline]) -> bool {
        self.places.contains_key(&fingerprint(program)) && self.keep(program.into(), hints)
    }

    fn keep(&mut self, mut program: String, hints: &[Pipeline]) -> bool {
        if program.len() > MAX_SEED_SIZE {
            return false;
        }
        let seeds = &mut self.library.seeds;
        match self.places.entry(fingerprint(&program)) {
            Entry::Occupied(place) => {
                let known = &mut seeds[*place.get()].hints;
                *known = known.iter().chain(hints).unique().take(MAX_HINTS).cloned().collect();
            }
            Entry::Vacant(place) => {
                place.insert(seeds.len());
                program.shrink_to_fit();
                seeds.push(Seed { program, hints: hints.to_vec() });
            }
        }
        true
    }
}

fn fingerprint(program: &str) -> u64 {
    xxhash_rust::xxh3::xxh3_64(program.as_bytes())
}

/// Whether a program in the generic form has an op, type or attribute of upstream's test dialects.
fn mentions_test_dialect(generic: &str) -> bool {
    let is_name = |at: usize| {
        let (before, rest) = generic.split_at(at);
        let is_op = before.ends_with('"') || before.ends_with("\"transform.");
        let name =
            rest.split(|c: char| !c.is_ascii() || !ir::text::is_identifier_byte(c as u8)).next();
        let name = name.unwrap_or_default();
        match is_op {
            true => rest[name.len()..].starts_with("\"("),
            false => before.ends_with(['!', '#']) && name.starts_with("test."),
        }
    };
    generic.match_indices("test").any(|(at, _)| is_name(at))
}

/// For each function, or other symbol with a body, that op and the symbols it refers to.
fn pieces(module: &Module) -> Vec<Vec<OpId>> {
    let ops = &module[module.body()].ops;
    let table = ops.iter().filter_map(|&op| Some((module[op].symbol()?, op))).collect();
    let has_body =
        |&&op: &&OpId| module.blocks_of(op).next().is_some() && module[op].operands.is_empty();
    let pieces = ops
        .iter()
        .filter(has_body)
        .filter_map(|&op| with_symbols(module, op, &table, MAX_SEED_OPS));
    pieces.map(|piece| piece.into_iter().sorted().collect()).collect()
}
