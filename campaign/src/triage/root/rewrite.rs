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
    let (case, failure) = (&trial.failing.case, &trial.failing.failure);
    if failure.kind != Kind::InvalidOutput
        || failure.has_vague_cause()
        || case.pipeline.steps.len() != 1
    {
        return Ok(None);
    }
    // The generic form has one op on a line, under its whole name.
    let program = trial.module.to_string();
    let Outcome::Failed(again) = trial.run_on(&program)? else { return Ok(None) };
    let line = line_of(&again.details).and_then(|line| program.lines().nth(line));
    let Some(source) = line.and_then(|line| op_in_line(line, &trial.module)) else {
        return Ok(None);
    };
    Ok(match again.rejected_op() {
        Some(made) if made != source => {
            // Some passes make up the names of ops.
            let is_plain = made.chars().all(|c| c.is_alphanumeric() || "._".contains(c));
            let made = if is_plain { made } else { "an unknown op" };
            Some(format!("rewriting {source} to {made}"))
        }
        _ if !OWN_SHAPE.is_match(&again.message) => {
            Some(format!("{} spoils ops of its input", failure.pass))
        }
        _ => None,
    })
}
