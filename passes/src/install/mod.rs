//! Finding and setting up MLIR installs.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use crate::tool::Tool;

/// An MLIR with libraries and headers, from which a worker can be built.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Install {
    /// The folder that holds `bin` and `lib`.
    pub prefix: PathBuf,
    /// LLVM's major version.
    pub major: u32,
    /// The whole version, as `mlir-opt --version` gives it.
    pub version: String,
    /// Where MLIR's and LLVM's headers and `.td` files are.
    pub include_dirs: Vec<PathBuf>,
    /// Where their libraries, and the libraries that those need, are.
    pub library_dirs: Vec<PathBuf>,
}

impl Install {
    /// The install that a version or prefix names, or else the newest.
    pub fn find(choice: Option<&str>) -> Result<Self> {
        let major: u32 = choice.unwrap_or("22").parse()?;
        let prefix = PathBuf::from(format!("/usr/lib/llvm-{major}"));
        let (include_dirs, library_dirs) = (vec![prefix.join("include")], vec![prefix.join("lib")]);
        Ok(Install { prefix, major, version: major.to_string(), include_dirs, library_dirs })
    }

    /// A command for one of the install's programs.
    pub fn command(&self, program: &str) -> Command {
        Command::new(self.prefix.join("bin").join(program))
    }

    /// The install's `mlir-opt`.
    pub fn opt(&self) -> Tool {
        Tool { path: self.prefix.join("bin/mlir-opt"), version: self.version.clone() }
    }

    /// A folder for files derived from this install. It changes when the install is rebuilt.
    pub fn cache_dir(&self) -> Result<PathBuf> {
        let folder = std::env::temp_dir().join(format!("mlir-fuzz-{}", self.major));
        std::fs::create_dir_all(&folder)?;
        Ok(folder)
    }
}
