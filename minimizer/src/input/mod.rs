//! Reading inputs as people have them.
//!
//! An [`Input`] is the programs and commands found in one file. The file is only ever read, none
//! of it reaches a shell, and each message about it names a line of the file as the user has it.

mod document;
mod flags;
pub mod lit;
mod paste;
mod reproducer;
mod search;
mod shell;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use ir::MAX_FILE_SIZE;
use passes::tool::Tool;

pub use paste::{as_lines, plain_program};
pub use search::{Found, Search};

const BYTECODE_MAGIC: &[u8] = b"ML\xefR";
/// Later versions run an embedded pipeline only when asked to.
const LAST_MLIR_TO_RUN_REPRODUCERS: u32 = 16;

/// The programs and commands of one file.
#[derive(Clone, Debug)]
pub struct Input {
    name: String,
    programs: Vec<Program>,
    /// The commands that belong to no one program.
    commands: Vec<Command>,
}

/// MLIR text, which may have several chunks.
#[derive(Clone, Debug)]
struct Program {
    text: String,
    lines: LineNumbers,
    /// Its RUN lines and embedded pipelines.
    commands: Vec<Command>,
}

/// Where in the file the lines of a program are.
#[derive(Clone, Debug)]
enum LineNumbers {
    /// The program is the file.
    Same,
    /// The number of each.
    Listed(Vec<usize>),
    /// The file is bytecode.
    None,
}

/// An invocation that a file names.
#[derive(Clone, Debug)]
struct Command {
    line: usize,
    stages: shell::Stages,
}

impl Input {
    /// Reads a file, a finding's folder or, for `-`, standard input. `tool` reads bytecode.
    pub fn read(path: &Path, tool: &Tool) -> Result<Self> {
        if path == Path::new("-") {
            return Input::from_reader("<stdin>", io::stdin().lock(), tool);
        }
        let reproducer = path.join(crate::finding::REPRODUCER_FILE);
        let path = if reproducer.is_file() { &reproducer } else { path };
        let name = path.display().to_string();
        let file = File::open(path).with_context(|| format!("cannot read {name}"))?;
        check_size(&name, file.metadata()?.len())?;
        Input::from_reader(&name, file, tool)
    }

    /// Reads text or bytecode. `name` stands for it in messages.
    pub fn from_reader(name: &str, reader: impl Read, tool: &Tool) -> Result<Self> {
        let mut bytes = Vec::new();
        let read = reader.take(MAX_FILE_SIZE as u64 + 1).read_to_end(&mut bytes);
        check_size(name, read.with_context(|| format!("cannot read {name}"))? as u64)?;
        if !bytes.starts_with(BYTECODE_MAGIC) {
            return Input::from_text(name, &encoding_rs::UTF_8.decode(&bytes).0);
        }
        ensure!(
            tool.major().is_none_or(|major| major > LAST_MLIR_TO_RUN_REPRODUCERS)
                || !String::from_utf8_lossy(&bytes).contains(reproducer::RESOURCE_KEY),
            "{name} is bytecode with a pipeline in it, which MLIR {} would run unchecked; use a \
             later version",
            tool.version
        );
        let text = tool.disassemble(&bytes).with_context(|| format!("cannot read {name}"))?;
        let programs = vec![Program::new(&text, LineNumbers::None)];
        Ok(Input { name: name.into(), programs, commands: Vec::new() })
    }

    /// Finds the programs and commands of MLIR text or of a bug report.
    pub fn from_text(name: &str, text: &str) -> Result<Self> {
        let text = paste::as_lines(text.into());
        let (name, text) = match paste::mail_body(&text) {
            Some(body) => (format!("{name} (mail body)"), paste::as_lines(body.into())),
            None => (name.to_owned(), text),
        };
        ensure!(!text.trim().is_empty(), "{name} is empty");
        let text = paste::plain_program(&text);
        if !document::is_document(&text, name.ends_with(".mlir")) {
            let program = Program::new(&text, LineNumbers::Same);
            let comments = (1..).zip(text.lines()).filter(|line| line.1.trim().starts_with("//"));
            let commands =
                if program.commands.is_empty() { document::commands(comments) } else { Vec::new() };
            return Ok(Input { name, programs: vec![program], commands });
        }
        let lines = document::visible_lines(&text);
        let program = |lines: &[document::Line]| {
            let text: String = lines.iter().flat_map(|line| [&line.text, "\n"]).collect();
            Program::new(&text, LineNumbers::Listed(lines.iter().map(|it| it.number).collect()))
        };
        let programs: Vec<_> = document::programs(&lines).into_iter().map(program).collect();
        ensure!(!programs.is_empty(), "found no MLIR program in {name}");
        let commands = document::commands(lines.iter().map(|line| (line.number, &*line.text)));
        Ok(Input { name, programs, commands })
    }

    /// What messages call it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// `name:line`, or the name alone where there is no line to give.
    fn place(&self, line: Option<usize>) -> String {
        match line.filter(|&line| line > 0) {
            Some(line) => format!("{}:{line}", self.name),
            None => self.name.clone(),
        }
    }
}

fn check_size(name: &str, size: u64) -> Result<()> {
    ensure!(
        size <= MAX_FILE_SIZE as u64,
        "{name} is over the limit of {} MiB",
        MAX_FILE_SIZE >> 20
    );
    Ok(())
}

impl Program {
    /// Takes the commands out of the text, and leaves blank lines in their place.
    fn new(source: &str, lines: LineNumbers) -> Self {
        let run_line = |(line, command): (usize, String)| {
            Some(Command { line, stages: shell::opt_stages(&command)? })
        };
        let mut commands: Vec<_> =
            lit::run_commands(source).into_iter().filter_map(run_line).collect();
        let kept = |line| if lit::is_directive(line) { "\n" } else { line };
        let mut text = source.split_inclusive('\n').map(kept).collect();
        commands.extend(reproducer::take_commands(&mut text));
        commands.iter_mut().for_each(|it| it.line = lines.in_file(it.line).unwrap_or(0));
        Program { text, lines, commands }
    }
}

impl LineNumbers {
    /// The file's number for a line of the program.
    fn in_file(&self, line: usize) -> Option<usize> {
        match self {
            LineNumbers::Same => Some(line),
            LineNumbers::Listed(all) => all.get(line.saturating_sub(1)).or(all.last()).copied(),
            LineNumbers::None => None,
        }
    }
}
