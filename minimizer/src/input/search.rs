//! Trying each program of an input under each of its commands, until one fails.

use anyhow::{Result, ensure};
use ir::{Case, Pipeline};
use itertools::Itertools;
use passes::{Catalog, Effort, Outcome, Runner};

use super::flags::{self, Author, Parsing};
use super::lit::{self, Chunk};
use super::{Command, Input, Program, paste, shell};
use crate::pattern::patterns;
use crate::reduce::Failing;

/// Each command is tried on each program. Upstream's largest tests have some tens of RUN lines.
const MAX_COMMANDS: usize = 200;

patterns! {
    POSITION = r"^(?:input\.mlir:)?([0-9]+):([0-9]+): (.*)";
}

/// The failure of an input.
#[derive(Clone, Debug)]
pub struct Found {
    /// The case that failed, and how.
    pub failing: Failing,
    /// The line of the file on which its program starts. Bytecode has none.
    pub program_line: Option<usize>,
    /// The line of its command, unless the user gave that.
    pub command_line: Option<usize>,
    /// Whether the input had other programs or commands.
    pub is_one_of_several: bool,
}

/// What came of running an input. Each message starts with its place in the file.
#[derive(Clone, Debug, Default)]
pub struct Search {
    /// The first failure.
    pub found: Option<Found>,
    /// How many runs ended without a failure.
    pub clean_runs: usize,
    /// Whether any command named passes. If none did, only the parser and verifier have run.
    pub had_passes: bool,
    /// Why programs or commands could not be run.
    pub problems: Vec<String>,
    /// The flags that were not taken from the file.
    pub left_out: Vec<String>,
    /// The passes that gave up in good order.
    pub declined: Vec<String>,
}

/// How to run a program.
#[derive(Clone)]
struct Recipe {
    pipeline: Pipeline,
    parsing: Parsing,
    line: Option<usize>,
}

impl Input {
    /// Runs the input. Passes among `user_flags` take the place of the file's.
    pub fn search(
        &self,
        user_flags: &[String],
        catalog: &Catalog,
        runner: &mut dyn Runner,
    ) -> Result<Search> {
        let mut search = Search::default();
        let attempts = self.attempts(user_flags, catalog, &mut search)?;
        for (program, chunk, recipe) in &attempts {
            let case = Case {
                pipeline: recipe.pipeline.clone(),
                allow_unregistered: recipe.parsing.allow_unregistered,
                program: format!("{}\n", chunk.text.trim_end()),
            };
            let line = |line: usize| program.lines.in_file(chunk.first_line + line.max(1) - 1);
            let outcome = match ir::check_limits(&case.program) {
                Ok(()) => runner.run(&case, Effort::Confirm.into())?,
                Err(error) => Outcome::InvalidProgram(error.to_string()),
            };
            match outcome {
                Outcome::Passed { .. } => search.clean_runs += 1,
                Outcome::Declined { step, diagnostics } => {
                    search.clean_runs += 1;
                    let pass = case.pipeline.steps.get(step).map_or("a pass", |step| &step.pass);
                    let verdict = format!("{pass} gave up with an error, which is no bug");
                    search.declined.push(self.diagnosis(&verdict, &diagnostics, line));
                }
                Outcome::InvalidProgram(errors) => {
                    let verdict = "the program does not parse or verify";
                    search.problems.push(self.diagnosis(verdict, &errors, line));
                }
                Outcome::InvalidPipeline(error) => {
                    search.problems.push(format!("{}: {}", self.place(recipe.line), error.trim()));
                }
                Outcome::Failed(failure) => {
                    search.found = Some(Found {
                        failing: Failing { case, failure: *failure },
                        program_line: line(1),
                        command_line: recipe.line,
                        is_one_of_several: attempts.len() > 1,
                    });
                    break;
                }
            }
        }
        for messages in [&mut search.problems, &mut search.left_out, &mut search.declined] {
            *messages = messages.drain(..).unique().collect();
        }
        Ok(search)
    }

    /// Each chunk with each distinct way to run it, in the order of the file.
    fn attempts(
        &self,
        user_flags: &[String],
        catalog: &Catalog,
        search: &mut Search,
    ) -> Result<Vec<(&Program, Chunk<'_>, Recipe)>> {
        let user_flags = checked_user_flags(user_flags)?;
        let user_parsing = Parsing::of(user_flags.iter());
        let user_pipeline = flags::passes_of(&[user_flags], Author::User, catalog)?.pipeline;
        let mut attempts = Vec::new();
        for program in &self.programs {
            let commands = program.commands.iter().chain(&self.commands);
            let commands = commands.unique_by(|command| &command.stages).collect_vec();
            ensure!(
                commands.len() <= MAX_COMMANDS || user_pipeline.is_some(),
                "{} has more than {MAX_COMMANDS} commands; give the passes after `--`",
                self.name
            );
            // Where no command speaks for the file, a `// -----` can only be meant as a split.
            let parsing = match commands.is_empty() {
                true => Parsing { split: true, ..user_parsing },
                false => user_parsing,
            };
            let in_any = Parsing::of(commands.iter().flat_map(|it| it.stages.iter().flatten()));
            let only =
                |pipeline| vec![Recipe { pipeline, parsing: parsing.or(in_any), line: None }];
            search.had_passes |= user_pipeline.is_some();
            let recipes = match user_pipeline.clone() {
                Some(pipeline) => only(pipeline),
                None => self
                    .recipes(&commands, parsing, catalog, search)
                    .unwrap_or_else(|| only(Pipeline::default())),
            };
            for recipe in recipes {
                let chunks = match recipe.parsing.split {
                    true => lit::chunks(&program.text).collect(),
                    false => vec![Chunk { first_line: 1, text: &program.text }],
                };
                let chunks = chunks.into_iter().map(without_blank_start).collect_vec();
                // A program of no ops is a case too, but an empty chunk beside others is not.
                let chunks = match chunks.iter().any(has_code) {
                    true => chunks.into_iter().filter(has_code).collect(),
                    false => vec![Chunk { first_line: 1, text: "" }],
                };
                attempts.extend(chunks.into_iter().map(|chunk| (program, chunk, recipe.clone())));
            }
        }
        Ok(attempts)
    }

    /// The distinct recipes of those commands that can be run. `None` if none names a pass.
    fn recipes(
        &self,
        commands: &[&Command],
        parsing: Parsing,
        catalog: &Catalog,
        search: &mut Search,
    ) -> Option<Vec<Recipe>> {
        let mut recipes: Option<Vec<Recipe>> = None;
        // An embedded pipeline has no flags of its own: `--run-reproducer`'s command has them.
        let mut beside_passes = parsing;
        for command in commands {
            let line = Some(command.line).filter(|&line| line > 0);
            let parsing = Parsing::of(command.stages.iter().flatten()).or(parsing);
            let passes = flags::passes_of(&command.stages, Author::File, catalog);
            let passes = passes.unwrap_or_else(|error| {
                search.problems.push(format!("{}: {error:#}", self.place(line)));
                recipes.get_or_insert_default();
                flags::Passes::default()
            });
            search.left_out.extend(passes.left_out.iter().map(|flag| {
                format!("{}: left out {flag}, which is not taken from a file", self.place(line))
            }));
            match passes.pipeline {
                Some(pipeline) => {
                    recipes.get_or_insert_default().push(Recipe { pipeline, parsing, line })
                }
                None => beside_passes.allow_unregistered |= parsing.allow_unregistered,
            }
        }
        search.had_passes |= recipes.is_some();
        let recipes = recipes?.into_iter();
        let recipes = recipes.map(|it| Recipe { parsing: it.parsing.or(beside_passes), ..it });
        Some(recipes.unique_by(|recipe| (recipe.pipeline.clone(), recipe.parsing)).collect())
    }

    /// A verdict and the first of MLIR's diagnostics, at its place in the user's file.
    fn diagnosis(
        &self,
        verdict: &str,
        diagnostics: &str,
        line_in_file: impl Fn(usize) -> Option<usize>,
    ) -> String {
        let first = diagnostics.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
        let (place, message) = match POSITION.captures(first).map(|parts| parts.extract().1) {
            Some([line, column, message]) => match line.parse().ok().and_then(&line_in_file) {
                Some(line) => (format!("{}:{column}", self.place(Some(line))), message),
                None => (self.place(None), message),
            },
            None => (self.place(line_in_file(1)), first),
        };
        let message = message.trim_start_matches("error: ");
        [&place, verdict, message].iter().filter(|part| !part.is_empty()).join(": ")
    }
}

/// The user's flags in the form that a file's have. A word that is no flag would be lost silently.
fn checked_user_flags(words: &[String]) -> Result<Vec<String>> {
    let words = words.iter().map(|word| paste::plain(word).into_owned()).collect_vec();
    let flags = shell::flags_among(&words);
    for (before, word) in std::iter::once(&String::new()).chain(&words).tuple_windows() {
        let is_taken = word.starts_with('-')
            || before.trim_start_matches('-') == "o"
            || flags.iter().any(|flag| {
                flag.contains(&format!("={word}")) || flag.contains(&format!(" {word}"))
            });
        ensure!(is_taken, "`{word}` after `--` is not a flag; a pass is written --{word}");
    }
    Ok(flags)
}

fn without_blank_start(chunk: Chunk<'_>) -> Chunk<'_> {
    let blank = chunk.text.split_inclusive('\n').take_while(|line| line.trim().is_empty());
    let (lines, bytes) = blank.fold((0, 0), |(lines, bytes), line| (lines + 1, bytes + line.len()));
    Chunk { first_line: chunk.first_line + lines, text: &chunk.text[bytes..] }
}

fn has_code(chunk: &Chunk) -> bool {
    chunk.text.lines().map(str::trim).any(|line| !line.is_empty() && !line.starts_with("//"))
}
