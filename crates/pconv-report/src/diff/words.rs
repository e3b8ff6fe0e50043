//! How changes are put into words, the same in every output.

use pconv_diff::{Comparison, Error, Sides, Status};
use pconv_model::{Cost, Event, with_separators};

use crate::words::{function_name, idle_aside};

/// The most characters of a function's name in a sentence or in Markdown.
pub(crate) const NAME_LENGTH: usize = 100;
/// From this factor on, growth is given as a factor and not as a percentage.
const LARGE_FACTOR: f64 = 10.0;
/// The most packages that get a line.
const PACKAGE_LINES: usize = 5;
/// A package has moved if its change is this part of the largest.
const LEAST_PACKAGE_PART: f64 = 0.2;

/// A cost with its sign.
pub(crate) fn signed(event: &Event, delta: Cost) -> String {
    format!("{}{}", if delta > 0 { "+" } else { "" }, event.show_short(delta))
}

/// The relative change: `+7.5%`, `+350%`, `×12` or `from 0`.
pub(crate) fn relative(costs: Sides<Cost>) -> String {
    match costs.relative().map(|fraction| fraction * 100.0) {
        _ if costs.delta() == 0 => "0%".to_owned(),
        None => "from 0".to_owned(),
        Some(percent) if costs.base > 0 && percent >= 100.0 * (LARGE_FACTOR - 1.0) => {
            format!("×{}", with_separators((percent / 100.0 + 1.0).round() as i64))
        }
        Some(percent) if percent.abs() >= 99.95 => {
            let sign = if percent > 0.0 { "+" } else { "" };
            format!("{sign}{}%", with_separators(percent.round() as i64))
        }
        Some(percent) if percent.abs() >= 0.05 => format!("{percent:+.1}%"),
        Some(percent) => format!("{}<0.1%", if percent > 0.0 { "+" } else { "-" }),
    }
}

/// `+15 (+75.0%)`.
pub(crate) fn delta(event: &Event, costs: Sides<Cost>) -> String {
    match costs.delta() {
        0 => "0".to_owned(),
        delta => format!("{} ({})", signed(event, delta), relative(costs)),
    }
}

/// `20 → 35`.
pub(crate) fn from_to(event: &Event, costs: Sides<Cost>) -> String {
    format!("{} → {}", event.show_short(costs.base), event.show_short(costs.new))
}

/// `Total time: 1.20 s → 1.50 s, +300 ms (+25.0%)`, as a name and a value.
pub fn total(comparison: &Comparison<'_>) -> (String, String) {
    let event = comparison.event();
    let total = comparison.total();
    let Sides { base, new } = total.map(|side| side.show_short(event));
    let costs = total.map(|side| side.cost);
    let change = if costs.delta() == 0 { "no change".to_owned() } else { delta(event, costs) };
    (format!("Total {}", event.name), format!("{base} → {new}, {change}"))
}

/// The name of one of a comparison's functions.
pub(super) fn function(comparison: &Comparison<'_>, function: usize) -> String {
    function_name(&comparison.label(function), comparison.changes()[function].identity)
}

/// The lowest and the highest total of each side's runs: `3.15 s to 15.2 s`.
pub(super) fn spread(comparison: &Comparison<'_>) -> Sides<String> {
    let show = |cost| comparison.event().show_short(cost);
    comparison.spread().map(|[low, high]| format!("{} to {}", show(low), show(high)))
}

/// The end of a piece of advice against noise. Call counts have none, if the profiles have them.
pub(super) fn or_count_calls(comparison: &Comparison<'_>) -> &'static str {
    if comparison.has_calls() { ", or --event calls" } else { "" }
}

/// What was put down to the machine.
pub(super) fn machine(comparison: &Comparison<'_>) -> Option<String> {
    let percent = 100.0 * (comparison.machine_slowdown()? - 1.0);
    Some(format!("a slowdown of {percent:.0}% in the new runs is put down to the machine"))
}

/// The idle time that was set aside, if any was.
pub(super) fn idle(comparison: &Comparison<'_>) -> Option<String> {
    let idle = comparison.idle();
    (idle != Sides::default()).then(|| idle_aside(&from_to(comparison.event(), idle)))
}

/// A line for each package that moved, if the comparison has several packages.
pub(super) fn packages(comparison: &Comparison<'_>) -> Result<Vec<(String, String)>, Error> {
    let all = comparison.package_costs()?;
    let size = |costs: Sides<Cost>| (costs.delta() as f64).abs();
    let [(_, largest), _, ..] = all[..] else { return Ok(Vec::new()) };
    let event = comparison.event();
    let mut lines = Vec::new();
    for &(package, costs) in all.iter().take(PACKAGE_LINES) {
        if size(costs) >= LEAST_PACKAGE_PART * size(largest)
            && comparison.is_beyond_tolerance(costs.delta())
        {
            let change = format!("{}, {}", from_to(event, costs), delta(event, costs));
            lines.push((format!("In {}", package.name), change));
        }
    }
    Ok(lines)
}

/// What became of a function. A profile shows only what ran, so none is called new or gone.
pub(super) fn status(status: Status) -> &'static str {
    match status {
        Status::Added => "only in new",
        Status::Removed => "only in base",
        Status::Changed | Status::Same => status.name(),
    }
}
