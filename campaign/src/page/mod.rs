//! `index.html`: a campaign on one page, which loads nothing and has no script.
//!
//! All text that comes from MLIR or from a file is escaped here, where it enters the page.

mod plot;
mod words;

use std::cmp::Reverse;

use anyhow::Result;
use html_escape::encode_quoted_attribute as escape;
use itertools::Itertools;
use minimizer::finding::{REPORT_FILE, explain};

use crate::folder::{Folder, Listed, Summary, Tier};
use plot::plot;
pub use words::{count, duration, figures, more, passes_of, percent};

/// The page's name in a campaign's folder.
pub const FILE: &str = "index.html";
const STYLE: &str = include_str!("style.css");

/// Writes the page.
pub fn write(folder: &Folder, summary: &Summary) -> Result<()> {
    let build = summary.build.to_string();
    let build = escape(&build);
    let tiles = figures(summary).map(|(label, value)| {
        let (figure, detail) = value.split_once(", ").unwrap_or((&value, ""));
        format!("<div><dt>{label}</dt><dd><b>{figure}</b><small>{detail}</small></dd></div>")
    });
    let tiles = tiles.concat();
    let coverage = plot("Blocks reached", &summary.coverage_history(), summary.seconds());
    let found = plot("Findings", &summary.finding_history(), summary.seconds());
    let findings = match summary.findings.is_empty() {
        true => "<p>None.</p>".into(),
        false => summary.findings.iter().map(|it| finding(folder, summary, it)).join("\n"),
    };
    let remarks = summary.remarks().into_iter().chain(summary.damage.iter().cloned());
    let remarks = remarks.map(|remark| format!("<li>{}</li>", escape(&remark))).join("");
    let passes = passes(summary);
    let page = format!(
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>mlir-fuzz on {build}</title>
<style>{STYLE}</style>
<h1>mlir-fuzz on {build}</h1>
<dl class="tiles">{tiles}</dl>
<div class="plots">{coverage}{found}</div>
<h2>Findings</h2>
{findings}
<ul class="remarks">{remarks}</ul>
<h2>Passes</h2>
<table>
<tr><th>Pass<th>Ran<th>Changed the IR<th>Failed<th>Findings
{passes}
</table>
</html>
"#
    );
    minimizer::write_atomically(folder.root().join(FILE), page)
}

fn finding(folder: &Folder, summary: &Summary, listed: &Listed) -> String {
    let kind = listed.finding.reduced.failure.kind;
    let class = if Tier::of(kind) <= Tier::WrongResult { "kind serious" } else { "kind" };
    let path = folder.finding_path(&listed.name).join(REPORT_FILE);
    // A link in a campaign from elsewhere could put any of the user's files on the page.
    let is_file = path.symlink_metadata().is_ok_and(|metadata| metadata.is_file());
    let report = is_file.then(|| std::fs::read_to_string(path).ok()).flatten();
    let report = report.unwrap_or_else(|| format!("{REPORT_FILE} cannot be read."));
    let after = listed.found.map(|time| duration(summary.seconds_until(time)));
    let after = after.map(|time| format!(", found after {time}")).unwrap_or_default();
    let (title, name) = (listed.finding.title(), escape(&listed.name));
    let others = more(listed.finding.other_passes.len(), "more pass", "more passes")
        + &more(listed.variants.len(), "variant", "variants");
    let variants = listed.variants.iter().map(|(name, variant)| {
        format!(r#"<li><a href="findings/{}/">{}</a>"#, escape(name), escape(&variant.title()))
    });
    let variants = match variants.collect::<String>() {
        none if none.is_empty() => none,
        items => format!("<p>Variants, which seem to have the same root:</p><ul>{items}</ul>"),
    };
    format!(
        r#"<details id="{name}"><summary><span class="{class}">{kind}</span> {}<small>{others}</small></summary>
<p><a href="findings/{name}/">findings/{name}</a>{after}</p><pre>{}</pre><pre>{}</pre>{variants}
<details><summary>The report, as Markdown for an issue</summary><pre class="report">{}</pre></details>
</details>"#,
        escape(&title),
        escape(&explain(&listed.finding.reduced.failure)),
        escape(&listed.finding.reproducer().to_string()),
        escape(&report)
    )
}

/// The rows of the table of passes, those with findings first.
fn passes(summary: &Summary) -> String {
    let at_fault = summary.findings.iter().flat_map(|Listed { finding, .. }| {
        finding.other_passes.iter().chain([&finding.reduced.failure.pass])
    });
    let findings = at_fault.counts();
    let findings_of = |pass: &String| findings.get(pass).copied().unwrap_or(0);
    let passes = summary.totals.counts.passes.iter();
    let rows = passes.sorted_by_key(|(pass, _)| Reverse(findings_of(pass))).map(|(pass, it)| {
        let [runs, changes, failures] = [it.runs, it.changes, it.failures].map(count);
        format!(
            "<tr><td>{}<td>{runs}<td>{changes}<td>{failures}<td>{}",
            escape(pass),
            findings_of(pass)
        )
    });
    rows.format("\n").to_string()
}
