//! Totals from a report's figures.
//!
//! A report gives no time to calls inside a cycle, so its members' figures leave out what they spend
//! in each other. And gprof measures no call at all: it shares a function's time among its callers
//! by their counts, so whatever lies above a function with several callers is an estimate.

use pconv_model::{Cost, Cycles, Figure};

/// Enough for cost to pass around any cycle that people draw.
const ROUNDS: usize = 32;

#[derive(Clone, Copy)]
pub(super) struct Call {
    pub(super) caller: usize,
    pub(super) callee: usize,
    pub(super) count: Option<u64>,
    pub(super) cost: Figure,
}

/// Completes `totals` and the costs of `calls`, which come in as the report has them.
pub(super) fn settle(totals: &mut [Figure], calls: &mut [Call], whole: Cost, is_measured: bool) {
    let cycles = Cycles::new(totals.len(), calls.iter().map(|call| (call.caller, call.callee)));
    let mut callers = vec![Vec::new(); totals.len()];
    let mut callees = vec![Vec::new(); totals.len()];
    for (index, call) in calls.iter().enumerate().filter(|(_, call)| call.caller != call.callee) {
        callers[call.callee].push(index);
        callees[call.caller].push(index);
    }

    for group in cycles.groups() {
        let made = || group.iter().flat_map(|&function| &callees[function]);
        let taken = || group.iter().flat_map(|&function| &callers[function]).copied();
        let is_inner = |call: &Call| cycles.contains(call.caller, call.callee);
        let entering: Vec<usize> = taken().filter(|&call| !is_inner(&calls[call])).collect();
        let cost = group.iter().fold(0, |sum: Cost, &f| sum.saturating_add(totals[f].cost));
        let is_exact = made().all(|&call| is_inner(&calls[call]) || calls[call].cost.exact);
        let total = Figure { cost, exact: is_exact || cost >= whole };

        for &call in &entering {
            calls[call].cost.exact =
                is_measured || cost == 0 || (total.exact && entering.len() == 1);
        }
        if let [function] = group[..] {
            totals[function] = total;
            continue;
        }
        estimate_members(group, cost, totals, calls, (&callers, &callees), &cycles);
        let mut entries = entering.iter().map(|&call| calls[call].callee);
        if let Some(entry) = entries.next().filter(|&first| entries.all(|other| other == first)) {
            totals[entry] = total;
        }
    }
}

/// Gives each member its callees' totals in proportion to its calls, up to the cycle's `cost`.
fn estimate_members(
    members: &[usize],
    cost: Cost,
    totals: &mut [Figure],
    calls: &mut [Call],
    (callers, callees): (&[Vec<usize>], &[Vec<usize>]),
    cycles: &Cycles,
) {
    let count = |call: &Call| call.count.unwrap_or(1) as f64;
    let mut shares = Vec::new();
    for &member in members {
        let all: f64 = callers[member].iter().map(|&call| count(&calls[call])).sum();
        let inner =
            callers[member].iter().filter(|&&call| cycles.contains(calls[call].caller, member));
        shares.extend(inner.map(|&call| (call, count(&calls[call]) / all.max(1.0))));
    }
    let recorded: Vec<Cost> = members.iter().map(|&member| totals[member].cost).collect();
    for _ in 0..ROUNDS {
        for &(call, share) in &shares {
            let cost = (totals[calls[call].callee].cost as f64 * share) as Cost;
            calls[call].cost = Figure::estimate(cost);
        }
        for (&member, &recorded) in members.iter().zip(&recorded) {
            let made = callees[member].iter().map(|&call| calls[call]);
            let inner = made.filter(|call| cycles.contains(member, call.callee));
            let total = inner.fold(recorded, |sum, call| sum.saturating_add(call.cost.cost));
            totals[member] = Figure { cost: total.min(cost), exact: cost == 0 };
        }
    }
}
