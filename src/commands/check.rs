//! `mlir-fuzz check`.

use std::process::ExitCode;

use anyhow::Result;
use minimizer::finding::explain;
use minimizer::input::Search;
use serde_json::{Value, json};

use crate::failing_input::{InputArgs, Trial, say};

#[derive(clap::Args)]
pub struct Args {
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: InputArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let trial = args.input.open()?;
    let search = trial.search(&mut campaign::wrong_result::runner(&trial.subject)?)?;
    match args.json {
        true => say(&format!("{:#}", as_json(&trial, &search)))?,
        false => say(&as_text(&trial, &search))?,
    }
    Ok(ExitCode::from(u8::from(search.found.is_some())))
}

fn as_text(trial: &Trial, search: &Search) -> String {
    let Some(found) = &search.found else {
        let runs = match search.clean_runs {
            1 => String::new(),
            runs => format!(" in {runs} runs"),
        };
        return format!("clean: no failure{runs} on {}", trial.version());
    };
    let explanation = explain(&found.failing.failure);
    match trial.origin(found) {
        Some(origin) => format!("{origin}\n{explanation}"),
        None => explanation,
    }
}

fn as_json(trial: &Trial, search: &Search) -> Value {
    let found = search.found.as_ref();
    let failure = found.map(|found| &found.failing.failure);
    json!({
        "kind": failure.map_or("none".into(), |failure| failure.kind.to_string()),
        "signature": failure.map(|failure| failure.signature()),
        "version": trial.subject.tool().version,
        "pipeline": found.map(|found| found.failing.case.pipeline.to_string()),
        "program_line": found.and_then(|found| found.program_line),
        "command_line": found.and_then(|found| found.command_line),
        "clean_runs": search.clean_runs,
        "not_run": search.problems,
        "failure": failure,
    })
}
