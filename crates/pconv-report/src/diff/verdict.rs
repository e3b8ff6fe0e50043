//! A gate's verdict, in words.

use pconv_diff::{Basis, Comparison, Doubt, Finding, Outcome, Sides, Verdict, Watched};
use pconv_model::{Cost, loads_modules};
use pconv_style::shorten;

use super::words::{self, NAME_LENGTH};
use crate::words::count;

/// `failed: total time grew by 116%, over the limit of 10%`.
pub(super) fn headline(comparison: &Comparison<'_>, verdict: &Verdict) -> String {
    let limit = verdict.gate.fail_over;
    let event = &comparison.event().name;
    let total = comparison.total().map(|total| total.cost);
    let growth = |costs: Sides<Cost>| match words::relative(costs).strip_prefix('×') {
        Some(factor) => format!("grew {factor}-fold (limit {limit}%)"),
        None => {
            format!("grew by {} (limit {limit}%)", words::relative(costs).trim_start_matches('+'))
        }
    };
    let what_grew = |findings: &[Finding]| match findings.last() {
        Some(run) if run.watched == Watched::Run => {
            format!("the whole run, with its idle time, {}", growth(run.costs))
        }
        Some(last) if last.watched == Watched::Profile && total.base == 0 => {
            "the base had no cost".to_owned()
        }
        // The total says most, even where only the functions' growth is sure.
        _ if total.relative() > Some(limit / 100.0) => format!("total {event} {}", growth(total)),
        _ => format!("{} grew by over {limit}%", count(findings.len(), "function")),
    };
    let finding = match (verdict.outcome(), verdict.doubt()) {
        (Outcome::Passed, _) => format!("no regression over {limit}%"),
        (Outcome::Failed, _) => what_grew(&verdict.regressions),
        (_, Some(Doubt::Machine)) => {
            format!("{}, but a slower machine may explain it", what_grew(&verdict.doubtful))
        }
        _ => format!("{}, but noise may explain it", what_grew(&verdict.doubtful)),
    };
    format!("{}: {finding}", verdict.outcome().name())
}

/// For an inconclusive verdict, a sentence on each side's spread, and one on what would settle it.
pub(super) fn doubt(comparison: &Comparison<'_>, verdict: &Verdict) -> Option<[String; 2]> {
    let advice = match verdict.doubt()? {
        Doubt::Noise { more_runs: Some(more) } => {
            format!("About {} a side would settle it.", count(roughly(more), "more run"))
        }
        Doubt::Noise { more_runs: None } => {
            let counts = words::or_count_calls(comparison);
            format!("Hundreds more runs would not settle it; use a quieter machine{counts}.")
        }
        Doubt::Machine => {
            let runs = comparison.run_counts();
            format!(
                "Nearly every function slowed alike. About {} a side, taken in turns on one \
                 machine, would settle it; if these were, use --same-machine.",
                count(runs.base.max(runs.new), "more run")
            )
        }
    };
    let Sides { base, new } = words::spread(comparison);
    Some([format!("The base's runs range from {base}, and the new ones from {new}."), advice])
}

/// An estimate from a few runs is not good to the last digit.
fn roughly(runs: usize) -> usize {
    match runs {
        ..=10 => runs,
        11..=50 => runs.next_multiple_of(5),
        _ => runs.next_multiple_of(10),
    }
}

/// The rule that the gate applied.
pub(super) fn rule(verdict: &Verdict) -> String {
    let gate = verdict.gate;
    let noise = match verdict.basis {
        Basis::Exact => "Counts are compared exactly.".to_owned(),
        Basis::SingleRun => "With one run a side, the noise is unknown.".to_owned(),
        Basis::Repeated => format!("To fail, it must be {}% sure.", gate.confidence),
    };
    format!(
        "The gate fails if the total grows by over {}%, or a function does and adds at least {}% \
         of the base total. Cost that only moved does not count. {noise}",
        gate.fail_over, gate.min_change
    )
}

/// What grew, and by how much.
pub(super) fn finding(comparison: &Comparison<'_>, finding: &Finding) -> String {
    let event = comparison.event();
    let costs = finding.costs;
    let growth = format!(
        "grew by {} ({}, {})",
        event.show(costs.delta()),
        words::relative(costs),
        words::from_to(event, costs)
    );
    let mut text = match finding.watched.function() {
        None if finding.watched == Watched::Run => format!("the total with idle time {growth}"),
        None => format!("the total {growth}"),
        Some(function) => {
            let name = shorten(&words::function(comparison, function), NAME_LENGTH).into_owned();
            match finding.watched {
                _ if comparison.changes()[function].figures.base.is_none() => {
                    format!("{name} did not run in the base, and costs {}", event.show(costs.new))
                }
                Watched::Total(_) if loads_modules(comparison.changes()[function].identity) => {
                    format!("imports {growth}")
                }
                Watched::Total(_) => format!("{name} with its callees {growth}"),
                _ => format!("{name} {growth}"),
            }
        }
    };
    if finding.watched.function().is_some() && comparison.total().base.cost != 0 {
        text += &format!(", {:.1}% of the base total", 100.0 * comparison.share(costs.delta()));
    }
    if let Some(confidence) = finding.confidence {
        // It is rounded down, and never certain.
        text += &format!("; confidence {:.1}%", ((confidence * 1000.0).floor() / 10.0).min(99.9));
    }
    text
}
