//! A campaign as text for a terminal.

use campaign::folder::{Folder, Summary};
use campaign::page::{figures, more, passes_of};
use itertools::Itertools;

use crate::failing_input::note;

/// One line that cannot steer a terminal, whatever MLIR or a file put into it.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// Rows with their columns lined up.
pub fn table<const N: usize>(rows: impl IntoIterator<Item = [String; N]>) -> String {
    let rows = rows.into_iter().map(|row| row.map(|cell| printable(&cell))).collect_vec();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let widths: [usize; N] = std::array::from_fn(|column| width(column).unwrap_or(0));
    let line = |row: &[String; N]| {
        let cells = row
            .iter()
            .zip(widths)
            .map(|(cell, width)| cell.clone() + &" ".repeat(width - cell.chars().count()));
        cells.format("  ").to_string().trim_end().to_string()
    };
    rows.iter().map(line).join("\n")
}

/// Names the files that could not be read.
pub fn warn_of_damage(damage: &[String]) {
    damage.iter().for_each(|message| note(&format!("warning: {}", printable(message))));
}

/// The table of bugs, and the campaign's figures.
pub fn overview(folder: &Folder, summary: &Summary) -> String {
    let bugs = summary.findings.iter().map(|listed| {
        let kind = listed.finding.reduced.failure.kind.to_string();
        let variants = more(listed.variants.len(), "variant", "variants");
        [kind, passes_of(&listed.finding), format!("{}{variants}", listed.name)]
    });
    let bugs = match summary.findings.is_empty() {
        true => "No findings.".into(),
        false => table([["KIND", "PASS", "FINDING"].map(String::from)].into_iter().chain(bugs)),
    };
    let mut rows = vec![("Testing", summary.build.to_string())];
    rows.extend(figures(summary));
    rows.extend(summary.remarks().into_iter().map(|remark| ("", remark)));
    if !summary.findings.is_empty() {
        let report = folder.finding_path("FINDING").join(minimizer::finding::REPORT_FILE);
        rows.push(("Reports", report.display().to_string()));
    }
    rows.push(("Page", folder.root().join(campaign::page::FILE).display().to_string()));
    format!("{bugs}\n\n{}", table(rows.into_iter().map(|(label, value)| [label.into(), value])))
}
