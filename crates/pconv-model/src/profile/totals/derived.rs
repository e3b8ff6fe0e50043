//! Totals worked out from call sites that count every call, as callgrind's do.

use super::flows::{Flows, is_significant};
use super::levels::first_level_totals;
use super::untraced;
use crate::{Cost, Cycles, Edges, Figure, Symbols};

/// Works out every total, finds the roots, and marks the sites on cycles as estimates.
pub(crate) fn derive(symbols: &Symbols, edges: &mut Edges, may_have_untraced: bool) {
    let first_levels = first_level_totals(symbols, edges);
    derive_with(symbols, edges, first_levels, may_have_untraced);
}

/// Like [`derive`], given by event and function the totals that recursion levels determine.
pub(crate) fn derive_with(
    symbols: &Symbols,
    edges: &mut Edges,
    first_levels: Option<Vec<Vec<Option<Cost>>>>,
    may_have_untraced: bool,
) {
    edges.nested = true;
    let cycles = Cycles::new(symbols.function_count(), edges.ends(symbols));
    cycles.mark_sites(symbols, edges);
    for event in 0..edges.totals.len() {
        let flows = Flows::new(symbols, edges, event);
        let totals = from_flows(symbols, edges, event, &flows, &cycles);
        let ceilings = std::mem::replace(&mut edges.totals[event], totals);
        let signed = edges.is_signed(event);
        for (function, summary) in edges.summaries.iter_mut().enumerate() {
            summary.root |= !flows.has_caller[function] || (!signed && flows.surplus(function) > 0);
        }
        if may_have_untraced {
            edges.untraced[event] = untraced::estimate(symbols, edges, &flows, event);
        }
        let untraced = edges.untraced[event];
        let whole = flows.own.iter().sum::<Cost>().saturating_add(untraced);
        let is_too_large = |cost: Cost| is_significant(cost.saturating_sub(whole), whole);
        for (function, total) in edges.totals[event].iter_mut().enumerate() {
            let own = flows.own[function];
            let by_levels = first_levels.as_ref().and_then(|totals| totals[event][function]);
            // Instrumentation that starts in mid-recursion leaves a first level that is too small.
            let is_sound = |&cost: &Cost| signed || (cost >= own && !is_too_large(cost));
            if let Some(cost) = by_levels.filter(is_sound).filter(|_| cycles.has_company(function))
            {
                *total = Figure::exact(cost);
            } else if !total.exact && ceilings[function].cost > 0 {
                total.cost = total.cost.min(ceilings[function].cost);
            }
            if !signed {
                total.exact &= untraced == 0 && !is_too_large(total.cost);
                total.cost = total.cost.min(whole).max(own);
            }
        }
    }
}

/// The totals that flows alone give: exact outside cycles, and inside them where certain.
pub(crate) fn from_flows(
    symbols: &Symbols,
    edges: &Edges,
    event: usize,
    flows: &Flows,
    cycles: &Cycles,
) -> Vec<Figure> {
    let count = flows.own.len();
    // By function: the cost that enters its cycle through it, and that leaves the cycle from it.
    let mut entering: Vec<Option<Cost>> = vec![None; count];
    let mut leaving = vec![0_i64; count];
    let mut calls = vec![0_u64; count];
    let sites = edges.sites.iter().zip(edges.site_costs(event));
    for ((caller, callee), (site, &cost)) in edges.ends(symbols).zip(sites) {
        // A count of zero is a call that began before the profile did.
        let count = site.calls.filter(|&calls| calls > 0).unwrap_or(u64::MAX);
        calls[callee] = calls[callee].saturating_add(count);
        if !cycles.contains(caller, callee) {
            entering[callee] = Some(entering[callee].unwrap_or(0).saturating_add(cost));
            leaving[caller] = leaving[caller].saturating_add(cost);
        }
    }

    let mut totals = vec![Figure::default(); count];
    for group in cycles.groups() {
        let sum = |of: &dyn Fn(usize) -> Cost| {
            group.iter().fold(0, |sum: Cost, &function| sum.saturating_add(of(function)))
        };
        let entered = sum(&|function| entering[function].unwrap_or(0));
        let spent = sum(&|function| flows.own[function].saturating_add(leaving[function]));
        let whole = if entered.unsigned_abs() > spent.unsigned_abs() { entered } else { spent };
        if let [function] = group[..] {
            totals[function] = Figure::exact(whole);
            continue;
        }
        let unexplained = whole.saturating_sub(entered);
        let as_root = |function| flows.surplus(function).min(unexplained).max(0);
        let is_entry = |function: usize| entering[function].is_some() || as_root(function) > 0;
        let has_one_entry = group.iter().filter(|&&function| is_entry(function)).count() == 1;
        for &function in group {
            let incoming = flows.incoming[function].saturating_add(as_root(function));
            let capped =
                if incoming.unsigned_abs() > whole.unsigned_abs() { whole } else { incoming };
            totals[function] = if has_one_entry && is_entry(function) {
                Figure::exact(whole)
            } else {
                Figure { cost: capped, exact: calls[function] == 1 && as_root(function) == 0 }
            };
        }
    }
    totals
}
