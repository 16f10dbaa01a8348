//! For `bench/rates.py`: writes passing cases of 30 ops or more into a folder, and times the
//! worker on them, with coverage and the oracles.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result};
use generator::{Generator, Target};
use ir::{Bump, Case};
use mlir_fuzz_campaign::wrong_result::Comparing;
use passes::worker::{self, Worker};
use passes::{Install, Outcome, Request, Runner};

const CASES: usize = 3000;
const LEAST_OPS: usize = 30;

fn main() -> Result<()> {
    let folder = PathBuf::from(std::env::args().nth(1).context("name a folder")?);
    let install = Install::find(std::env::var("MLIR_FUZZ_MLIR").ok().as_deref())?;
    let version = install.opt().major().context("the version is unknown")?;
    let generator = Generator { target: Target::Collapse, version, well_defined: false };
    let mut worker = Worker::with_coverage(&install)?;
    let (mut cases, mut all_ops) = (Vec::new(), 0);
    for case in (0..).map(|seed| generator.case_from_seed(seed)) {
        let ops = ir::parse(&Bump::new(), &case.program)?.live_ops().len();
        if ops >= LEAST_OPS
            && matches!(worker.run(&case, Request::default())?, Outcome::Passed { .. })
        {
            std::fs::write(folder.join(format!("{}.mlir", cases.len())), case.to_string())?;
            cases.push(case);
            all_ops += ops;
        }
        if cases.len() == CASES {
            break;
        }
    }
    let figures = serde_json::json!({
        "ops": all_ops / CASES,
        "worker": rate(&mut worker, &cases)?,
        "comparing": rate(&mut Comparing::new(worker), &cases)?,
        "library_folder": worker::prepare(&install)?,
        "library_dirs": install.library_dirs,
        "opt": install.opt().path,
    });
    println!("{figures}");
    Ok(())
}

fn rate(runner: &mut dyn Runner, cases: &[Case]) -> Result<f64> {
    let start = Instant::now();
    for case in cases {
        runner.run(case, Request::default())?;
    }
    Ok(cases.len() as f64 / start.elapsed().as_secs_f64())
}
