//! Ops that pass the verifier, but that their own printer and parser cannot handle.
//!
//! Such an op breaks a rule that the verifier forgot, and every pass that relies on the rule fails.

use anyhow::Result;
use ir::{Bump, Module};
use passes::{Outcome, Syntax};

use super::stack::op_of_method;
use super::trial::{Trial, line_of, op_in_line, read};

/// The name of such an op.
pub fn malformed_op<'a>(trial: &mut Trial<'a>) -> Result<Option<&'a str>> {
    let case = &trial.failing.case;
    // The reducer leaves a program in the generic form only if its failure needs that.
    if ir::parse(&Bump::new(), &case.program).is_err() {
        return Ok(None);
    }
    let custom = match read(case, Syntax::Custom, trial.runner)? {
        Outcome::Passed { output: Some(custom), .. } => custom,
        Outcome::Failed(crash) => {
            return Ok(crash
                .stack
                .iter()
                .find_map(|frame| op_of_method(frame, "print", &trial.module)));
        }
        _ => return Ok(None),
    };
    Ok(match read(&case.with_program(&custom), Syntax::Generic, trial.runner)? {
        Outcome::InvalidProgram(errors) => {
            let lines = custom.lines().take(line_of(&errors).map_or(0, |line| line + 1));
            lines.filter_map(|line| op_in_line(line, &trial.module)).last()
        }
        Outcome::Passed { output: Some(reread), .. } => {
            ir::parse(&Bump::new(), &reread).ok().and_then(|it| first_changed(&trial.module, &it))
        }
        _ => None,
    })
}

/// The first op that has lost something. Custom syntax may also add attributes that have defaults.
fn first_changed<'a>(before: &Module<'a>, after: &Module) -> Option<&'a str> {
    before.live_ops().into_iter().zip(after.live_ops()).find_map(|(id, new)| {
        let (old, new) = (&before[id], &after[new]);
        if old.name != new.name {
            return before.parent_op(id).map(|parent| before[parent].name);
        }
        let mut attributes = old.properties.iter().chain(&old.attributes);
        let has_lost = attributes.any(|attribute| new.attr(attribute.name).is_none());
        (has_lost || old.operands.len() != new.operands.len()).then_some(old.name)
    })
}
