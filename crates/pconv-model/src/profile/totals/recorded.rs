//! Totals that the profiler recorded: pstats, ystat and reports.

use super::flows::{Flows, is_significant};
use super::untraced;
use crate::{Cost, Cycles, Edges, FunctionId, Symbols};

/// Finds the roots, and marks the totals that are too far out of bounds to clamp silently.
pub(crate) fn check_recorded(
    symbols: &Symbols,
    edges: &mut Edges,
    may_have_untraced: bool,
    warnings: &mut Vec<String>,
) {
    mark_roots(symbols, edges);
    let mut suspects = Vec::new();
    for event in 0..edges.totals.len() {
        let own = edges.function_self_costs(symbols, event);
        if may_have_untraced {
            let flows = Flows::new(symbols, edges, event);
            edges.untraced[event] = untraced::estimate(symbols, edges, &flows, event);
        }
        let whole = own.iter().sum::<Cost>().saturating_add(edges.untraced[event]);
        if edges.is_signed(event) {
            continue;
        }
        for (function, total) in edges.totals[event].iter_mut().enumerate() {
            let excess =
                own[function].saturating_sub(total.cost).max(total.cost.saturating_sub(whole));
            if total.exact && is_significant(excess, whole) {
                total.exact = false;
                // Sound files have smaller faults: cProfile drops the first load of a module that is
                // loaded twice, and has no total for a function whose outermost call never ends.
                if excess > whole / 10 && edges.summaries[function].primitive_calls != Some(0) {
                    let name = symbols.identity(FunctionId::from_index(function)).name;
                    suspects.push((excess, name));
                }
            }
        }
    }
    if let Some((_, worst)) = suspects.iter().max() {
        warnings.push(format!(
            "{} recorded total(s), such as that of {worst}, lie below the self cost or above the \
             whole run; they are clamped and marked as estimates (~)",
            suspects.len()
        ));
    }
}

/// Like [`check_recorded`], for totals that were added up from the calls to each function.
pub(crate) fn check_shared(
    symbols: &Symbols,
    edges: &mut Edges,
    may_have_untraced: bool,
    warnings: &mut Vec<String>,
) {
    Cycles::new(symbols.function_count(), edges.ends(symbols)).mark_sites(symbols, edges);
    for event in 0..edges.totals.len() {
        let flows = Flows::new(symbols, edges, event);
        for (function, total) in edges.totals[event].iter_mut().enumerate() {
            if !flows.has_caller[function] && !edges.summaries[function].root {
                total.cost = flows.spent(function);
            }
        }
    }
    check_recorded(symbols, edges, may_have_untraced, warnings);
}

/// A root has no caller, or more calls than its callers explain.
fn mark_roots(symbols: &Symbols, edges: &mut Edges) {
    let mut explained = vec![0_u64; edges.summaries.len()];
    let mut has_caller = vec![false; edges.summaries.len()];
    for ((caller, callee), site) in edges.ends(symbols).zip(&edges.sites) {
        explained[callee] = explained[callee].saturating_add(site.calls.unwrap_or(u64::MAX));
        has_caller[callee] |= caller != callee;
    }
    for (function, summary) in edges.summaries.iter_mut().enumerate() {
        summary.root |= !has_caller[function] || summary.calls > Some(explained[function]);
    }
}
