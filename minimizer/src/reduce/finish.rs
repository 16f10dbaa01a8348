//! From the best case to the result. Nothing leaves here without a confirming run.

use anyhow::Result;

use super::Failing;
use super::gate::Gate;

/// The smallest case that a confirming run bears out, and whether that is the best case.
/// The best case comes in custom syntax if it fails in that too.
pub fn confirm(gate: &mut Gate) -> Result<(Option<Failing>, bool)> {
    let best = gate.best().case.clone();
    let custom = match gate.best().is_text() {
        // Printing is known to crash on text, or to lose its failure.
        true => None,
        false => gate.in_custom_syntax(&best)?,
    };
    for case in custom.into_iter().chain([best]) {
        if let Some(confirmed) = gate.confirm(case)? {
            return Ok((Some(confirmed), true));
        }
    }
    for case in gate.take_checkpoints().into_iter().rev() {
        if let Some(confirmed) = gate.confirm(case)? {
            return Ok((Some(confirmed), false));
        }
    }
    Ok((None, false))
}
