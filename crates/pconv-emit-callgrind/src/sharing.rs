//! Call costs for profiles whose totals were recorded, or counted from stacks.
//!
//! Readers of callgrind add up the calls to a function to get its total, which overcounts under
//! recursion. So each function's true total is shared out among those calls instead.

use std::cmp::Reverse;

use pconv_model::{Cost, Cycles, Edges, FunctionId, Lists, Profile, apportion};

pub(crate) struct Shares {
    /// By event, then by site.
    pub(crate) site_costs: Vec<Vec<Cost>>,
    /// By event, then by function: the cost of its call from the synthetic root.
    pub(crate) root_costs: Vec<Vec<Cost>>,
    /// Every total is exact.
    pub(crate) exact: bool,
    /// So is every call outside cycles.
    pub(crate) has_exact_calls: bool,
}

impl Shares {
    /// Whether the synthetic root calls the function.
    pub(crate) fn is_under_root(&self, function: FunctionId) -> bool {
        self.root_costs.iter().any(|costs| costs[function.index()] != 0)
    }
}

/// A function's sites, but for those of direct recursion, which get no cost.
struct Incoming<'a> {
    /// Calls from outside its cycle, which are all outermost.
    entering: &'a [u32],
    on_cycle: &'a [u32],
    recurses: bool,
}

pub(crate) fn share_totals(profile: &Profile, edges: &Edges) -> Shares {
    let symbols = profile.symbols();
    let cycles = Cycles::new(symbols.function_count(), edges.ends(symbols));
    // Three lists a function: calls that enter its cycle, calls on the cycle, and its own.
    let list = |(caller, callee)| {
        3 * callee + usize::from(cycles.contains(caller, callee)) + usize::from(caller == callee)
    };
    let sites = Lists::new(3 * symbols.function_count(), edges.ends(symbols).map(list).zip(0..));
    let incoming = |function: usize| Incoming {
        entering: &sites[3 * function],
        on_cycle: &sites[3 * function + 1],
        recurses: !sites[3 * function + 2].is_empty(),
    };
    let incoming: Vec<_> = (0..symbols.function_count()).map(incoming).collect();
    let events = 0..profile.events().len();
    let exact = events.clone().all(|event| edges.totals(event).iter().all(|total| total.exact));
    let (site_costs, root_costs) =
        events.map(|event| share_event(profile, edges, event, &incoming)).unzip();
    let mut calls = edges.sites().iter().zip(edges.ends(symbols));
    let has_exact_calls = calls.all(|(site, (from, to))| site.exact || cycles.contains(from, to));
    Shares { site_costs, root_costs, exact, has_exact_calls }
}

fn share_event(
    profile: &Profile,
    edges: &Edges,
    event: usize,
    incoming: &[Incoming<'_>],
) -> (Vec<Cost>, Vec<Cost>) {
    let (symbols, whole) = (profile.symbols(), profile.total(event).cost);
    let (recorded, signed) = (edges.site_costs(event), edges.is_signed(event));
    let mut spent = edges.function_self_costs(symbols, event);
    let mut costs = vec![0; recorded.len()];
    let mut weights = Vec::new();
    let mut share = |costs: &mut [Cost], amount: Cost, sites: &[u32]| match *sites {
        [] => {}
        [only] => costs[only as usize] = amount,
        _ => {
            weights.clear();
            weights.extend(sites.iter().map(|&site| recorded[site as usize]));
            for (&site, part) in sites.iter().zip(apportion(amount, &weights)) {
                costs[site as usize] = part;
            }
        }
    };

    // What the calls that enter each function's cycle leave of its total.
    let mut left = Vec::with_capacity(incoming.len());
    for (function, calls) in incoming.iter().enumerate() {
        let total = edges.totals(event)[function].cost;
        let total = if signed { total } else { total.min(whole).max(spent[function]) };
        let entered =
            calls.entering.iter().fold(0, |sum: Cost, &s| sum.saturating_add(recorded[s as usize]));
        let has_other_way_in = edges.summaries()[function].root || !calls.on_cycle.is_empty();
        let entered = match has_other_way_in {
            _ if calls.entering.is_empty() => 0,
            true if entered.unsigned_abs() < total.unsigned_abs() => entered,
            _ => total,
        };
        share(&mut costs, entered, calls.entering);
        left.push(total.saturating_sub(entered));
    }
    for ((caller, _), &cost) in edges.ends(symbols).zip(&costs) {
        spent[caller] = spent[caller].saturating_add(cost);
    }

    // The synthetic root may not exceed the profile, so the largest roots are served first.
    let mut roots: Vec<usize> = (0..left.len()).filter(|&f| edges.summaries()[f].root).collect();
    roots.sort_by_key(|&root| (!incoming[root].on_cycle.is_empty(), Reverse(left[root])));
    let mut root_costs = vec![0; left.len()];
    let (mut room, mut unexplained) = (whole, whole);
    for root in roots {
        let Incoming { entering, on_cycle, recurses } = &incoming[root];
        // Readers give a function with no caller what it spends, which is mostly right as it is.
        let is_right_alone = entering.is_empty()
            && !recurses
            && left[root].abs_diff(spent[root]) <= whole.unsigned_abs() / 1000;
        root_costs[root] = match on_cycle.is_empty() {
            true if is_right_alone => 0,
            _ if signed => left[root],
            true => left[root].min(room).max(0),
            false => left[root].min(unexplained).min(room).max(0),
        };
        room = room.saturating_sub(root_costs[root]);
        unexplained = unexplained.saturating_sub(if on_cycle.is_empty() {
            left[root]
        } else {
            root_costs[root]
        });
    }
    for (function, calls) in incoming.iter().enumerate() {
        share(&mut costs, left[function].saturating_sub(root_costs[function]), calls.on_cycle);
    }
    (costs, root_costs)
}
