//! A count that rises over time, as an SVG picture.

use itertools::Itertools;

use super::words::{count, duration};

/// The size of the picture, and the edges of the area inside its axes.
const WIDTH: f64 = 520.0;
const HEIGHT: f64 = 190.0;
const LEFT: f64 = 64.0;
const RIGHT: f64 = WIDTH - 28.0;
const TOP: f64 = 10.0;
const BOTTOM: f64 = HEIGHT - 24.0;
/// About how many steps an axis has.
const TICKS: f64 = 4.0;
/// Round lengths of time, in seconds. Past the last, whole days.
const TIME_STEPS: [f64; 15] =
    [1., 2., 5., 15., 30., 60., 120., 300., 900., 1800., 3600., 7200., 14400., 43200., 86400.];

/// `rises` are in order of time, and `end` is when the plot ends.
pub(super) fn plot(title: &str, rises: &[(f64, u64)], end: f64) -> String {
    let end = end.max(1.0);
    let highest = rises.last().map_or(0, |rise| rise.1).max(1);
    let step = round_step(highest);
    let top = highest.div_ceil(step).saturating_mul(step);
    let x = |seconds: f64| (LEFT + (RIGHT - LEFT) * (seconds / end).min(1.0)).round();
    let y = |value: u64| (BOTTOM - (BOTTOM - TOP) * value as f64 / top as f64).round();

    let levels = (0..=top / step).map(|index| index * step).map(|value| {
        let (y, label, label_x) = (y(value), count(value), LEFT - 8.0);
        format!(
            r#"<path class="grid" d="M{LEFT} {y}H{RIGHT}"/><text class="y" x="{label_x}" y="{y}">{label}</text>"#
        )
    });
    let time_step = TIME_STEPS.into_iter().find(|step| step * (TICKS + 1.0) >= end);
    let time_step = time_step.unwrap_or((end / TICKS / 86400.0).ceil() * 86400.0);
    let times = (0..=(end / time_step) as u64).map(|index| {
        let seconds = index as f64 * time_step;
        let label = duration(seconds).replace(" 00s", "").replace(" 00m", "");
        format!(r#"<text class="x" x="{}" y="{}">{label}</text>"#, x(seconds), HEIGHT - 6.0)
    });
    let steps = rises.iter().map(|&(seconds, value)| format!("H{}V{}", x(seconds), y(value)));
    let line = format!("M{LEFT} {BOTTOM}{}H{RIGHT}", steps.dedup().join(""));
    format!(
        r#"<figure><figcaption>{title}</figcaption><svg viewBox="0 0 {WIDTH} {HEIGHT}" role="img" aria-label="{title}">{}<path class="area" d="{line}V{BOTTOM}Z"/><path class="line" d="{line}"/></svg></figure>"#,
        levels.chain(times).join("")
    )
}

/// 1, 2 or 5 times a power of ten.
fn round_step(highest: u64) -> u64 {
    let least = (highest as f64 / TICKS).ceil() as u64;
    let power = 10u64.pow(least.ilog10());
    [1, 2, 5].into_iter().map(|it| it * power).find(|&step| step >= least).unwrap_or(10 * power)
}
