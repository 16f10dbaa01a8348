//! Progress on stderr: a live view on a terminal, and plain lines anywhere else.

use std::collections::{HashSet, VecDeque};

use anyhow::Result;
use campaign::folder::{Folder, Run, now};
use campaign::page::{count, duration, percent};
use indicatif::{ProgressBar, ProgressStyle};
use minimizer::finding::Finding;

use crate::failing_input::note;
use crate::overview::printable;

/// The rate is that of this many updates, so that it spans some turns of triage.
const RATE_WINDOW: usize = 20;
/// Plain lines come this many seconds apart at first, and then ever more seldom, up to the next.
const LEAST_LINE_GAP: f64 = 10.0;
const MOST_LINE_GAP: f64 = 600.0;
/// Enough for any real run, and a bound on the memory for a job that never stops warning.
const MAX_WARNINGS: usize = 1000;

pub struct View {
    /// Hidden unless stderr is a terminal.
    live: ProgressBar,
    deadline: Option<f64>,
    announced: HashSet<String>,
    warnings: HashSet<String>,
    /// Seconds and tests at the latest updates.
    recent: VecDeque<(f64, u64)>,
    next_line: f64,
}

impl View {
    pub fn new(folder: &Folder, deadline: Option<f64>) -> Result<Self> {
        let live = ProgressBar::new_spinner().with_style(ProgressStyle::with_template("{msg}")?);
        live.set_message("Starting");
        Ok(View {
            live,
            deadline,
            announced: folder.finding_names()?.into_iter().collect(),
            warnings: HashSet::new(),
            recent: VecDeque::from([(0.0, 0)]),
            next_line: LEAST_LINE_GAP,
        })
    }

    /// Each job meets the same damaged file, and says the same.
    pub fn warn_once(&mut self, text: &str) {
        if self.warnings.len() < MAX_WARNINGS && self.warnings.insert(text.into()) {
            text.lines().for_each(|line| self.print(line));
        }
    }

    fn print(&self, line: &str) {
        self.live.suspend(|| note(&printable(line)));
    }

    pub fn update(&mut self, folder: &Folder, run: &Run) -> Result<()> {
        let names = folder.finding_names()?;
        for name in &names {
            if self.announced.insert(name.clone())
                && let Ok(finding) = Finding::read(&folder.finding_path(name))
            {
                self.print(&format!("found: {}", finding.title()));
            }
        }
        let counts = &run.totals.counts;
        self.recent.push_back((run.seconds, counts.tests));
        self.recent.drain(..self.recent.len().saturating_sub(RATE_WINDOW));
        let (since, tests_then) = self.recent[0];
        let rate = counts.tests.saturating_sub(tests_then) as f64 / (run.seconds - since);
        let left = self.deadline.map(|end| format!(", {} left", duration(end - now())));
        let valid = percent(counts.valid as f64, counts.tests as f64);
        let rows = [
            ("time", duration(run.seconds) + &left.unwrap_or_default()),
            ("tests", format!("{}, {}/s, {valid} valid", count(counts.tests), count(rate as u64))),
            ("coverage", format!("{} blocks", count(counts.blocks))),
            (
                "findings",
                format!("{}, {} waiting for triage", names.len(), folder.waiting()?.len()),
            ),
        ];
        if !self.live.is_hidden() {
            let rows = rows.map(|(label, value)| format!("  {label:<9} {value}"));
            self.live.set_message(format!(" \n{}", rows.join("\n")));
        } else if run.seconds >= self.next_line {
            self.next_line =
                run.seconds + (run.seconds / 10.0).clamp(LEAST_LINE_GAP, MOST_LINE_GAP);
            note(&rows.map(|(label, value)| format!("{label} {value}")).join(" | "));
        }
        Ok(())
    }

    pub fn clear(&self) {
        self.live.finish_and_clear();
    }
}
