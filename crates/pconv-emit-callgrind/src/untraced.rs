//! Time that is in no function's self cost, as calls to one more function.
//!
//! KCachegrind takes the sum of the self costs for 100%, whatever `summary:` says.

use pconv_model::{Cost, Edges, Figure, Symbols, apportion};

use crate::sharing::Shares;

/// By event and function, its part of the untraced cost: what its total has beyond its self cost and
/// its calls. Empty if nothing is untraced.
pub(crate) fn by_caller(
    symbols: &Symbols,
    edges: &Edges,
    shares: Option<&Shares>,
    events: usize,
) -> Vec<Vec<Cost>> {
    if (0..events).all(|event| edges.untraced(event) == 0) {
        return Vec::new();
    }
    let parts = |event: usize| {
        let mut spent = edges.function_self_costs(symbols, event);
        let calls = shares.map_or(edges.site_costs(event), |shares| &shares.site_costs[event]);
        for ((caller, callee), &cost) in edges.ends(symbols).zip(calls) {
            if caller != callee {
                spent[caller] = spent[caller].saturating_add(cost);
            }
        }
        let gap = |(total, spent): (&Figure, Cost)| total.cost.saturating_sub(spent).max(0);
        let gaps: Vec<Cost> = edges.totals(event).iter().zip(spent).map(gap).collect();
        apportion(edges.untraced(event), &gaps).collect()
    };
    (0..events).map(parts).collect()
}
