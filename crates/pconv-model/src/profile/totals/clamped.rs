//! Events whose negative costs the profiler wrote as zero, as Xdebug does with freed memory.

use crate::{Cost, Cycles, Edges, Symbols, apportion};

/// Makes the calls into each function add up to what it spends, from the leaves up. Without the
/// negative costs, a function may spend far more than its callers are charged. True if any did.
pub(crate) fn balance_calls(symbols: &Symbols, edges: &mut Edges, event: usize) -> bool {
    if edges.is_signed(event) {
        return false;
    }
    let ends: Vec<(usize, usize)> = edges.ends(symbols).collect();
    let cycles = Cycles::new(symbols.function_count(), ends.iter().copied());
    let mut spent: Vec<Cost> = vec![0; cycles.groups().len()];
    for (function, own) in edges.function_self_costs(symbols, event).into_iter().enumerate() {
        spent[cycles.group_of(function)] += own;
    }
    let group_entered = |site: usize| cycles.group_of(ends[site].1);
    let mut entering: Vec<usize> =
        (0..ends.len()).filter(|&site| !cycles.contains(ends[site].0, ends[site].1)).collect();
    entering.sort_by_key(|&site| group_entered(site));

    let costs = &mut edges.site_costs[event];
    let mut has_changed = false;
    for sites in entering.chunk_by(|&a, &b| group_entered(a) == group_entered(b)) {
        let spent_here = spent[group_entered(sites[0])];
        let charged = sites.iter().fold(0, |sum: Cost, &site| sum.saturating_add(costs[site]));
        if charged < spent_here {
            has_changed = true;
            let calls = |&site: &usize| edges.sites[site].calls.unwrap_or(1).min(1 << 62) as Cost;
            let weights: Vec<Cost> = sites.iter().map(calls).collect();
            let lacking = spent_here.saturating_sub(charged);
            for (&site, part) in sites.iter().zip(apportion(lacking, &weights)) {
                costs[site] = costs[site].saturating_add(part);
            }
        }
        for &site in sites {
            let sum = &mut spent[cycles.group_of(ends[site].0)];
            *sum = sum.saturating_add(costs[site]);
        }
    }
    has_changed
}
