//! What a step offers for one case: numbered sites, and a candidate for any run of them.

use std::ops::Range;

use ir::{Bump, Module};

use super::order::Candidate;

/// One kind of simplification.
pub type Step = Box<dyn for<'a> Fn(Source<'a>) -> Plan<'a>>;

/// The case that a step starts from.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub best: &'a Candidate,
    /// Its program; empty while that is held as text.
    pub module: &'a Module<'a>,
}

/// The module for a [`Source`].
pub fn module_of<'a>(arena: &'a Bump, best: &'a Candidate) -> Module<'a> {
    let parsed = (!best.is_text()).then(|| ir::parse(arena, &best.case.program).ok());
    parsed.flatten().unwrap_or_else(|| Module::new(arena))
}

/// The sites at which a step applies, in program order.
pub struct Plan<'a> {
    pub sites: usize,
    /// Whether several sites can be edited at once. If not, they are alternatives.
    pub chunked: bool,
    build: Box<dyn Fn(Range<usize>) -> Option<Candidate> + 'a>,
}

impl<'a> Plan<'a> {
    /// Sites that can be edited at once.
    pub fn chunks<T: 'a>(sites: Vec<T>, build: impl Fn(&[T]) -> Option<Candidate> + 'a) -> Self {
        Plan { sites: sites.len(), chunked: true, build: Box::new(move |run| build(&sites[run])) }
    }

    /// The candidate in which a run of sites is edited, unless that breaks a use-def rule.
    pub fn candidate(&self, run: Range<usize>) -> Option<Candidate> {
        (self.build)(run)
    }

    /// The same sites, one at a time.
    pub fn singly(self) -> Self {
        Plan { chunked: false, ..self }
    }
}

impl<'a> Source<'a> {
    /// A plan that edits a copy of the module at many sites at once.
    pub fn chunks<T: 'a>(
        self,
        sites: Vec<T>,
        edit: impl Fn(&mut Module<'a>, &[T]) + 'a,
    ) -> Plan<'a> {
        Plan::chunks(sites, move |chunk| {
            let mut module = self.module.clone();
            edit(&mut module, chunk);
            Candidate::structure(&self.best.case, module)
        })
    }

    /// A plan that edits a copy of the module at one site.
    pub fn each<T: 'a>(self, sites: Vec<T>, edit: impl Fn(&mut Module<'a>, &T) + 'a) -> Plan<'a> {
        self.chunks(sites, move |module, chunk| edit(module, &chunk[0])).singly()
    }
}
