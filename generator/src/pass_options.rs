//! Options for any pass, made from its description.

use arbitrary::{Result, Unstructured};
use ir::{OptionInfo, OptionType, PassInfo, PassOption, Step};
use itertools::Itertools;

/// Sizes, factors and widths as people pass them. Large ones would only ask for long work.
const INTEGERS: [&str; 14] =
    ["1", "2", "2", "3", "4", "4", "8", "16", "32", "32", "64", "128", "7", "0"];
const NUMBERS: [&str; 4] = ["0", "0.5", "1", "10"];
/// Most text options name a type.
const TYPES: [&str; 8] = ["f16", "bf16", "f32", "f64", "f8E4M3FN", "i8", "i32", "index"];
const PIPELINES: [&str; 3] = ["canonicalize", "cse", "{cse,canonicalize}"];

/// The pass at a place where it runs, with some of its options set.
pub fn step(pass: &PassInfo, u: &mut Unstructured) -> Result<Step> {
    let mut step = Step { anchors: pass.anchors.clone(), ..Step::new(&pass.name) };
    if pass.runs_anywhere && pass.anchors.is_empty() && u.ratio(1, 16)? {
        step.anchors.push("func.func".into());
    }
    // Defaults are what most users run, so a third of all steps keep every one.
    let density = u.int_in_range(0..=2)?;
    for option in &pass.options {
        if density > 0 && u.ratio(density, 3)? {
            step.options
                .push(PassOption { name: option.name.clone(), value: Some(value(option, u)?) });
        }
    }
    Ok(step)
}

/// Sets or drops one option of a step.
pub fn vary(step: &mut Step, pass: &PassInfo, u: &mut Unstructured) -> Result<()> {
    let option = u.choose(&pass.options)?;
    step.options.retain(|set| set.name != option.name);
    if u.ratio(3, 4)? {
        step.options.push(PassOption { name: option.name.clone(), value: Some(value(option, u)?) });
    }
    Ok(())
}

/// Whether an option from a stored case is one that brings in no passes beyond those made here.
pub fn is_harmless(set: &PassOption, pass: &PassInfo) -> bool {
    let option = pass.options.iter().find(|option| option.name == set.name);
    option.is_some_and(|option| {
        !holds_passes(option) || set.value.as_deref().is_none_or(|it| PIPELINES.contains(&it))
    })
}

fn holds_passes(option: &OptionInfo) -> bool {
    option.ty == OptionType::Pipeline
        || option.ty == OptionType::Text && option.name.contains("pipeline")
}

fn value(option: &OptionInfo, u: &mut Unstructured) -> Result<String> {
    if holds_passes(option) {
        return Ok((*u.choose(&PIPELINES)?).into());
    }
    let length = if option.list { *u.choose(&[1, 1, 2, 2, 3, 4])? } else { 1 };
    (0..length).map(|_| element(option, u)).process_results(|mut elements| elements.join(","))
}

fn element<'o>(option: &'o OptionInfo, u: &mut Unstructured) -> Result<&'o str> {
    Ok(match &option.ty {
        OptionType::Flag => u.choose(&["true", "true", "false"])?,
        OptionType::Integer { signed: true } if u.ratio(1, 24)? => "-1",
        OptionType::Integer { .. } => u.choose(&INTEGERS)?,
        OptionType::Number => u.choose(&NUMBERS)?,
        OptionType::Choice(words) => u.choose(words)?,
        OptionType::Pipeline => u.choose(&PIPELINES)?,
        OptionType::Text => {
            // The help text is all that says which words an option takes.
            let is_word = |c: char| c.is_ascii_alphanumeric() || "-_".contains(c);
            let default = option.default.as_deref().unwrap_or_default();
            let described =
                [default, &option.help].into_iter().flat_map(|t| t.split(|c| !is_word(c)));
            let words = described.filter(|word| !word.is_empty()).chain(TYPES).collect_vec();
            u.choose(&words)?
        }
    })
}
