//! Exact totals from Valgrind's recursion levels.
//!
//! With `--separate-recs=1` every call looks like a first level, and the file does not say that the
//! flag was given. So levels are trusted only if some function has a second one.

use crate::{Cost, Edges, Location, StringId, Symbols};

/// Whether a context is that of a function's outermost call.
pub(crate) fn is_first_level(symbols: &Symbols, context: Option<StringId>) -> bool {
    context.is_none_or(|context| Location::split_context(symbols.text(context)).0.is_empty())
}

/// Whether any function has a second level.
pub(crate) fn has_levels(symbols: &Symbols) -> bool {
    symbols.locations().iter().any(|at| !is_first_level(symbols, at.context))
}

/// By event and function, the self cost plus the calls of the first level, which never nests in
/// itself. `None` if the input has no levels, and for a function whose first level calls itself.
pub(crate) fn first_level_totals(
    symbols: &Symbols,
    edges: &Edges,
) -> Option<Vec<Vec<Option<Cost>>>> {
    if !has_levels(symbols) {
        return None;
    }
    let is_first = |context| is_first_level(symbols, context);
    let first: Vec<bool> = symbols.locations().iter().map(|at| is_first(at.context)).collect();
    let mut start = vec![Some(0); symbols.function_count()];
    for ((caller, callee), site) in edges.ends(symbols).zip(&edges.sites) {
        if caller == callee && first[site.from.index()] && is_first(site.context) {
            start[caller] = None;
        }
    }
    let of_event = |event| {
        let mut totals = start.clone();
        let own = edges.self_costs(event).iter().enumerate();
        let calls = edges.sites.iter().map(|site| site.from.index()).zip(edges.site_costs(event));
        for (location, &cost) in own.chain(calls).filter(|&(location, _)| first[location]) {
            let total = &mut totals[symbols.locations()[location].function.index()];
            *total = total.and_then(|sum: Cost| sum.checked_add(cost));
        }
        totals
    };
    Some((0..edges.self_costs.len()).map(of_event).collect())
}
