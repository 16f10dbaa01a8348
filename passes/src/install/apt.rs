//! Packages from the machine's own apt sources, without root and without changing the system.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use itertools::Itertools;

/// Turns off the system's hooks, which need root and act on the system's files.
const PRIVATE_CONFIG: &str = "#clear APT::Update::Pre-Invoke;\n#clear APT::Update::Post-Invoke;\n\
                              #clear APT::Update::Post-Invoke-Success;\n";

/// apt, with the system's package lists or with lists of our own.
pub(super) struct Apt {
    private: Option<PathBuf>,
}

impl Apt {
    /// Uses the lists that the system has, which may be missing or stale.
    pub fn with_system_lists() -> Self {
        Apt { private: None }
    }

    /// Downloads current lists into `folder`.
    pub fn with_fresh_lists(folder: &Path) -> Result<Self> {
        fs::create_dir_all(folder.join("lists/partial"))?;
        fs::create_dir_all(folder.join("cache/archives/partial"))?;
        fs::write(folder.join("apt.conf"), PRIVATE_CONFIG)?;
        let apt = Apt { private: Some(folder.into()) };
        output_of(apt.command("apt-get").arg("update"))?;
        Ok(apt)
    }

    /// The major versions of MLIR that the sources offer, the newest first.
    pub fn mlir_versions(&self) -> Result<Vec<u32>> {
        let names = output_of(self.command("apt-cache").args(["pkgnames", "mlir-"]))?;
        let major = |name: &str| name.strip_prefix("mlir-")?.strip_suffix("-tools")?.parse().ok();
        Ok(names.lines().filter_map(major).sorted_by(|a: &u32, b| b.cmp(a)).collect())
    }

    /// The packages that `packages` depend on directly.
    pub fn dependencies(&self, packages: &[String]) -> Result<Vec<String>> {
        let text = output_of(self.command("apt-cache").args(["depends", "-i"]).args(packages))?;
        let names = text.lines().filter_map(|line| line.trim().strip_prefix("Depends: "));
        // A name in angle brackets is virtual, and has no file.
        Ok(names.filter(|name| !name.starts_with('<')).map(String::from).collect())
    }

    /// What `packages` depend on, directly or not, that the system lacks.
    ///
    /// apt's own resolver would give up on any unrelated package that is broken or held.
    pub fn missing_for(&self, packages: &[String]) -> Result<Vec<String>> {
        let format = "--showformat=${db:Status-Status} ${Architecture} ${Package}\\n";
        let states = output_of(Command::new("dpkg-query").args(["--show", format]))?;
        let installed = states.lines().filter_map(|line| {
            line.strip_prefix("installed amd64 ").or_else(|| line.strip_prefix("installed all "))
        });
        let mut known: HashSet<String> = installed.map(String::from).collect();
        known.extend(packages.iter().cloned());
        let (mut missing, mut latest) = (Vec::new(), packages.to_vec());
        while !latest.is_empty() {
            latest = self.dependencies(&latest)?;
            latest.retain(|name| known.insert(name.clone()));
            missing.extend_from_slice(&latest);
        }
        Ok(missing)
    }

    /// Downloads one package into a new `folder`, and returns the file. apt checks its hash.
    pub fn download(&self, package: &str, folder: &Path) -> Result<PathBuf> {
        fs::create_dir_all(folder)?;
        let mut command = self.command("apt-get");
        if io::stderr().is_terminal() {
            // apt's own progress bar.
            command.stdout(io::stderr());
        }
        output_of(command.args(["download", package]).current_dir(folder))?;
        let file = fs::read_dir(folder)?.next().context("apt-get downloaded nothing")?;
        Ok(file?.path())
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env("LC_ALL", "C");
        if let Some(folder) = &self.private {
            command.arg("-c").arg(folder.join("apt.conf"));
            for (setting, name) in [("Dir::State::Lists=", "lists"), ("Dir::Cache=", "cache")] {
                let parts =
                    [OsStr::new(setting), folder.join(name).as_os_str()].join(OsStr::new(""));
                command.arg("-o").arg(parts);
            }
        }
        command
    }
}

/// Unpacks a package's files below `root`. None of its scripts run.
pub(super) fn unpack(package: &Path, root: &Path) -> Result<()> {
    output_of(Command::new("dpkg-deb").arg("--extract").arg(package).arg(root)).map(drop)
}

fn output_of(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.stdin(Stdio::null()).output();
    let output = output.with_context(|| format!("cannot start {program}"))?;
    let errors = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{program} failed: {}", errors.trim());
    Ok(String::from_utf8_lossy(&output.stdout).into())
}
