//! `campaign.json`, which marks a folder as a campaign and names its MLIR.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use passes::{Install, Subject};
use serde::{Deserialize, Serialize};

use super::files;

pub(super) const FILE: &str = "campaign.json";
/// Goes up when an older release would misread the folder.
const FORMAT: u64 = 1;
const FORMAT_KEY: &str = "campaign_format";
/// The start of an ELF file holds its build ID and the size of each segment.
const HEAD_BYTES: u64 = 64 << 10;

/// One build of MLIR. Signatures hold addresses in it, so they mean nothing in another.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Build {
    /// Made from content, so that copies on different machines agree.
    pub id: String,
    /// Its version or commit.
    pub version: String,
    /// Its stock program.
    pub program: PathBuf,
    /// The install's prefix, unless the program is tested alone.
    pub prefix: Option<PathBuf>,
}

impl Build {
    /// The build that a subject runs.
    pub fn of(subject: &Subject) -> Result<Self> {
        let tool = subject.tool();
        let mut binaries = vec![tool.path.clone()];
        let mut prefix = None;
        if let Subject::Install(install) = subject {
            let libraries = install.library_dirs.iter().map(|folder| folder.join("libMLIR.so"));
            binaries.extend(libraries.filter(|library| library.is_file()).take(1));
            prefix = Some(install.prefix.clone());
        }
        let mut content = tool.version.clone().into_bytes();
        for binary in &binaries {
            let mut append = || -> std::io::Result<usize> {
                let file = File::open(binary)?;
                content.extend(file.metadata()?.len().to_le_bytes());
                file.take(HEAD_BYTES).read_to_end(&mut content)
            };
            append().with_context(|| format!("cannot read {}", binary.display()))?;
        }
        Ok(Build { id: files::digest(content), version: tool.version, program: tool.path, prefix })
    }

    /// The install of this machine that is this build, or stands in its place.
    pub fn installed(&self) -> Option<Subject> {
        let mut installs = Install::all().into_iter().map(Subject::Install);
        installs.find(|subject| {
            Build::of(subject).is_ok_and(|it| it.id == self.id || it.prefix == self.prefix)
        })
    }

    /// The flag that picks it.
    pub fn flag(&self) -> String {
        match &self.prefix {
            Some(prefix) => format!("--mlir {}", prefix.display()),
            None => format!("--tool {}", self.program.display()),
        }
    }

    /// What is now where this build was.
    pub fn subject(&self) -> Result<Subject> {
        match &self.prefix {
            Some(prefix) => Ok(Subject::Install(Install::at(prefix)?)),
            None => Subject::find(None, Some(&self.program)),
        }
    }
}

impl std::fmt::Display for Build {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match (&self.prefix, self.program.file_name()) {
            (None, Some(name)) => write!(f, "{} {}", name.display(), self.version),
            _ => write!(f, "MLIR {}", self.version),
        }
    }
}

pub(super) fn read(root: &Path) -> Result<Option<Build>> {
    let path = root.join(FILE);
    let Some(mut manifest) = files::read_json::<serde_json::Value>(&path)? else { return Ok(None) };
    let shown = path.display();
    let format = manifest[FORMAT_KEY].as_u64();
    let format = format.with_context(|| format!("{shown} is not a campaign of mlir-fuzz"))?;
    ensure!(
        format <= FORMAT,
        "{shown} has format {format}, and this release reads up to {FORMAT}. Upgrade mlir-fuzz"
    );
    let build = serde_json::from_value(manifest["mlir"].take());
    build.map(Some).with_context(|| format!("{shown} is damaged"))
}

pub(super) fn write(root: &Path, build: &Build) -> Result<()> {
    let build = serde_json::to_value(build)?;
    files::write_json(&root.join(FILE), &serde_json::json!({ FORMAT_KEY: FORMAT, "mlir": build }))
}
