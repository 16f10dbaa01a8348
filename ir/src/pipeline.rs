//! Pass pipelines, as a flat list of passes that each know where they nest.
//!
//! MLIR merges neighbours with the same nesting, so `f(a),f(b)` means the same as `f(a,b)`.

use std::fmt;
use std::str::FromStr;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// The deepest nesting in a pipeline; real ones have two or three levels.
const MAX_DEPTH: usize = 64;

/// `name=value`, or a bare `name`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PassOption {
    /// The option's name.
    pub name: String,
    /// Its value as written, with any braces or quotes.
    pub value: Option<String>,
}

/// One pass of a pipeline.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Step {
    /// The ops it is nested under, below the outermost module: `["func.func"]`.
    pub anchors: Vec<String>,
    /// The pass's flag, without dashes.
    pub pass: String,
    /// Its options in order.
    pub options: Vec<PassOption>,
}

/// Passes to run on a `builtin.module`. Parses from and prints as `builtin.module(...)`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Pipeline {
    /// The passes in order.
    pub steps: Vec<Step>,
}

/// Text that is not a pipeline.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("bad pass pipeline: {0}")]
pub struct PipelineError(String);

impl Step {
    /// A pass on the module, without options.
    pub fn new(pass: impl Into<String>) -> Self {
        Step { pass: pass.into(), ..Step::default() }
    }

    /// Adds `name=value`.
    pub fn with_option(mut self, name: impl Into<String>, value: impl ToString) -> Self {
        self.options.push(PassOption { name: name.into(), value: Some(value.to_string()) });
        self
    }
}

impl PassOption {
    /// Parses options separated by spaces, as in `{a=1 b={c d}}` without the outer braces.
    pub fn parse_list(mut source: &str) -> Result<Vec<PassOption>, PipelineError> {
        let mut options = Vec::new();
        while let rest = source.trim_start()
            && !rest.is_empty()
        {
            let option;
            (option, source) = rest.split_at(find_unnested(rest, char::is_whitespace)?);
            let (name, value) =
                option.split_once('=').map_or((option, None), |(n, v)| (n, Some(v)));
            // A line break would end the RUN line of a case.
            let value = value.map(|value| value.replace(['\n', '\r'], " "));
            options.push(PassOption { name: name.replace(['\n', '\r'], " "), value });
        }
        Ok(options)
    }
}

/// The first place outside braces and quotes that `stop` accepts, or else the end.
fn find_unnested(source: &str, stop: impl Fn(char) -> bool) -> Result<usize, PipelineError> {
    let (mut depth, mut quote) = (0usize, None);
    for (at, c) in source.char_indices() {
        match (quote, c) {
            (Some(open), _) => quote = (open != c).then_some(open),
            _ if depth == 0 && stop(c) => return Ok(at),
            (_, '"' | '\'') => quote = Some(c),
            (_, '{') => depth += 1,
            (_, '}') => depth = depth.checked_sub(1).ok_or_else(|| error("a `}` has no `{`"))?,
            _ => {}
        }
    }
    match (depth, quote) {
        (0, None) => Ok(source.len()),
        _ => Err(error("a brace or quote in the options is never closed")),
    }
}

fn error(message: impl Into<String>) -> PipelineError {
    PipelineError(message.into())
}

fn checked_name(name: &str) -> Result<String, PipelineError> {
    let allowed = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.');
    match name.trim() {
        name if !name.is_empty() && name.chars().all(allowed) => Ok(name.into()),
        name => Err(error(format!("`{}` is not the name of a pass or op", name.escape_debug()))),
    }
}

impl FromStr for Pipeline {
    type Err = PipelineError;

    /// The outer `builtin.module(...)` may be left out.
    fn from_str(source: &str) -> Result<Self, PipelineError> {
        let (mut steps, mut anchors) = (Vec::new(), Vec::<String>::new());
        let mut rest = source;
        loop {
            let (item, after) = rest.split_at(find_unnested(rest, |c| "(),".contains(c))?);
            if after.starts_with('(') {
                anchors.push(checked_name(item)?);
                if anchors.len() > MAX_DEPTH {
                    return Err(error(format!("nested more than {MAX_DEPTH} levels deep")));
                }
            } else if !item.trim().is_empty() {
                let (name, options) = item.trim().split_once('{').unwrap_or((item, "}"));
                let options =
                    options.strip_suffix('}').ok_or_else(|| error("text follows the options"))?;
                let outer = anchors.first().is_some_and(|a| a == "builtin.module" || a == "any");
                steps.push(Step {
                    anchors: anchors[usize::from(outer)..].to_vec(),
                    pass: checked_name(name)?,
                    options: PassOption::parse_list(options)?,
                });
            }
            if after.starts_with(')') && anchors.pop().is_none() {
                return Err(error("a `)` has no `(`"));
            }
            match after.get(1..) {
                Some(next) => rest = next,
                None if anchors.is_empty() => return Ok(Pipeline { steps }),
                None => return Err(error("a `(` is never closed")),
            }
        }
    }
}

impl From<Step> for Pipeline {
    fn from(step: Step) -> Self {
        Pipeline { steps: vec![step] }
    }
}

impl fmt::Display for PassOption {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        self.value.iter().try_for_each(|value| write!(f, "={value}"))
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.anchors.iter().try_for_each(|anchor| write!(f, "{anchor}("))?;
        f.write_str(&self.pass)?;
        if !self.options.is_empty() {
            write!(f, "{{{}}}", self.options.iter().format(" "))?;
        }
        self.anchors.iter().try_for_each(|_| f.write_str(")"))
    }
}

impl fmt::Display for Pipeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "builtin.module({})", self.steps.iter().format(","))
    }
}
