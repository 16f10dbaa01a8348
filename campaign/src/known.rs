//! A file of known signatures: one on each line, with `#` at the start of a comment line.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use passes::{Failure, Kind};
use rustc_hash::FxHashSet;

/// Failures that a run goes past. A signature covers its cause under any pass.
#[derive(Clone, Debug, Default)]
pub struct Known {
    causes: FxHashSet<String>,
}

impl Known {
    /// Reads the file.
    pub fn read(path: &Path) -> Result<Self> {
        let text = std::fs::read_to_string(path)
            .with_context(|| format!("cannot read the known signatures in {}", path.display()))?;
        let mut causes = FxHashSet::default();
        for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
            let mut words = line.split_whitespace().skip_while(|&word| word == "signature:");
            let Some(kind) = words.next().filter(|word| !word.starts_with(['#', '`'])) else {
                continue;
            };
            let cause = words.skip(1).join(" ");
            ensure!(
                serde_json::from_value::<Kind>(kind.into()).is_ok() && !cause.is_empty(),
                "{}:{number}: expected a signature, `KIND PASS CAUSE`, as `check` prints it",
                path.display()
            );
            causes.insert(cause);
        }
        Ok(Known { causes })
    }

    /// Whether the file lists this failure's cause.
    pub fn contains(&self, failure: &Failure) -> bool {
        self.causes.contains(&failure.cause().split_whitespace().join(" "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<Known> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, text).unwrap();
        Known::read(file.path())
    }

    #[test]
    fn a_pasted_file_reads_like_a_clean_one() {
        let hang = |pass: &str| Failure { pass: pass.into(), ..Failure::new(Kind::Hang, "") };
        let line = hang("cse").signature();
        let pasted =
            format!("\u{feff}```\r\nsignature: {}\r\n```\r\n", line.replace(' ', "\u{a0}"));
        for text in [format!("# why\n\n{line}\n"), pasted] {
            let known = read(&text).unwrap();
            assert!(known.contains(&hang("cse")) && !known.contains(&hang("inline")));
        }
    }

    #[test]
    fn a_line_that_is_no_signature_is_named() {
        let error = read("# fine\nsegfault in cse\n").unwrap_err().to_string();
        assert!(error.contains(":2: expected a signature"), "{error}");
    }
}
