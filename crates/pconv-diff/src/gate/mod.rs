//! Decides whether a comparison shows a regression.
//!
//! The gate watches the profile total, every function's self cost, and the totals of own functions.
//! The last catch more calls into a library, whose cost is spread over many small functions.

mod judge;
mod verdict;

use self::judge::{Judge, Ruling};
pub use self::verdict::{Basis, Doubt, Finding, Gate, Outcome, Verdict, Watched};
use crate::charges::Charges;
use crate::moved::Moved;
use crate::sides::Direction;
use crate::stats::median;
use crate::{Comparison, Error};

/// When a function's callees shrank by this part of the growth of its self cost, it may have taken
/// over their work, and its total is judged instead.
const TAKEN_OVER: f64 = 1.0 / 3.0;

impl Gate {
    /// Judges a comparison.
    pub fn apply(self, comparison: &Comparison<'_>) -> Result<Verdict, Error> {
        let judge = Judge::new(self, comparison);
        let mut rulings = rule_on_functions(&judge, comparison)?;
        rulings.extend(rule_plainly(&judge, Watched::Profile).map(|it| (Watched::Profile, it)));

        let basis = match comparison.noise {
            Some(_) => Basis::Repeated,
            None if comparison.is_exact() => Basis::Exact,
            None => Basis::SingleRun,
        };
        let mut verdict = Verdict {
            gate: self,
            basis,
            regressions: Vec::new(),
            doubtful: Vec::new(),
            doubt: None,
        };
        let mut doubts = Vec::new();
        for (watched, ruling) in rulings {
            let costs = judge.costs(watched);
            match ruling {
                Ruling::Sure(confidence) => {
                    verdict.regressions.push(Finding { watched, costs, confidence });
                }
                Ruling::Unsure(confidence, doubt) => {
                    verdict.doubtful.push(Finding { watched, costs, confidence: Some(confidence) });
                    doubts.push((watched, doubt));
                }
            }
        }
        if verdict.regressions.is_empty() {
            // The doubt about the total is the one that readers see. Else the nearest to settled.
            let rank = |&(watched, doubt): &(Watched, Doubt)| match doubt {
                _ if watched == Watched::Profile => 0,
                Doubt::Noise { more_runs: Some(more) } => more,
                _ => usize::MAX,
            };
            verdict.doubt = doubts.into_iter().min_by_key(rank).map(|(_, doubt)| doubt);
        }
        Ok(verdict)
    }
}

fn rule_plainly(judge: &Judge<'_, '_>, watched: Watched) -> Option<Ruling> {
    judge.rule(watched, 0.0, judge.limit(watched, 0.0))
}

/// The functions that are over the limits, largest growth first.
fn rule_on_functions(
    judge: &Judge<'_, '_>,
    comparison: &Comparison<'_>,
) -> Result<Vec<(Watched, Ruling)>, Error> {
    let suspects = suspects(judge, comparison)?;
    if suspects.is_empty() {
        return Ok(Vec::new());
    }

    // New calls are judged by their caller's total. If it is not sure that the total grew, it is
    // not sure of them either, so both cases are worked out.
    let has_surely_grown = |caller| matches!(judge.rule_on_caller(caller), Some(Ruling::Sure(_)));
    let may_have_grown = |caller| judge.rule_on_caller(caller).is_some();
    let most_moved = Moved::new(comparison, Direction::Growth, &has_surely_grown);
    let least_moved = Moved::new(comparison, Direction::Growth, &may_have_grown);

    let mut rulings: Vec<(Watched, Ruling)> = Vec::new();
    for watched in suspects {
        let rule = |moved| rule_without(judge, comparison, watched, moved);
        let ruling = rule(&most_moved).or_else(|| match rule(&least_moved)? {
            Ruling::Sure(_) => Some(Ruling::Unsure(0.0, Doubt::Noise { more_runs: None })),
            unsure => Some(unsure),
        });
        let Some(ruling) = ruling else { continue };
        // A function is listed once: by its self cost, unless only its total is sure.
        match rulings.last_mut().filter(|(last, _)| last.function() == watched.function()) {
            None => rulings.push((watched, ruling)),
            Some(last) => {
                if matches!((last.1, ruling), (Ruling::Unsure(..), Ruling::Sure(_))) {
                    *last = (watched, ruling);
                }
            }
        }
    }
    rulings.sort_by_key(|&(watched, _)| std::cmp::Reverse(judge.costs(watched).delta()));
    Ok(rulings)
}

/// The costs of functions that are over the limits before moved cost is taken off, by function.
fn suspects(judge: &Judge<'_, '_>, comparison: &Comparison<'_>) -> Result<Vec<Watched>, Error> {
    let is_over = |watched| judge.is_over(watched) && rule_plainly(judge, watched).is_some();
    let mut suspects = Vec::new();
    let mut totals = Vec::new();
    for (function, change) in comparison.changes().iter().enumerate() {
        if judge.is_over(Watched::SelfCost(function)) {
            suspects.push(Watched::SelfCost(function));
        }
        if change.is_exact() && is_over(Watched::Total(function)) {
            totals.push(function);
        }
    }
    if totals.is_empty() {
        return Ok(suspects);
    }

    let payers = comparison.payers();
    totals.retain(|&function| payers.is_mixed && payers.pays[function]);
    if !totals.is_empty() {
        // The totals of all its callers grow with a function's. Only the one that pays is listed.
        let charges = Charges::new(comparison)?;
        for function in totals {
            let charged = charges.by_run(function).map(|side| median(side) as i64);
            let growth = comparison.levelled(charged).growth();
            let total = Watched::Total(function);
            let pays_most = growth >= comparison.levelled(judge.costs(total)).growth() / 2.0;
            if pays_most && judge.limit(total, 0.0).is_passed_by(growth) {
                suspects.push(total);
            }
        }
    }
    suspects.sort_by_key(|watched| watched.function());
    Ok(suspects)
}

/// Judges a function's cost without what only moved there.
fn rule_without(
    judge: &Judge<'_, '_>,
    comparison: &Comparison<'_>,
    watched: Watched,
    moved: &Moved<'_, '_>,
) -> Option<Ruling> {
    let function = watched.function()?;
    let growth = |watched| comparison.levelled(judge.costs(watched)).growth();
    let total = Watched::Total(function);
    if watched == total {
        let amount = (growth(total) - moved.net_growth_with_callees(function)).max(0.0);
        return judge.rule(total, amount, judge.limit(total, amount));
    }
    let net = moved.net_growth(function);
    let amount = (growth(watched) - net).max(0.0);
    let limit = judge.limit(watched, amount);
    let callees_saved = growth(watched) - growth(total);
    if comparison.changes()[function].is_exact() && callees_saved > TAKEN_OVER * growth(watched) {
        judge.rule(total, growth(total) - net, limit)
    } else {
        judge.rule(watched, amount, limit)
    }
}

#[cfg(test)]
mod tests;
