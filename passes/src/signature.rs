//! Names for failures that stay the same from run to run on one install.

use crate::Failure;

impl Failure {
    /// What brought the failure about, without the pass. Equal causes are one bug.
    pub fn cause(&self) -> String {
        let frames = if self.freed_by.is_empty() { &self.stack } else { &self.freed_by };
        frames.first().map_or_else(|| self.message.clone(), |frame| frame.to_string())
    }

    /// `kind pass cause`, on one line.
    pub fn signature(&self) -> String {
        format!("{} {} {}", self.kind, self.pass, self.cause())
    }

    /// Whether `other`, seen on a changed input, is still this failure.
    pub fn is_same(&self, other: &Failure) -> bool {
        self.signature() == other.signature()
    }
}
