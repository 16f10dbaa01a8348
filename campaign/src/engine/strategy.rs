//! The ways to make a case: where its program comes from, and how its passes are picked.

/// Where a program comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// The hand-written builders.
    Generated,
    /// The same, free of undefined behaviour, for the wrong-result oracle.
    WellDefined,
    /// The vocabulary, with ops that one pass is known or likely to act on.
    Composed,
    /// A case that took one pass somewhere new.
    Pooled,
    /// libFuzzer's pick from its corpus.
    Corpus,
    /// What a pass made of an earlier program.
    Lowered,
    /// Our primers and the user's tests.
    Seed,
    /// One of those whose RUN line names a given pass.
    Hinted,
}

/// How passes are picked, where the aim leaves a choice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passes {
    /// Those that the program came with.
    Own,
    /// One or two that are likely to act on it.
    Fitting,
    /// Many, fitting or not. Most leave it alone, which costs far less than parsing it.
    Survey,
}

#[derive(Clone, Copy, Debug)]
pub struct Strategy {
    pub source: Source,
    pub passes: Passes,
    /// Scales its share of the time.
    pub bias: f64,
}

const fn row(source: Source, passes: Passes, bias: f64) -> Strategy {
    Strategy { source, passes, bias }
}

pub const STRATEGIES: [Strategy; 14] = [
    row(Source::Generated, Passes::Fitting, 1.0),
    row(Source::Generated, Passes::Survey, 1.0),
    // Wrong results hide in code that has long been covered, so rewards undervalue this one.
    row(Source::WellDefined, Passes::Fitting, 2.0),
    row(Source::Composed, Passes::Own, 2.0),
    row(Source::Composed, Passes::Survey, 1.0),
    row(Source::Pooled, Passes::Own, 4.0),
    row(Source::Pooled, Passes::Fitting, 1.0),
    row(Source::Pooled, Passes::Survey, 1.0),
    row(Source::Corpus, Passes::Own, 0.5),
    row(Source::Lowered, Passes::Fitting, 0.5),
    row(Source::Lowered, Passes::Survey, 0.5),
    row(Source::Hinted, Passes::Own, 4.0),
    row(Source::Seed, Passes::Fitting, 1.0),
    row(Source::Seed, Passes::Survey, 1.0),
];

impl Source {
    /// Whether it draws on what earlier tests did.
    pub fn needs_feedback(self) -> bool {
        matches!(self, Source::Pooled | Source::Corpus | Source::Lowered)
    }
}
