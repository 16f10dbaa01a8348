//! Numbers that have no meaning where they stand, and that the verifier lets through.

use std::sync::LazyLock;

use anyhow::Result;
use minimizer::reduce::Failing;
use regex::Regex;

use super::Trial;

/// Each root, where it shows in the generic form, and its repair.
static REPAIRS: LazyLock<[(&str, Regex, &str); 2]> = LazyLock::new(|| {
    [
        ("an affine loop of step 0", r"\bstep = 0 : index", "step = 1 : index"),
        ("an affine expression that divides by 0", r"\b(mod|floordiv|ceildiv) 0\b", "$1 2"),
    ]
    .map(|(root, place, repair)| (root, Regex::new(place).expect("the patterns are valid"), repair))
});

/// The one that the failure cannot do without.
pub fn needed_number(trial: &mut Trial) -> Result<Option<&'static str>> {
    let program = trial.module.to_string();
    for (root, place, repair) in REPAIRS.iter().filter(|(_, place, _)| place.is_match(&program)) {
        if trial.is_cured_in(&place.replace_all(&program, *repair))? {
            return Ok(Some(root));
        }
    }
    Ok(None)
}

/// Passes seldom check their options, and reduction has dropped those that do not matter.
pub fn odd_option(reduced: &Failing) -> Option<String> {
    let step = reduced.case.pipeline.steps.get(reduced.failure.step?)?;
    let values = step.options.iter().filter_map(|option| option.value.as_deref());
    let mut numbers = values.flat_map(|list| list.split(',')).flat_map(str::parse::<i64>);
    numbers.any(|number| number <= 0).then(|| format!("{} with an option of 0 or less", step.pass))
}
