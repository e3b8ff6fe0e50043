//! The functions and calls of a comparison that its page has room for.

use std::cmp::Reverse;

use pconv_diff::{CallChange, Sides};
use pconv_model::Cost;
use pconv_report::diff::Outcome;

use crate::functions::{MAX_FUNCTIONS, MAX_NAME_BYTES};
use crate::numbering::Numbering;

/// The most calls in the page of a comparison. Each takes up to 50 bytes.
const MAX_CALLS: usize = 100_000;

/// How much of a comparison its page leaves out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LeftOut {
    /// The functions that neither changed much nor cost much.
    pub functions: usize,
    /// The calls from and to those, and the cheapest others if there are still too many.
    pub calls: usize,
}

pub(crate) struct Shown<'c> {
    pub(crate) numbering: Numbering,
    pub(crate) calls: Vec<&'c CallChange>,
    pub(crate) left_out: LeftOut,
}

impl<'c> Shown<'c> {
    pub(crate) fn of(outcome: &'c Outcome<'_>) -> Self {
        let is_shown = shown_functions(outcome);
        let all_calls = outcome.comparison.calls();
        let mut calls: Vec<&CallChange> = all_calls
            .iter()
            .filter(|call| is_shown[call.caller] && is_shown[call.callee])
            .collect();
        if calls.len() > MAX_CALLS {
            calls.sort_by_key(|call| Reverse(size(call.total())));
            calls.truncate(MAX_CALLS);
        }
        let left_out = LeftOut {
            functions: is_shown.iter().filter(|&&is_shown| !is_shown).count(),
            calls: all_calls.len() - calls.len(),
        };
        Self { numbering: Numbering::of_shown(&is_shown), calls, left_out }
    }
}

/// By function, whether it is shown. The causes always are. The largest changes and the largest
/// totals then take turns, until the page is full.
fn shown_functions(outcome: &Outcome<'_>) -> Vec<bool> {
    let changes = outcome.comparison.changes();
    let mut is_shown = vec![false; changes.len()];
    for cause in &outcome.causes {
        is_shown[cause.source] = true;
        is_shown[cause.function] = true;
    }
    let mut count = is_shown.iter().filter(|&&is_shown| is_shown).count();
    let mut bytes = 0;

    let mut by_total: Vec<usize> = (0..changes.len()).collect();
    by_total.sort_by_cached_key(|&function| Reverse(size(changes[function].total())));
    // The comparison has its functions in the order of their changes.
    for function in (0..changes.len()).zip(by_total).flat_map(<[usize; 2]>::from) {
        if is_shown[function] {
            continue;
        }
        count += 1;
        bytes += changes[function].identity.name.len();
        if count > MAX_FUNCTIONS || bytes > MAX_NAME_BYTES {
            break;
        }
        is_shown[function] = true;
    }
    is_shown
}

/// The cost on the side where it is larger.
fn size(costs: Sides<Cost>) -> u64 {
    costs.base.unsigned_abs().max(costs.new.unsigned_abs())
}
