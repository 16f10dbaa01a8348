//! A description of a pass, from which pipelines are made.

use serde::{Deserialize, Serialize};

/// The values that a pass option takes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum OptionType {
    /// `true` or `false`.
    Flag,
    /// A whole number.
    Integer {
        /// Whether it may be negative.
        signed: bool,
    },
    /// A real number.
    Number,
    /// One of these words.
    Choice(Vec<String>),
    /// Any text.
    Text,
    /// A pass pipeline.
    Pipeline,
}

/// An option of a pass.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct OptionInfo {
    /// Its name.
    pub name: String,
    /// What it, or each element of it, takes.
    pub ty: OptionType,
    /// Whether it takes a list separated by commas.
    pub list: bool,
    /// Its default as the tool prints it.
    pub default: Option<String>,
    /// Its help text.
    pub help: String,
}

/// A pass, or a named pipeline.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PassInfo {
    /// Its flag, without dashes.
    pub name: String,
    /// Its help text.
    pub help: String,
    /// The ops under which it can run, below the outermost module. Empty: on the module.
    pub anchors: Vec<String>,
    /// Whether it may also be nested under any other isolated op.
    pub runs_anywhere: bool,
    /// Its options.
    pub options: Vec<OptionInfo>,
    /// Whether it stands for a pipeline of other passes.
    pub is_pipeline: bool,
    /// Whether it exists only for upstream's tests. Some of those crash on purpose.
    pub is_test: bool,
    /// Whether it prints, writes or reads files, loads code or starts programs.
    pub has_outside_effects: bool,
}
