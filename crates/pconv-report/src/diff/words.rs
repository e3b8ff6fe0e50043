//! How changes are put into words, the same in every output.

use pconv_diff::{Comparison, Sides};
use pconv_model::{Cost, Event, with_separators};

use crate::words::function_name;

/// The most characters of a function's name in a sentence or in Markdown.
pub(crate) const NAME_LENGTH: usize = 100;
/// A machine whose speed differs by less than this is not worth a word.
const NOTABLE_SLOWDOWN: f64 = 0.02;

/// A cost with its sign.
pub(crate) fn signed(event: &Event, delta: Cost) -> String {
    format!("{}{}", if delta > 0 { "+" } else { "" }, event.show_short(delta))
}

/// The relative change: `+7.5%`, `+1,200%` or `from 0`.
pub(crate) fn relative(costs: Sides<Cost>) -> String {
    match costs.relative().map(|fraction| fraction * 100.0) {
        _ if costs.delta() == 0 => "0%".to_owned(),
        None => "from 0".to_owned(),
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
pub(super) fn from_to(event: &Event, costs: Sides<Cost>) -> String {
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

/// What was put down to the machine, if that is notable.
pub(super) fn machine(comparison: &Comparison<'_>) -> Option<String> {
    let change = comparison.machine_slowdown()? - 1.0;
    let way = if change > 0.0 { "slowdown" } else { "speedup" };
    let percent = change.abs() * 100.0;
    (change.abs() >= NOTABLE_SLOWDOWN)
        .then(|| format!("a {way} of {percent:.0}% in the new runs is put down to the machine"))
}
