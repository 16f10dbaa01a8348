//! A campaign's figures in words, for the page and the terminal alike.

use itertools::Itertools;
use minimizer::finding::Finding;

use crate::folder::Summary;

/// `1,234,567`.
pub fn count(number: u64) -> String {
    let digits = number.to_string();
    digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).join(",")
}

/// `45s`, `3m 20s` or `8h 00m`.
pub fn duration(seconds: f64) -> String {
    match seconds.round() as u64 {
        seconds @ ..60 => format!("{seconds}s"),
        seconds @ ..3600 => format!("{}m {:02}s", seconds / 60, seconds % 60),
        seconds => format!("{}h {:02}m", seconds / 3600, seconds / 60 % 60),
    }
}

/// `97%`. Any part of nothing is 0%.
pub fn percent(part: f64, whole: f64) -> String {
    format!("{:.0}%", if whole > 0.0 { 100.0 * part / whole } else { 0.0 })
}

/// A finding's pass, and how many more share its cause.
pub fn passes_of(finding: &Finding) -> String {
    match (&finding.reduced.failure.pass, finding.other_passes.len()) {
        (pass, 0) => pass.clone(),
        (pass, more) => format!("{pass} +{more}"),
    }
}

/// The main figures, each with its label. What follows the first `, ` is detail.
pub fn figures(summary: &Summary) -> [(&'static str, String); 4] {
    let (totals, counts) = (&summary.totals, &summary.totals.counts);
    let triage = percent(totals.triage_seconds, totals.job_seconds);
    let running = match summary.running_jobs() {
        0 => String::new(),
        1 => ", 1 job running".into(),
        jobs => format!(", {jobs} jobs running"),
    };
    let (tests, rate) = (count(counts.tests), count(summary.rate() as u64));
    let valid = percent(counts.valid as f64, counts.tests as f64);
    let (blocks, corpus) = (count(counts.blocks), count(summary.corpus as u64));
    let known = match totals.known {
        0 => String::new(),
        known => format!(", and {} known failures passed by", count(known)),
    };
    [
        ("Time", format!("{}, {triage} in triage{running}", duration(summary.seconds()))),
        ("Tests", format!("{tests}, {rate} a second, {valid} valid")),
        ("Coverage", format!("{blocks} blocks, {corpus} cases in the corpus")),
        ("Findings", format!("{}{known}", summary.findings.len())),
    ]
}

/// " and 2 things", or nothing for none.
pub fn more(count: usize, one: &str, many: &str) -> String {
    match count {
        0 => String::new(),
        1 => format!(" and 1 {one}"),
        count => format!(" and {count} {many}"),
    }
}
