//! From a raw failure to a verdict: confirm, reduce, group by cause, investigate, write.
//!
//! Whatever a verdict keeps is on disk before the verdict, and the verdict before the raw input
//! leaves the queue. So a kill at any point loses only time.

mod large_work;
mod same_hang;
mod schedule;

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use anyhow::Result;
use ir::Case;
use minimizer::finding::{Finding, Others};
use minimizer::reduce::{Control, Failing, reduce};
use passes::{Effort, Failure, Kind, Runner, Subject};

use crate::folder::{Fate, Folder, Item, Ledger, Taken, Tier, Verdict, finding_name, now};
use crate::wrong_result;
pub use large_work::is_large_work;
pub use same_hang::is_same_hang;
pub use schedule::{Clock, Schedule};

/// After this many jobs have died of one item, it is kept as it is.
const MAX_DEATHS: u32 = 2;
/// A signature without a finding is tried again each time that its count has grown by this factor.
const RETRY_FACTOR: u64 = 4;
/// Each look at a cause that the stock program does not show costs a run under valgrind.
const MAX_UNCONFIRMED_TRIES: usize = 3;

#[allow(clippy::large_enum_variant, reason = "there is one at a time")]
enum Decision {
    /// The fate, with the last known failure. What the fate keeps has been written.
    Settled(Fate, Failure),
    /// A cause that has no finding yet.
    New(Failing),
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
                Fate::Finding if failure.kind != Kind::WrongResult => return false,
                Fate::BreaksInput => return false,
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
        let twin = self.finding_of_same_hang(item)?;
        let decision = match twin {
            Some(_) => Decision::Settled(Fate::Finding, item.failure.clone()),
            None => self.decide(item, budget, is_hurried)?,
        };
        let (fate, failure) = match decision {
            Decision::Settled(fate, failure) => (fate, failure),
            Decision::Later => {
                taken.put_back();
                return Ok(None);
            }
            Decision::New(reduced) => {
                let failure = reduced.failure.clone();
                let Some(fate) = self.report(item, reduced, is_hurried)? else {
                    taken.put_back();
                    return Ok(None);
                };
                (fate, failure)
            }
        };
        let mut signatures = BTreeSet::new();
        if item.build == self.folder.build().id {
            signatures.insert(item.failure.signature());
        }
        if fate != Fate::Fixed {
            signatures.insert(failure.signature());
        }
        let name = twin.unwrap_or_else(|| finding_name(&failure));
        let verdict = Verdict { fate, name, pass: failure.pass, signatures, time: now() };
        self.folder.record(&verdict)?;
        self.ledger.refresh(&self.folder)?;
        if fate == Fate::Finding {
            self.folder.list_other_passes(&verdict.name, &self.ledger)?;
        }
        taken.finish()?;
        Ok(Some(verdict))
    }

    /// The name of a finding that already stands for this item, if that is a hang.
    fn finding_of_same_hang(&mut self, item: &Item) -> Result<Option<String>> {
        if Tier::of(item.failure.kind) != Tier::Slow || item.deaths > 0 {
            return Ok(None);
        }
        let new = Failing { case: item.case.clone(), failure: item.failure.clone() };
        // Such a finding's name starts with its kind, which spares reading all the others.
        let kinds = [Kind::Hang, Kind::OutOfMemory].map(|kind| format!("{kind}-in-"));
        let names = self.folder.finding_names()?.into_iter();
        for name in names.filter(|name| kinds.iter().any(|kind| name.starts_with(kind))) {
            // `status` reports a damaged finding.
            if let Ok(old) = Finding::read(&self.folder.finding_path(&name))
                && is_same_hang(&new, &old.reduced, self.runner()?)?
            {
                return Ok(Some(name));
            }
        }
        Ok(None)
    }

    /// Confirms, reduces and groups an item.
    fn decide(&mut self, item: &Item, budget: Duration, is_hurried: bool) -> Result<Decision> {
        if item.deaths >= MAX_DEATHS {
            return self.keep_raw(Fate::Unconfirmed, item, &item.failure);
        }
        let is_slow = |failure: &Failure| Tier::of(failure.kind) == Tier::Slow;
        // Asked first as well, as it spares the wait for the full time cap.
        if is_slow(&item.failure) && is_large_work(&item.case, self.runner()?)? {
            return Ok(Decision::Settled(Fate::LargeWork, item.failure.clone()));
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
            && let Some(fate) = self.settled_fate(&failure)
        {
            return Ok(Decision::Settled(fate, failure));
        }

        let start = Failing { case: item.case.clone(), failure };
        let control = Control { deadline: Some(Instant::now() + budget), ..Control::default() };
        let reduced = match item.deaths {
            0 => reduce(&start, std::slice::from_mut(self.runner()?), &control)?,
            // The reducer may be what the last job died of.
            _ => start,
        };
        let failure = reduced.failure.clone();
        if let Some(fate) = self.settled_fate(&failure) {
            return Ok(Decision::Settled(fate, failure));
        }
        if is_slow(&failure) {
            if is_large_work(&reduced.case, self.runner()?)? {
                return Ok(Decision::Settled(Fate::LargeWork, failure));
            }
        } else if self.confirm(&reduced.case)?.is_none() {
            return self.keep_raw(Fate::Flaky, item, &failure);
        }
        Ok(Decision::New(reduced))
    }

    /// Investigates a new cause, and writes its folder.
    fn report(&mut self, item: &Item, reduced: Failing, is_hurried: bool) -> Result<Option<Fate>> {
        let proof = wrong_result::prove(&reduced, &self.subject)?;
        let finding = Finding::new(item.case.clone(), reduced);
        let finding =
            finding.investigate_unless_slow(&self.subject, &mut self.others, is_hurried)?;
        let Some(finding) = finding else { return Ok(None) };
        let finding = finding.with_proof(proof);
        if finding.evidence.stock.is_unsteady {
            let Failing { case, failure } = finding.reduced;
            self.keep_raw(Fate::Flaky, &Item { case, ..item.clone() }, &failure)?;
            return Ok(Some(Fate::Flaky));
        }
        let is_confirmed = match finding.reduced.failure.kind {
            Kind::WrongResult => finding.proof.is_some(),
            _ => finding.shown_by_stock || finding.reduced.failure.restored_assertion,
        };
        match is_confirmed {
            true => self.folder.publish(&finding).map(|()| Some(Fate::Finding)),
            false => self.folder.keep_unconfirmed(&finding).map(|()| Some(Fate::Unconfirmed)),
        }
    }

    /// The fate of a cause that needs no more work.
    fn settled_fate(&self, failure: &Failure) -> Option<Fate> {
        let name = finding_name(failure);
        if self.folder.has_finding(&name) {
            return Some(Fate::Finding);
        }
        let tries = self.ledger.of_cause(&name, Fate::Unconfirmed).count();
        (tries >= MAX_UNCONFIRMED_TRIES).then_some(Fate::Unconfirmed)
    }

    fn keep_raw(&self, fate: Fate, item: &Item, failure: &Failure) -> Result<Decision> {
        let name = finding_name(failure);
        if !self.folder.has_finding(&name) {
            self.folder.keep_raw(fate, &name, item)?;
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
