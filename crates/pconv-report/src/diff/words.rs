//! How changes and verdicts are put into words, the same in every output.

use pconv_diff::{Basis, Comparison, Finding, Sides, Verdict};
use pconv_model::{Cost, Event, with_separators};
use pconv_style::shorten;

use crate::words::{count, function_name};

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
pub(super) fn total(comparison: &Comparison<'_>) -> (String, String) {
    let (event, total) = (comparison.event(), comparison.total());
    let Sides { base, new } =
        total.map(|side| format!("{}{}", side.mark(), event.show_short(side.cost)));
    let costs = total.map(|side| side.cost);
    let change = if costs.delta() == 0 { "no change".to_owned() } else { delta(event, costs) };
    (format!("Total {}", event.name), format!("{base} → {new}, {change}"))
}

/// The name of one of a comparison's functions.
pub(super) fn function(comparison: &Comparison<'_>, function: usize) -> String {
    function_name(&comparison.label(function), comparison.changes()[function].identity)
}

/// What was put down to the machine, if that is notable or decided the gate.
pub(super) fn machine(comparison: &Comparison<'_>, is_decisive: bool) -> Option<String> {
    let change = comparison.machine_slowdown()? - 1.0;
    let way = if change > 0.0 { "slowdown" } else { "speedup" };
    (is_decisive || change.abs() >= NOTABLE_SLOWDOWN).then(|| {
        format!(
            "a {way} of {:.0}% in the new runs is put down to the machine",
            change.abs() * 100.0
        )
    })
}

/// A confidence, rounded down.
pub(super) fn confidence(confidence: f64) -> String {
    match (confidence * 1000.0).floor() / 10.0 {
        99.9.. => "99.9%".to_owned(),
        percent => format!("{percent:.1}%"),
    }
}

/// What grew, by how much, and how surely.
pub(super) fn finding(comparison: &Comparison<'_>, finding: &Finding) -> String {
    let (event, costs) = (comparison.event(), finding.costs);
    let what = match finding.function {
        Some(index) => shorten(&function(comparison, index), NAME_LENGTH).into_owned(),
        None => "the total".to_owned(),
    };
    let is_added = |index: usize| comparison.changes()[index].figures.base.is_none();
    let share = comparison.share(costs.delta()) * 100.0;
    let mut text = match finding.function {
        Some(index) if is_added(index) => {
            format!("{what} is new and costs {}", event.show(costs.new))
        }
        _ => {
            let growth = event.show(costs.delta());
            format!("{what} grew by {growth} ({}, {})", relative(costs), from_to(event, costs))
        }
    };
    if finding.function.is_some() && comparison.total().base.cost != 0 {
        text += &format!(", {share:.1}% of the base total");
    }
    text + &finding
        .confidence
        .map(|c| format!("; confidence {}", confidence(c)))
        .unwrap_or_default()
}

/// How a gate went, in a few words.
pub(super) fn outcome(verdict: &Verdict) -> String {
    let limit = verdict.gate.fail_over;
    match (verdict.regressions.len(), verdict.basis) {
        (0, Basis::Repeated { .. }) => {
            format!("no regression over {limit}% at {}% confidence", verdict.gate.confidence)
        }
        (0, _) => format!("no regression over {limit}%"),
        (number, _) => format!("{} over {limit}%", count(number, "regression")),
    }
}
