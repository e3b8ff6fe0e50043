//! Pauses of Python's garbage collector, which cProfile counts in whatever function is running.
//!
//! A full collection can take several percent of a short run. It starts after a fixed number of
//! allocations, so it falls on the same function in every run, and on another one after almost any
//! change. The sign of it is a pair of functions that are called as often as before, of which one
//! lost most of its time and the other gained as much.

use pconv_model::{Naming, Unit};

use crate::sides::Direction;
use crate::{Change, Comparison};

/// A pause makes a function's self cost at least this many times what it is without.
const LUMP: f64 = 2.5;
/// What one function lost and the other gained are within this factor.
const MATCHING: f64 = 1.5;
/// Smaller pauses than this share of the base total do not matter.
const LEAST_SHARE: f64 = 0.005;

/// By function, the part of its total's growth that is a pause which used to fall elsewhere.
pub(crate) fn moved_pauses(comparison: &Comparison<'_>, direction: Direction) -> Vec<f64> {
    let changes = comparison.changes();
    let payers = comparison.payers();
    let mut amounts = vec![0.0; changes.len()];
    let is_python = comparison.sides.new.sum().profile.header().traits.naming == Naming::Python;
    if !is_python || !payers.is_mixed || !matches!(comparison.event().unit, Unit::Time { .. }) {
        return amounts;
    }

    let mut gainers = Vec::new();
    let mut losers = Vec::new();
    for (function, change) in changes.iter().enumerate().filter(|(_, it)| has_same_calls(it)) {
        let costs = direction.orient(comparison.levelled(change.self_cost()));
        if costs.growth().abs() < LEAST_SHARE * comparison.whole {
            continue;
        }
        if costs.new >= LUMP * costs.base {
            gainers.push((function, costs.growth()));
        } else if costs.base >= LUMP * costs.new {
            losers.push((function, -costs.growth()));
        }
    }

    for (gainer, gain) in gainers {
        // Between two own functions, it is as likely that one got slower and the other faster.
        let matches = |&(loser, loss): &(usize, f64)| {
            (gain / loss).ln().abs() <= MATCHING.ln()
                && !(payers.pays[gainer] && payers.pays[loser])
        };
        let Some(index) = losers.iter().position(matches) else { continue };
        losers.remove(index);
        for function in carriers(comparison, direction, gainer, gain) {
            amounts[function] += gain;
        }
    }
    amounts
}

fn has_same_calls(change: &Change<'_>) -> bool {
    // Caches and the order of sets make some counts vary a little.
    change.calls().is_some_and(|calls| calls.delta().abs() <= calls.base / 20)
}

/// The function that has the pause now, and the callers whose calls grew by it.
fn carriers(
    comparison: &Comparison<'_>,
    direction: Direction,
    start: usize,
    gain: f64,
) -> Vec<usize> {
    let mut is_found = vec![false; comparison.changes().len()];
    is_found[start] = true;
    let mut found = vec![start];
    let mut next = 0;
    while let Some(&callee) = found.get(next) {
        for call in comparison.callers(callee) {
            let growth = direction.orient(comparison.levelled(call.total())).growth();
            if growth >= gain / 2.0 && !is_found[call.caller] {
                is_found[call.caller] = true;
                found.push(call.caller);
            }
        }
        next += 1;
    }
    found
}
