//! `mlir-fuzz generate`. A case depends on its seed, its target and MLIR's version alone.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use generator::{Generator, Target};

use crate::mlir_choice::MlirChoice;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  mlir-fuzz generate lift_cf --seed 7
  mlir-fuzz generate --count 1000 -o cases")]
pub struct Args {
    /// What the cases are for: collapse, lift_cf, dead_values, visitors or all
    #[arg(default_value = "all")]
    target: Target,
    /// The seed of the first case; each later case takes the next number
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// How many cases to write
    #[arg(long, value_name = "N", default_value_t = 1)]
    count: u64,
    /// Write DIR/TARGET-SEED.mlir for each case [default: print them, split by `// -----`]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Write programs that end, have no undefined behaviour and show what they compute
    #[arg(long)]
    well_defined: bool,
    #[command(flatten)]
    mlir: MlirChoice,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let version = version(&args.mlir)?;
    let generator = Generator { target: args.target, version, well_defined: args.well_defined };
    let seeds = (0..args.count).map(|number| args.seed.wrapping_add(number));
    match &args.output {
        Some(folder) => write_files(generator, seeds, folder)?,
        None => match print(generator, seeds) {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => {}
            result => result.context("cannot print the cases")?,
        },
    }
    Ok(ExitCode::SUCCESS)
}

/// A version given as a number need not be installed, since nothing is run.
fn version(choice: &MlirChoice) -> Result<u32> {
    let given = choice.mlir.as_deref().filter(|_| choice.tool.is_none());
    let version = match given.and_then(|version| version.parse().ok()) {
        Some(version) => version,
        None => {
            choice.subject()?.tool().major().context("the tool does not name its LLVM version")?
        }
    };
    if version < Generator::OLDEST_VERSION {
        bail!("programs are made for MLIR {} and later, not {version}", Generator::OLDEST_VERSION);
    }
    Ok(version)
}

fn print(generator: Generator, seeds: impl Iterator<Item = u64>) -> std::io::Result<()> {
    let mut out = std::io::BufWriter::new(std::io::stdout().lock());
    for (number, seed) in seeds.enumerate() {
        let separator = if number == 0 { "" } else { "\n// -----\n" };
        write!(out, "{separator}{}", generator.case_from_seed(seed))?;
    }
    out.flush()
}

/// A file that holds something else is never replaced: it may be a case that the user has edited.
fn write_files(
    generator: Generator,
    seeds: impl Iterator<Item = u64>,
    folder: &Path,
) -> Result<()> {
    std::fs::create_dir_all(folder)
        .with_context(|| format!("cannot create {}", folder.display()))?;
    let mode = if generator.well_defined { "-well-defined" } else { "" };
    for seed in seeds {
        let path = folder.join(format!("{}{mode}-{seed}.mlir", generator.target));
        let case = generator.case_from_seed(seed).to_string();
        if std::fs::read(&path).is_ok_and(|old| old != case.as_bytes()) {
            bail!(
                "{} already holds something else; move it or pick another folder",
                path.display()
            );
        }
        std::fs::write(&path, case).with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}
