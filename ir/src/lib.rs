//! MLIR programs without MLIR: an arena IR, the generic form, and the use-def checker.
//!
//! Types and attributes stay as text, so every dialect is handled alike. [`types`] gives
//! structure to the builtin types for those who need it.

mod case;
pub mod check;
pub mod dominance;
mod edit;
mod module;
mod parser;
mod pass_info;
mod pipeline;
mod printer;
pub mod text;
pub mod traits;
pub mod types;

pub use bumpalo::Bump;
pub use case::{Case, CaseError};
pub use edit::{Mapping, Use, Uses};
pub use module::{
    Alias, Attr, Block, BlockId, Def, List, Module, Op, OpId, Region, RegionId, Value, ValueId,
};
pub use parser::{ParseError, check_limits, parse};
pub use pass_info::{OptionInfo, OptionType, PassInfo};
pub use pipeline::{PassOption, Pipeline, PipelineError, Step};

/// The largest input file, in bytes.
pub const MAX_FILE_SIZE: usize = 256 << 20;
/// The deepest nesting of regions or brackets. MLIR's own parser recurses on both.
pub const MAX_NESTING: usize = 1000;
