//! Reads the passes and their options out of a tool's `--help`.
//!
//! Every version lays them out alike: under `Passes:` and `Pass Pipelines:`, a pass at one
//! indent, its options at the next, and an option's choices on lines that start with `=`.

use ir::{OptionInfo, OptionType, PassInfo};

const PASS: &str = "      --";
const OPTION: &str = "        --";

/// Each pass with what the help says of it. Nesting, lists and defaults are not among that.
pub(super) fn passes(help: &str) -> Vec<PassInfo> {
    let mut passes: Vec<PassInfo> = Vec::new();
    let mut in_pipelines = None;
    for line in help.lines() {
        match line.trim() {
            "Passes:" => in_pipelines = Some(false),
            "Pass Pipelines:" => in_pipelines = Some(true),
            // The tool's own flags go on after the list, with their own choices.
            _ if line.starts_with("  -") => in_pipelines = None,
            _ => {}
        }
        let Some(is_pipeline) = in_pipelines else { continue };
        if let Some(entry) = line.strip_prefix(PASS) {
            let (name, help) = split_entry(entry);
            passes.push(PassInfo {
                name: name.into(),
                help: help.into(),
                anchors: Vec::new(),
                runs_anywhere: false,
                options: Vec::new(),
                is_pipeline,
                is_test: false,
                has_outside_effects: false,
            });
        } else if let Some(pass) = passes.last_mut() {
            add_option_line(&mut pass.options, line);
        }
    }
    passes
}

fn add_option_line(options: &mut Vec<OptionInfo>, line: &str) {
    if let Some(entry) = line.strip_prefix(OPTION) {
        let (usage, help) = split_entry(entry);
        let (name, placeholder) = usage.split_once('=').unwrap_or((usage, ""));
        let name = name.trim_end_matches('[');
        let ty = option_type(name, placeholder.trim_matches(['<', '>', ']']));
        options.push(OptionInfo {
            name: name.into(),
            ty,
            list: false,
            default: None,
            help: help.into(),
        });
    } else if let Some(entry) = line.trim_start().strip_prefix('=')
        && let Some(option) = options.last_mut()
    {
        let choice = split_entry(entry).0.replace("<empty>", "");
        match &mut option.ty {
            OptionType::Choice(choices) => choices.push(choice),
            ty => *ty = OptionType::Choice(vec![choice]),
        }
    }
}

/// Splits `name    - help`.
fn split_entry(entry: &str) -> (&str, &str) {
    let (name, rest) = entry.split_once(' ').unwrap_or((entry, ""));
    (name.trim_end_matches('-'), rest.trim_start().trim_start_matches('-').trim())
}

fn option_type(name: &str, placeholder: &str) -> OptionType {
    match placeholder {
        "" => OptionType::Flag,
        "int" | "long" => OptionType::Integer { signed: true },
        "uint" | "ulong" => OptionType::Integer { signed: false },
        "number" => OptionType::Number,
        "pass-manager" => OptionType::Pipeline,
        "string" if name.ends_with("pipeline") => OptionType::Pipeline,
        _ => OptionType::Text,
    }
}
