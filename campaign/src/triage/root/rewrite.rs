//! Which rewrite made the op that the verifier rejects.
//!
//! A new op takes the location of the op that it replaces, so the complaint points into the input.

use std::sync::LazyLock;

use anyhow::Result;
use passes::{Kind, Outcome};
use regex::Regex;

use super::trial::{Trial, line_of, op_in_line};

/// Complaints of an op's own shape. The pass has edited that op, in code of its own.
static OWN_SHAPE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"number of|count|\b(one|single|no|\d+) (operand|result|nested|op)|expects parent|last|block",
    )
    .expect("the pattern is valid")
});

/// The rewrite, as a phrase.
pub fn bad_rewrite(trial: &mut Trial) -> Result<Option<String>> {
    let failure = &trial.failing.failure;
    if failure.kind != Kind::InvalidOutput || failure.has_vague_cause() {
        return Ok(None);
    }
    // Whatever a pass makes without a model gets the location of the function.
    let source = source_of_rejected(trial)?.filter(|&source| !ir::traits::is_function(source));
    Ok(match (source, failure.rejected_op()) {
        (Some(source), Some(made)) if made != source => {
            // Some passes make up the names of ops.
            let is_plain = made.chars().all(|c| c.is_alphanumeric() || "._".contains(c));
            let made = if is_plain { made } else { "an unknown op" };
            Some(format!("rewriting {source} to {made}"))
        }
        (Some(_), Some(_)) if OWN_SHAPE.is_match(&failure.message) => None,
        _ => Some(format!("{} spoils ops of its input", failure.pass)),
    })
}

/// The op of the input at which the complaint points.
fn source_of_rejected<'a>(trial: &mut Trial<'a>) -> Result<Option<&'a str>> {
    // The generic form has one op on a line, under its whole name.
    let program = trial.module.to_string();
    let Outcome::Failed(again) = trial.run_on(&program)? else { return Ok(None) };
    let line = line_of(&again.details).and_then(|line| program.lines().nth(line));
    Ok(line.and_then(|line| op_in_line(line, &trial.module)))
}
