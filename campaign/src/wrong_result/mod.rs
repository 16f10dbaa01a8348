//! The wrong-result oracle.

use anyhow::Result;
use passes::{Runner, Subject};

/// A runner with every oracle: the subject's own, and the comparison of results.
pub fn runner(subject: &Subject) -> Result<Box<dyn Runner>> {
    subject.runner()
}
