//! From a raw failure to a verdict: confirm, reduce, group by cause, investigate, write.
//!
//! Whatever a verdict keeps is on disk before the verdict, and the verdict before the raw input
//! leaves the queue. So a kill at any point loses only time.

mod large_work;
mod root;
mod schedule;
mod twin;

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use anyhow::Result;
use ir::Case;
use minimizer::finding::{Finding, Others};
use minimizer::reduce::{Control, Failing, reduce_with};
use passes::{Effort, Failure, Kind, Runner, Subject};

use crate::folder::{Fate, Folder, Item, Ledger, Taken, Tier, Verdict, finding_name, now};
use crate::wrong_result;
pub use large_work::is_large_work;
use root::root_of;
pub use schedule::{Clock, Schedule};

/// After this many jobs have died of one item, it is kept as it is.
const MAX_DEATHS: u32 = 2;
/// A signature without a finding is tried again each time that its count has grown by this factor.
const RETRY_FACTOR: u64 = 4;
/// Each look at a cause that the stock program does not show costs a run under valgrind.
const MAX_UNCONFIRMED_TRIES: usize = 3;

#[allow(clippy::large_enum_variant, reason = "there is one at a time")]
enum Decision {
    /// It is, or belongs to, the finding of this name.
    Filed(String, Failure),
    /// Another fate, with the last known failure. What the fate keeps has been written.
    Settled(Fate, Failure),
    /// It would take long.
    Later,
}

/// Judges the failures of one campaign.
pub struct Triage {
    folder: Folder,
    subject: Subject,
    ledger: Ledger,
    others: Others,
    /// Started with the first failure.
    runner: Option<Box<dyn Runner>>,
}

impl Triage {
    /// `subject` is the folder's build.
    pub fn new(folder: Folder, subject: Subject) -> Result<Self> {
        let others = Others::of(&subject, wrong_result::runner);
        Ok(Triage { ledger: Ledger::read(&folder)?, others, folder, subject, runner: None })
    }

    /// Queues a failure that has been `seen` so often before, if there is anything to learn from it.
    pub fn offer(&mut self, case: &Case, failure: &Failure, seen: u64) -> Result<()> {
        if self.is_wanted(failure, seen) && !self.folder.is_waiting(failure) {
            self.ledger.refresh(&self.folder)?;
            if self.is_wanted(failure, seen) {
                self.folder.enqueue(case, failure)?;
            }
        }
        Ok(())
    }

    fn is_wanted(&self, failure: &Failure, seen: u64) -> bool {
        let mut tries = 0;
        for verdict in self.ledger.of_signature(&failure.signature()) {
            match verdict.fate {
                Fate::Finding if !self.folder.has_finding(&verdict.name) => {}
                // Only reduction tells two wrong results of one pass apart.
                Fate::Finding if failure.kind == Kind::WrongResult => tries += 1,
                // That was a bug of shared code, and the pass may have one of its own behind it.
                Fate::Finding
                    if failure.has_vague_cause() && verdict.name != finding_name(failure) =>
                {
                    tries += 2
                }
                Fate::Finding | Fate::BreaksInput => return false,
                _ => tries += 1,
            }
        }
        seen.saturating_add(1) >= RETRY_FACTOR.saturating_pow(tries)
    }

    /// Brings an item to its end, with about `budget` for its reduction.
    ///
    /// In a hurry, one that turns out to hang or to need valgrind is put back without a verdict.
    pub fn judge(
        &mut self,
        taken: Taken,
        budget: Duration,
        is_hurried: bool,
    ) -> Result<Option<Verdict>> {
        let item = &taken.item;
        self.ledger.refresh(&self.folder)?;
        let (fate, name, failure) = match self.decide(item, budget, is_hurried)? {
            Decision::Filed(name, failure) => (Fate::Finding, name, failure),
            Decision::Settled(fate, failure) => (fate, finding_name(&failure), failure),
            Decision::Later => {
                taken.put_back();
                return Ok(None);
            }
        };
        let mut signatures = BTreeSet::new();
        if item.build == self.folder.build().id {
            signatures.insert(item.failure.signature());
        }
        if fate != Fate::Fixed {
            signatures.insert(failure.signature());
        }
        let verdict = Verdict { fate, name, pass: failure.pass, signatures, time: now() };
        self.folder.record(&verdict)?;
        self.ledger.refresh(&self.folder)?;
        if fate == Fate::Finding {
            self.folder.list_other_passes(&verdict.name, &self.ledger)?;
        }
        taken.finish()?;
        Ok(Some(verdict))
    }

    /// Confirms, reduces and groups an item.
    fn decide(&mut self, item: &Item, budget: Duration, is_hurried: bool) -> Result<Decision> {
        if item.deaths >= MAX_DEATHS {
            return self.keep_raw(Fate::Unconfirmed, item, &item.failure);
        }
        let is_slow = |failure: &Failure| Tier::of(failure.kind) == Tier::Slow;
        // These spare the wait for the full time cap.
        if is_slow(&item.failure) {
            if is_large_work(&item.case, self.runner()?)? {
                return Ok(Decision::Settled(Fate::LargeWork, item.failure.clone()));
            } else if let Some(name) = self.finding_of_shared_hang(item, budget)? {
                return Ok(Decision::Filed(name, item.failure.clone()));
            }
        }
        let Some(failure) = self.confirm(&item.case)? else {
            let fate = if item.build != self.folder.build().id {
                Fate::Fixed
            } else if is_slow(&item.failure) {
                Fate::FalseAlarm
            } else {
                Fate::Flaky
            };
            return self.keep_raw(fate, item, &item.failure);
        };
        if is_hurried && is_slow(&failure) {
            return Ok(Decision::Later);
        }
        if failure.step.is_none() {
            return self.keep_raw(Fate::BreaksInput, item, &failure);
        }
        // Reduction keeps the cause, but for a wrong result's.
        if failure.kind != Kind::WrongResult
            && let Some(decision) = self.earlier_decision(&failure)
        {
            return Ok(decision);
        }

        let start = Failing { case: item.case.clone(), failure };
        let reduced = match item.deaths {
            0 => reduce_with(&start, self.runner()?, &within(budget))?,
            // The reducer may be what the last job died of.
            _ => start,
        };
        let failure = reduced.failure.clone();
        if let Some(decision) = self.earlier_decision(&failure) {
            return Ok(decision);
        }
        if is_slow(&failure) {
            if is_large_work(&reduced.case, self.runner()?)? {
                return Ok(Decision::Settled(Fate::LargeWork, failure));
            }
        } else if self.confirm(&reduced.case)?.is_none() {
            return self.keep_raw(Fate::Flaky, item, &failure);
        }
        let root = root_of(&reduced, self.runner()?)?;
        let known = match &root {
            Some(root) => self.finding_of_root(root, &failure),
            None => twin::finding_of_twin(&reduced, &self.folder.clone(), self.runner()?)?,
        };
        let known = known.or_else(|| self.finding_of_frame(&failure));
        match known {
            Some(name) => Ok(Decision::Filed(name, failure)),
            None => self.report(item, reduced, root, is_hurried),
        }
    }

    /// One endless fold hangs most passes. Short runs can tell that it is one with a finding.
    fn finding_of_shared_hang(&mut self, item: &Item, budget: Duration) -> Result<Option<String>> {
        let start = Failing { case: item.case.clone(), failure: item.failure.clone() };
        let root = match item.deaths {
            0 => root::root_of_shared_hang(&start, self.runner()?, &within(budget))?,
            _ => None,
        };
        Ok(root.and_then(|root| self.finding_of_root(&root, &item.failure)))
    }

    /// A failure whose cause names only a pass adds nothing else to the finding of its root.
    fn finding_of_root(&self, root: &str, failure: &Failure) -> Option<String> {
        let name = self.folder.name_by_root(root, failure.kind);
        (failure.has_vague_cause() && self.folder.has_finding(&name)).then_some(name)
    }

    /// A wild size may crash one run and exhaust the memory of the next, in the same function. And
    /// a function that crashes while a pass prints or checks an op may do so at other times too.
    fn finding_of_frame(&self, failure: &Failure) -> Option<String> {
        let frame = failure.responsible_frame().filter(|_| failure.has_vague_cause())?;
        let crash = Failure { stack: vec![frame.clone()], ..Failure::new(Kind::Crash, "") };
        self.finding_of_cause(&crash).filter(|_| failure.kind != Kind::Hang)
    }

    /// Investigates a new cause, and writes its folder.
    fn report(
        &mut self,
        item: &Item,
        reduced: Failing,
        root: Option<String>,
        is_hurried: bool,
    ) -> Result<Decision> {
        let (proof, failure) =
            (wrong_result::prove(&reduced, &self.subject)?, reduced.failure.clone());
        let finding = Finding::new(item.case.clone(), reduced);
        let finding =
            finding.investigate_unless_slow(&self.subject, &mut self.others, is_hurried)?;
        let Some(finding) = finding else { return Ok(Decision::Later) };
        let mut finding = finding.with_proof(proof);
        finding.evidence.root = root;
        if finding.evidence.stock.is_unsteady {
            let item = Item { case: finding.reduced.case, ..item.clone() };
            return self.keep_raw(Fate::Flaky, &item, &failure);
        }
        let is_confirmed = match failure.kind {
            Kind::WrongResult => finding.proof.is_some(),
            _ => finding.shown_by_stock || failure.restored_assertion,
        };
        if is_confirmed {
            return Ok(Decision::Filed(self.folder.publish(&finding)?, failure));
        }
        self.folder.keep_unconfirmed(&finding)?;
        Ok(Decision::Settled(Fate::Unconfirmed, failure))
    }

    /// The decision on a cause that needs no more work.
    fn earlier_decision(&self, failure: &Failure) -> Option<Decision> {
        if let Some(name) = self.finding_of_cause(failure) {
            return Some(Decision::Filed(name, failure.clone()));
        }
        let tries = self.ledger.of_cause(&finding_name(failure), Fate::Unconfirmed).count();
        (tries >= MAX_UNCONFIRMED_TRIES)
            .then(|| Decision::Settled(Fate::Unconfirmed, failure.clone()))
    }

    fn finding_of_cause(&self, failure: &Failure) -> Option<String> {
        let (own_name, signature) = (finding_name(failure), failure.signature());
        let by_root = self.ledger.findings_of(&signature).filter(|_| !failure.has_vague_cause());
        // The ledger also has causes that turned into others when they were confirmed.
        let mut names = [&own_name].into_iter().chain(by_root);
        names.find(|name| self.folder.holds(name, &own_name)).cloned()
    }

    fn keep_raw(&self, fate: Fate, item: &Item, failure: &Failure) -> Result<Decision> {
        if self.finding_of_cause(failure).is_none() {
            self.folder.keep_raw(fate, &finding_name(failure), item)?;
        }
        Ok(Decision::Settled(fate, failure.clone()))
    }

    fn confirm(&mut self, case: &Case) -> Result<Option<Failure>> {
        Ok(self.runner()?.run(case, Effort::Confirm.into())?.into_failure())
    }

    fn runner(&mut self) -> Result<&mut Box<dyn Runner>> {
        Ok(match &mut self.runner {
            Some(runner) => runner,
            none => none.insert(wrong_result::runner(&self.subject)?),
        })
    }
}

fn within(budget: Duration) -> Control<'static> {
    Control { deadline: Some(Instant::now() + budget), ..Control::default() }
}
