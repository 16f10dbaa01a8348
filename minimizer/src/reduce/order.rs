//! Candidates, and the "simpler than" order on them.
//!
//! The order compares counts, then length, then text. So it has no endless descending chain, and
//! a reduction that only ever accepts simpler cases ends.

use ir::{Bump, Case, Module};

use super::edit::leftovers;

/// The counts of a program. Fields compare in order: an op costs more than any number of operands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Counts {
    ops: usize,
    blocks: usize,
    operands: usize,
    values: usize,
}

/// How a program is held. Any structure is simpler than text, since it allows far better steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Form {
    Structure(Counts),
    Text,
}

/// A case and its place in the order.
#[derive(Clone, Debug)]
pub struct Candidate {
    pub case: Case,
    form: Form,
}

impl Candidate {
    /// A case whose program is taken as it stands.
    pub fn text(case: Case) -> Self {
        Candidate { case, form: Form::Text }
    }

    /// The passes of `case` on `module`. `None` if the module breaks a use-def rule.
    pub fn structure(case: &Case, mut module: Module) -> Option<Self> {
        if !ir::check::check(&module, module.root).is_empty() {
            return None;
        }
        leftovers::drop_unused(&mut module);
        let mut counts = Counts::default();
        for op in module.live_ops() {
            counts.ops += 1;
            counts.operands += module[op].operands.len();
            counts.values += module[op].results.len();
            for block in module.blocks_of(op) {
                counts.blocks += 1;
                counts.values += module[block].arguments.len();
            }
        }
        let mut program = String::new();
        module.print_into(&mut program);
        Some(Candidate { case: case.with_program(program), form: Form::Structure(counts) })
    }

    /// The passes of `case` on a program in the generic form, after `edit`.
    pub fn parse(case: &Case, program: &str, edit: impl FnOnce(&mut Module)) -> Option<Self> {
        /// Longer aliases stay: written out at each use, they would multiply the text.
        const MAX_INLINED_ALIAS: usize = 400;
        let arena = Bump::new();
        let mut module = ir::parse(&arena, program).ok()?;
        module.inline_aliases(MAX_INLINED_ALIAS);
        edit(&mut module);
        Candidate::structure(case, module)
    }

    /// The same program after an edit of the passes or flags.
    pub fn with_flags(&self, edit: impl FnOnce(&mut Case)) -> Self {
        let mut candidate = self.clone();
        edit(&mut candidate.case);
        candidate
    }

    pub fn is_text(&self) -> bool {
        self.form == Form::Text
    }

    /// The number of ops, for which lines stand in text.
    pub fn ops(&self) -> usize {
        match self.form {
            Form::Structure(counts) => counts.ops,
            Form::Text => self.case.program.lines().count(),
        }
    }

    pub fn is_simpler_than(&self, other: &Candidate) -> bool {
        self.rank() < other.rank()
    }

    /// Passes come first: one pass on a larger program says more than two on a smaller.
    fn rank(&self) -> (usize, Form, usize, &str) {
        let Case { pipeline, program, .. } = &self.case;
        (pipeline.steps.len(), self.form, self.case.quoted_flags().len() + program.len(), program)
    }
}
