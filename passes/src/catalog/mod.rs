//! The passes of a tool, where each nests, and its options.
//!
//! All of it comes from the tool itself, so a new or downstream pass needs no change here. No
//! pass is run to find it out.

mod flags;
mod help;
mod nesting;
mod probe;
mod sorts;

use anyhow::{Result, anyhow, ensure};
use ir::PassInfo;

use crate::install::cache;
use crate::tool::{Launcher, Tool};

/// Names the cached answer. Raise it when a change here would alter a catalog.
const CACHE_KEY: &str = "catalog-2";
/// The least likeness, from 0 to 1, at which a name is offered in place of an unknown one.
const CLOSE_ENOUGH: f64 = 0.5;

/// What a tool can run.
#[derive(Clone, Debug, Default)]
pub struct Catalog {
    /// Passes and named pipelines, in order of name.
    pub passes: Vec<PassInfo>,
}

impl Catalog {
    /// Asks the tool. The answer is cached.
    pub fn of(tool: &Tool) -> Result<Self> {
        Ok(Catalog { passes: cache::remembered(&tool.path, CACHE_KEY, || ask(tool))? })
    }

    /// The pass of this name, if there is one.
    pub fn find(&self, name: &str) -> Option<&PassInfo> {
        let at = self.passes.binary_search_by(|pass| pass.name.as_str().cmp(name));
        at.ok().map(|at| &self.passes[at])
    }

    /// The pass of this name. The error offers a close match.
    pub fn get(&self, name: &str) -> Result<&PassInfo> {
        self.find(name).ok_or_else(|| match self.closest(name) {
            Some(close) => anyhow!("there is no pass `{name}`; did you mean `{close}`?"),
            None => anyhow!("there is no pass `{name}`"),
        })
    }

    /// Compares letter pairs, which copes with a typo and with a rename that adds or moves words.
    fn closest(&self, name: &str) -> Option<&str> {
        let scored = self.passes.iter().map(|pass| (strsim::sorensen_dice(name, &pass.name), pass));
        let (likeness, pass) = scored.max_by(|a, b| a.0.total_cmp(&b.0))?;
        (likeness >= CLOSE_ENOUGH).then_some(&pass.name)
    }
}

fn ask(tool: &Tool) -> Result<Vec<PassInfo>> {
    let mut passes = help::passes(Launcher::new(tool)?.help());
    ensure!(
        !passes.is_empty(),
        "`{} --help` lists no passes; is it built on MLIR's opt driver?",
        tool.path.display()
    );
    passes.sort_by(|a, b| a.name.cmp(&b.name));
    passes.dedup_by(|a, b| a.name == b.name);
    let expansions = nesting::complete(tool, &mut passes)?;
    for (pass, expansion) in passes.iter_mut().zip(expansions) {
        pass.is_test = sorts::is_test(pass);
        pass.has_outside_effects = sorts::has_outside_effects(pass, &expansion);
    }
    Ok(passes)
}
