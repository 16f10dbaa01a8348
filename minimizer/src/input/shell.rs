//! Finding `*-opt` invocations in a line meant for a shell. The line is only read, never run.

use crate::pattern::patterns;

patterns! {
    /// `mlir-opt`, `./bin/iree-opt`, `mlir-opt-19`, `mlir-opt.exe`, `$MLIR_OPT`; not LLVM's `opt`.
    OPT_PROGRAM = r"(?-u)^(?:(?u:[^-].*)[/\\:]|[%$])?\w[\w-]*-opt(?:-[\d.]+)?(?:\.exe)?$|^\$\{?\w+_OPT\}?$";
    PASS_OPTION = r"^[a-z][a-z0-9_-]*=";
}

/// The flags of each `*-opt` program of one chain: `a-opt -x | b-opt -y` is `[[-x], [-y]]`.
pub type Stages = Vec<Vec<String>>;

/// Whether a word names an `*-opt` program.
pub fn is_opt_program(word: &str) -> bool {
    OPT_PROGRAM.is_match(word)
}

/// The first chain of `*-opt` programs in a line. `None` if it has none, or an open quote.
pub fn opt_stages(line: &str) -> Option<Stages> {
    let mut stages = Stages::new();
    for (command, is_piped) in simple_commands(line) {
        let words = shlex::split(command).unwrap_or_default();
        match words.iter().position(|word| is_opt_program(word)) {
            Some(program) => stages.push(flags_among(&words[program + 1..])),
            None if stages.is_empty() => continue,
            None => break,
        }
        if !is_piped {
            break;
        }
    }
    (!stages.is_empty()).then_some(stages)
}

/// The words that are flags, each with the words that belong to it.
///
/// A stack dump prints arguments without their quotes, so the options of a pass may stand apart.
pub fn flags_among(words: &[String]) -> Vec<String> {
    let mut flags = Vec::new();
    let mut words = words.iter().peekable();
    while let Some(word) = words.next() {
        let name = word.trim_start_matches('-');
        if name.is_empty() || name.len() == word.len() {
            continue;
        }
        let mut flag = match (name, name.strip_prefix("p=")) {
            ("pass-pipeline" | "p", _) => {
                format!("--pass-pipeline={}", words.next().map_or("", String::as_str))
            }
            (_, Some(pipeline)) => format!("--pass-pipeline={pipeline}"),
            _ => word.clone(),
        };
        let (has_value, mut depth) = (flag.contains('='), depth_change(&flag));
        while let Some(part) =
            words.next_if(|next| has_value && (depth > 0 || PASS_OPTION.is_match(next)))
        {
            depth += depth_change(part);
            flag.extend([" ", part]);
        }
        flags.push(flag);
    }
    flags
}

/// How many more brackets `text` opens than it closes.
pub fn depth_change(text: &str) -> isize {
    let change = |byte| isize::from(b"([{".contains(&byte)) - isize::from(b")]}".contains(&byte));
    text.bytes().map(change).sum()
}

/// Follows quoting from one character to the next.
#[derive(Default)]
pub struct Quoting {
    open: Option<char>,
    escaped: bool,
}

impl Quoting {
    /// Takes the next character, and says whether the shell would give it its special meaning.
    pub fn is_bare(&mut self, c: char) -> bool {
        match (self.open, c) {
            _ if self.escaped => self.escaped = false,
            (None | Some('"'), '\\') => self.escaped = true,
            (None, '"' | '\'') => self.open = Some(c),
            (None, _) => return true,
            (Some(open), _) => self.open = (open != c).then_some(open),
        }
        false
    }

    /// Whether a quote is still open.
    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }
}

/// The parts of a line between `|`, `;` and `&&`, each with whether it is piped into the next.
fn simple_commands(line: &str) -> Vec<(&str, bool)> {
    let (mut commands, mut start, mut quoting) = (Vec::new(), 0, Quoting::default());
    for (at, c) in line.char_indices() {
        let separates = matches!(c, '|' | ';') || line[at..].starts_with("&&");
        if quoting.is_bare(c) && separates {
            commands.push((&line[start..at], c == '|'));
            start = at + 1;
        }
    }
    commands.push((&line[start..], false));
    commands
}
