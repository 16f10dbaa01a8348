//! From the flags of a command to what a case runs.
//!
//! This is an allow-list: only passes that the tool lists, and two parser flags, have any effect.
//! No flag is handed on as written. A file may not ask for a pass that reaches outside its process.

use anyhow::{Result, bail};
use ir::{OptionType, Pipeline, Step};
use passes::Catalog;

use crate::pattern::patterns;

patterns! {
    /// Flags about printing, checking and threads. The oracles make their own choices there.
    IRRELEVANT_FLAG = r"(?x) ^(?: o | color | debug (?:-only)? | stats | run-reproducer
        | (?: mlir | verify | emit-bytecode | elide | remarks? | print-ir | dump ) (?:-.*)?
        | print-pipeline-passes | output-split-marker | (?:log|profile)-actions-to
        | log-mlir-actions-filter | (?:show|list)-(?:dialects|passes) | help | version )$";
    /// Flags that change what runs, and that a case cannot hold.
    UNSUPPORTED_FLAG = r"^(?:load(?:-.*-plugin)?|irdl-file|no-implicit-module)$";
    /// The names of options that take a path, or the arguments of another program.
    PATH_OPTION = r"(?:^|[-_])(?:paths?|files?|filenames?|dirs?|directory|folder|toolkit|plugins?|cmd)(?:$|[-_])";
    NAME_IN_VALUE = r"([A-Za-z0-9_-]+)\s*(=)?";
}

/// Who wrote some flags.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Author {
    /// The user, after `--`.
    User,
    /// Whoever wrote the input file.
    File,
}

/// The flags that say how to read a program.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Parsing {
    pub allow_unregistered: bool,
    pub split: bool,
}

impl Parsing {
    /// What these flags ask for.
    pub fn of<'f>(flags: impl Iterator<Item = &'f String> + Clone) -> Self {
        let has = |wanted: &str| {
            let mut parts = flags.clone().map(|flag| name_and_value(flag));
            parts.any(|(name, value)| name == wanted && !matches!(value, "0" | "false"))
        };
        Parsing {
            allow_unregistered: has("allow-unregistered-dialect"),
            split: has("split-input-file"),
        }
    }

    /// What either asks for.
    pub fn or(self, other: Self) -> Self {
        Parsing {
            allow_unregistered: self.allow_unregistered || other.allow_unregistered,
            split: self.split || other.split,
        }
    }
}

/// The passes of a command.
#[derive(Default)]
pub struct Passes {
    /// `None` if no flag names a pass or a pipeline.
    pub pipeline: Option<Pipeline>,
    /// The flags without which the command may do something else.
    pub left_out: Vec<String>,
}

/// The passes that a chain of programs runs, one after the other.
pub fn passes_of(stages: &[Vec<String>], author: Author, catalog: &Catalog) -> Result<Passes> {
    let mut passes = Passes::default();
    for flags in stages {
        let mut pass_flags = Vec::new();
        for flag in flags {
            match name_and_value(flag).0 {
                "allow-unregistered-dialect" | "split-input-file" => {}
                name if catalog.find(name).is_some() => pass_flags.push(flag.clone()),
                name if IRRELEVANT_FLAG.is_match(name) => {}
                name if !UNSUPPORTED_FLAG.is_match(name) => pass_flags.push(flag.clone()),
                name if author == Author::File => passes.left_out.push(format!("--{name}")),
                name => bail!(
                    "a case cannot hold --{name}; put the program and this flag in a script, and \
                     pass that as --tool"
                ),
            }
        }
        if !pass_flags.is_empty() {
            let steps = catalog.pipeline_of_flags(&pass_flags)?.steps;
            passes.pipeline.get_or_insert_default().steps.extend(steps);
        }
    }
    for step in passes.pipeline.iter().flat_map(|pipeline| &pipeline.steps) {
        if let Some(danger) = danger_of(step, catalog).filter(|_| author == Author::File) {
            bail!(
                "{danger}, so it is not taken from a file. To run it, give the passes after `--`"
            );
        }
    }
    Ok(passes)
}

fn name_and_value(flag: &str) -> (&str, &str) {
    let flag = flag.trim_start_matches('-');
    flag.split_once('=').unwrap_or((flag, ""))
}

/// Why a step is unsafe to take from a stranger, if it is.
fn danger_of(step: &Step, catalog: &Catalog) -> Option<String> {
    let reaches_outside = |name: &str| {
        let reason = "can print, use files, load code or start programs";
        catalog.find(name)?.has_outside_effects.then(|| format!("the pass `{name}` {reason}"))
    };
    let names_path = |name: &str| {
        PATH_OPTION
            .is_match(name)
            .then(|| format!("the option `{name}` of `{}` names a path", step.pass))
    };
    let is_switch = |name: &str| {
        let mut options = catalog.find(&step.pass).into_iter().flat_map(|pass| &pass.options);
        options.any(|option| option.name == name && option.ty == OptionType::Flag)
    };
    // Any text option may be a pipeline, at any depth, so every name in its value counts.
    let hidden_in = |value: &str| {
        NAME_IN_VALUE.captures_iter(value).find_map(|word| match word.get(2) {
            Some(_) => names_path(&word[1]),
            None => reaches_outside(&word[1]),
        })
    };
    let mut options = step.options.iter().filter(|option| !is_switch(&option.name));
    reaches_outside(&step.pass).or_else(|| {
        options.find_map(|it| names_path(&it.name).or_else(|| hidden_in(it.value.as_deref()?)))
    })
}
