//! Tells a pass that never ends from one that was asked to unroll a billion iterations.
//!
//! If a case ends quickly once its large numbers are small, the time or memory went into work
//! that those numbers asked for. Equal numbers stay equal, so that types still match.

use std::sync::LazyLock;

use anyhow::Result;
use ir::Case;
use itertools::Itertools;
use passes::{Effort, Outcome, Runner};
use regex::{Captures, Regex};

/// Numbers up to this are small: five nested loops of 8 are 32,768 iterations.
const LARGEST_SMALL: u128 = 8;
/// The least of the large numbers becomes this, the next one more, and so on up to the above.
const FIRST_REPLACEMENT: u128 = 4;
/// How many of the largest numbers are also tried alone, and spared alone.
const MAX_SINGLED_OUT: usize = 4;

/// Strings, hex and real numbers and names stay as they are. Group 1 is a number or a shape.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let kept = r#""(?:[^"\\]|\\.)*"|0x[0-9A-F]{4,}\b|\d+\.\d*(?:[eE][-+]?\d+)?"#;
    let (number_or_shape, name) = (r"((?:(?:\d+|\?|\[\d+\])x)+|\d+)", r"[%^#!@A-Za-z_][\w.$]*");
    Regex::new(&format!("{kept}|{number_or_shape}|{name}")).expect("the pattern is valid")
});
static DIGITS: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\d+").expect("it is valid"));

/// Whether a case that ran past a cap ends in good order with smaller constants, sizes and options.
pub fn is_large_work(case: &Case, runner: &mut dyn Runner) -> Result<bool> {
    let mut large = Vec::new();
    map_numbers(case, &mut |number| {
        large.extend((number > LARGEST_SMALL).then_some(number));
        number
    });
    let large = large.into_iter().sorted().dedup().collect_vec();
    // Some numbers are no sizes, and the verifier may insist on them.
    let largest = || large.iter().rev().take(MAX_SINGLED_OUT);
    let all_but_one = largest().map(|spared| large.iter().filter(|&it| it != spared).collect_vec());
    let choices = [large.iter().collect_vec()].into_iter().chain(all_but_one);
    for chosen in choices.chain(largest().map(|one| vec![one])).unique() {
        let smaller = map_numbers(case, &mut |number| match chosen.binary_search(&&number) {
            Ok(rank) => (FIRST_REPLACEMENT + rank as u128).min(LARGEST_SMALL),
            Err(_) => number,
        });
        if smaller == *case {
            continue;
        }
        match runner.run(&smaller, Effort::Quick.into())? {
            Outcome::Passed { .. } | Outcome::Declined { .. } => return Ok(true),
            Outcome::Failed(_) if chosen.len() == large.len() => return Ok(false),
            _ => {}
        }
    }
    Ok(false)
}

/// Applies `change` to the magnitude of each whole number in the program and the options.
fn map_numbers(case: &Case, change: &mut dyn FnMut(u128) -> u128) -> Case {
    let mut map = |text: &str| -> String {
        let mapped = TOKEN.replace_all(text, |token: &Captures| match token.get(1) {
            None => token[0].to_string(),
            Some(numbers) => {
                let one = |it: &Captures| change(it[0].parse().unwrap_or(u128::MAX)).to_string();
                DIGITS.replace_all(numbers.as_str(), one).into()
            }
        });
        mapped.into()
    };
    let mut case = case.with_program(map(&case.program));
    for option in case.pipeline.steps.iter_mut().flat_map(|step| &mut step.options) {
        option.value = option.value.as_deref().map(&mut map);
    }
    case
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_constants_sizes_and_options_are_numbers() {
        let case = |n: &str| {
            let pipeline: ir::Pipeline = format!("unroll{{factor={n},{n}}}").parse().unwrap();
            let names = r#"%100 ^bb100 #map100 @f100 "100" i128 1.0e+10 0x7FC00000"#;
            Case::new(pipeline, format!("{names} -{n} : i64, vector<{n}x?x[{n}]xf32>, d0 * {n}"))
        };
        assert_eq!(map_numbers(&case("100"), &mut |_| 7), case("7"));
    }
}
