//! Finds where each pass runs, and what its options hold when left alone.
//!
//! MLIR has three sorts of pass. One is tied to an op, and says which when it is put elsewhere.
//! One needs an interface, nearly always that of functions; `mlir-opt` does not nest such a pass
//! by itself, so its plain flag fails. One runs on any isolated op.

use anyhow::Result;
use ir::{OptionType, PassInfo, Step};

use super::probe::{self, Answer};
use crate::tool::Tool;

const MODULE: &str = "builtin.module";
const FUNCTION: &str = "func.func";
/// Where a pass that needs an interface is tried, in order.
const INTERFACE_HOSTS: [&str; 2] = [FUNCTION, "gpu.module"];
/// Ops that are not found directly in a module, each with the op that holds it.
const PARENTS: [(&str, &str); 3] =
    [("spirv.func", "spirv.module"), ("spv.func", "spv.module"), ("gpu.func", "gpu.module")];

/// Fills in anchors, defaults and lists. Returns the passes that each entry stands for.
pub(super) fn complete(tool: &Tool, passes: &mut [PassInfo]) -> Result<Vec<Vec<Step>>> {
    let under =
        |op: &str, pass: &PassInfo| Step { anchors: vec![op.into()], ..Step::new(&pass.name) };
    let on_module: Vec<Step> = passes.iter().map(|pass| under(MODULE, pass)).collect();
    let on_module = probe::ask(tool, &on_module)?;
    let second_tries = passes.iter().zip(&on_module).map(|(pass, answer)| match answer {
        Answer::RestrictedTo(op) => under(op, pass),
        _ => under(INTERFACE_HOSTS[0], pass),
    });
    let second_tries: Vec<Step> = second_tries.collect();
    let second_answers = probe::ask(tool, &second_tries)?;

    let mut expansions = Vec::new();
    for (index, second) in second_answers.into_iter().enumerate() {
        let (pass, tried) = (&mut passes[index], &second_tries[index].anchors[0]);
        let expansion = match (&on_module[index], second) {
            (Answer::Fits(steps), nested) => {
                pass.runs_anywhere = !pass.is_pipeline && matches!(nested, Answer::Fits(_));
                steps.clone()
            }
            (_, Answer::Fits(steps)) => {
                pass.anchors = path_to(tried);
                steps
            }
            _ => {
                let others = INTERFACE_HOSTS[1..].iter().map(|op| under(op, pass));
                let answers = probe::ask(tool, &others.collect::<Vec<_>>())?;
                let host = answers.iter().position(|answer| matches!(answer, Answer::Fits(_)));
                pass.anchors = path_to(host.map_or(tried, |at| INTERFACE_HOSTS[at + 1]));
                Vec::new()
            }
        };
        if let [step] = &expansion[..]
            && step.pass == pass.name
        {
            take_defaults(pass, step);
        }
        expansions.push(expansion);
    }
    Ok(expansions)
}

fn path_to(op: &str) -> Vec<String> {
    let parent = PARENTS.iter().find(|(child, _)| *child == op).map(|(_, parent)| *parent);
    parent.into_iter().chain([op]).map(String::from).collect()
}

/// The help does not mark lists, but the dump does: it leaves an empty one out (or, in older
/// versions, its value), and puts braces around a full one.
fn take_defaults(pass: &mut PassInfo, dumped: &Step) {
    for option in &mut pass.options {
        let printed = dumped.options.iter().find(|it| it.name == option.name);
        let is_text = matches!(option.ty, OptionType::Text | OptionType::Pipeline);
        let value = printed.map(|printed| printed.value.as_deref().unwrap_or_default());
        option.list = match value {
            None => true,
            Some("") => !is_text && !matches!(option.ty, OptionType::Choice(_)),
            Some(value) => !is_text && (value.starts_with('{') || value.contains(',')),
        };
        option.default = value.filter(|value| !value.is_empty()).map(String::from);
    }
}
