//! `--focus` and `--ignore` on edges.
//!
//! Edges do not say which caller led to which callee, so every call of a function is taken to cost
//! alike. Two fractions of each function's cost follow from that: `under`, which arises while a
//! selected function is above it, and `over`, which goes on into one below it. They are then fitted
//! to the selected functions' totals, which are known.

use super::Kept;
use crate::{
    CallGraph, CallSite, Cost, Cycles, Edges, EdgesBuilder, Error, Figure, Header, Profile, Summary,
};

/// Cycles converge slowly only where recursion is deep, and the fitting makes up for the rest.
const MAX_SWEEPS: usize = 100;
const CONVERGED: f64 = 1e-7;
/// The weight of a call that cost nothing, so that it still links its ends.
const TRACE: f64 = 1e-9;

/// Keeps the cost under the selected functions or, unless `under`, the rest.
pub(super) fn keep(
    profile: &Profile,
    edges: &Edges,
    selected: &[bool],
    under: bool,
) -> Result<Profile, Error> {
    let symbols = &profile.symbols;
    let cycles = Cycles::new(selected.len(), edges.ends(symbols));
    let events = 0..profile.events().len();
    let all: Vec<Fractions<'_>> = events
        .map(|event| Fractions::new(CallGraph::new(profile, event), selected, &cycles))
        .collect();
    let part = |fraction: f64| if under { fraction } else { 1.0 - fraction };
    let is_kept = |function| {
        all.iter()
            .any(|fractions| part(fractions.touched(function, function)) > CONVERGED * CONVERGED)
    };
    let mut builder = EdgesBuilder::default();
    let kept = Kept::new(symbols, is_kept, &mut builder.symbols);

    // A call that leads to a selected function is made, whatever part of its cost is kept.
    let counts = &all[profile.header.default_event];
    let scale_count = |count: Option<u64>, caller: usize, callee: usize| {
        let leads_there = if under { counts.over[callee] > 0.0 } else { selected[callee] };
        let fraction = if leads_there { 1.0 } else { counts.under[caller] };
        // How many of the calls a part of the cost stands for is unknown.
        count.filter(|_| part(fraction) == 1.0)
    };
    for (index, node) in counts.graph.nodes().enumerate() {
        if let Some(function) = kept.functions[index] {
            let calls = scale_count(node.calls, index, index);
            let primitive_calls = scale_count(node.primitive_calls, index, index);
            builder.add_summary(function, Summary { calls, primitive_calls, root: node.root })?;
        }
    }
    let mut rows = Vec::with_capacity(edges.sites.len());
    for ((caller, callee), site) in edges.ends(symbols).zip(&edges.sites) {
        let has_part = all.iter().any(|fractions| part(fractions.touched(caller, callee)) > 0.0);
        let ends =
            kept.locations[site.from.index()].zip(kept.functions[callee]).filter(|_| has_part);
        let site = ends.map(|(from, function)| CallSite {
            primitive_calls: scale_count(site.primitive_calls, caller, callee),
            exact: false,
            ..CallSite::new(from, function, scale_count(site.calls, caller, callee))
        });
        rows.push(site.map(|site| builder.add_site(site)).transpose()?);
    }

    for (event, fractions) in all.iter().enumerate() {
        // Carrying the rounding along keeps many small costs from all rounding one way.
        let mut carried = 0.0;
        for (index, (at, &cost)) in
            symbols.locations().iter().zip(edges.self_costs(event)).enumerate()
        {
            let fraction = fractions.under[at.function.index()];
            let below = if fraction == 0.0 || fraction == 1.0 || cost == 0 {
                scaled(cost, fraction)
            } else {
                carried += cost as f64 * fraction;
                let whole = (carried.round() as Cost).clamp(cost.min(0), cost.max(0));
                carried -= whole as f64;
                whole
            };
            if let Some(location) = kept.locations[index] {
                builder.add_self(location, event, if under { below } else { cost - below })?;
            }
        }
        builder.add_untraced(event, scaled(edges.untraced(event), part(fractions.of_untraced)))?;
        for (index, node) in fractions.graph.nodes().enumerate() {
            if let Some(function) = kept.functions[index] {
                let total = scaled(node.total.cost, part(fractions.touched(index, index)));
                builder.add_total(function, event, Figure::estimate(total))?;
            }
        }
        let sites = edges.ends(symbols).zip(&rows).zip(edges.site_costs(event));
        for (((caller, callee), row), &cost) in sites {
            if let Some(row) = *row {
                builder.add_site_cost(
                    row,
                    event,
                    scaled(cost, part(fractions.touched(caller, callee))),
                )?;
            }
        }
    }
    builder.finish_settled(Header { estimated_total: true, ..profile.header.clone() }, false)
}

fn scaled(cost: Cost, fraction: f64) -> Cost {
    if fraction == 1.0 { cost } else { (cost as f64 * fraction).round() as Cost }
}

/// One event's fractions, by function.
struct Fractions<'p> {
    graph: CallGraph<'p>,
    under: Vec<f64>,
    over: Vec<f64>,
    of_untraced: f64,
}

fn size(figure: Figure) -> f64 {
    figure.cost.unsigned_abs() as f64
}

impl<'p> Fractions<'p> {
    fn new(graph: CallGraph<'p>, selected: &[bool], cycles: &Cycles) -> Self {
        let totals: Vec<f64> = graph.nodes().map(|node| size(node.total)).collect();
        let of_selected = || totals.iter().zip(selected).filter(|(_, is)| **is).map(|(t, _)| *t);
        let (least, most) = (of_selected().fold(0.0, f64::max), of_selected().sum::<f64>());
        // No function can have more cost under or over the selected ones than they have.
        let ceiling = |function: usize| ((most + TRACE) / (totals[function] + TRACE)).min(1.0);

        let callers_first = cycles.groups().iter().rev();
        let under = solve(selected, callers_first, |function, under| {
            let callers = graph.callers(function).filter(|&(caller, _)| caller != function);
            let (part, all) =
                weigh(callers.map(|(caller, call)| (under[caller], size(call.total))));
            let from_outside = if graph.node(function).root { totals[function] } else { 0.0 };
            (part / all.max(from_outside).max(TRACE)).min(ceiling(function))
        });
        let over = solve(selected, cycles.groups().iter(), |function, over| {
            let callees = graph.callees(function).filter(|&(callee, _)| callee != function);
            let calls = callees.map(|(callee, call)| (over[callee], size(call.total)));
            let (part, all) = weigh(calls.clone());
            let own = graph.node(function).self_cost.unsigned_abs() as f64;
            let by_average = part / (own + all).max(totals[function]).max(TRACE);
            // On a cycle the calls overlap, and their average may fall below one of them.
            let largest = calls.map(|(over, cost)| over * cost).fold(0.0, f64::max);
            by_average.max(largest / totals[function].max(TRACE)).min(ceiling(function))
        });
        let mut fractions = Self { graph, under, over, of_untraced: 0.0 };
        fractions.fit(least, most);
        fractions
    }

    /// The fraction of a call's cost that is under a selected function, above the call or below it.
    fn touched(&self, caller: usize, callee: usize) -> f64 {
        self.under[caller] + (1.0 - self.under[caller]) * self.over[callee]
    }

    /// Scales the odds of every uncertain fraction until the cost under the selected functions is
    /// at least their largest total and at most the sum of their totals.
    fn fit(&mut self, least: f64, most: f64) {
        let graph = &self.graph;
        if graph.nodes().any(|node| node.self_cost < 0) {
            return;
        }
        let own: Vec<f64> = graph.nodes().map(|node| node.self_cost as f64).collect();
        let gap = |function: usize| {
            let callees = graph.callees(function).filter(|&(callee, _)| callee != function);
            let spent = own[function] + callees.map(|(_, call)| size(call.total)).sum::<f64>();
            (size(graph.node(function).total) - spent).max(0.0)
        };
        let gaps: Vec<f64> = (0..own.len()).map(gap).collect();
        let untraced = (size(graph.total()) - own.iter().sum::<f64>()).max(0.0);
        let with_odds =
            |fraction: f64, odds: f64| fraction * odds / (fraction * odds + (1.0 - fraction));
        let sum = |costs: &[f64], odds: f64| -> f64 {
            costs.iter().zip(&self.under).map(|(cost, &under)| cost * with_odds(under, odds)).sum()
        };
        let all_gaps = gaps.iter().sum::<f64>().max(TRACE);
        let of_untraced =
            |odds| if graph.total().exact { 0.0 } else { sum(&gaps, odds) / all_gaps };
        let cost_under = |odds| sum(&own, odds) + untraced * of_untraced(odds);

        let estimate = cost_under(1.0);
        let target = estimate.min(most).max(least);
        let (mut low, mut high) =
            if (target - estimate).abs() < 0.5 { (0.0, 0.0) } else { (-12.0, 12.0) };
        while high - low > 1e-12 {
            let middle = f64::midpoint(low, high);
            *(if cost_under(f64::exp(middle)) < target { &mut low } else { &mut high }) = middle;
        }
        self.of_untraced = of_untraced(low.exp());
        self.under.iter_mut().for_each(|under| *under = with_odds(*under, low.exp()));
    }
}

/// The sum of fraction times cost, and the sum of the costs.
fn weigh(calls: impl Iterator<Item = (f64, f64)>) -> (f64, f64) {
    calls.fold((0.0, 0.0), |(part, all), (fraction, cost)| {
        (part + fraction * cost.max(TRACE), all + cost.max(TRACE))
    })
}

/// The fractions that are 1 for selected functions and `update` of the others' for the rest.
fn solve<'a>(
    selected: &[bool],
    groups: impl Iterator<Item = &'a Vec<usize>>,
    update: impl Fn(usize, &[f64]) -> f64,
) -> Vec<f64> {
    let mut fractions: Vec<f64> = selected.iter().map(|&is| f64::from(u8::from(is))).collect();
    for group in groups {
        for sweep in 0..if group.len() > 1 { MAX_SWEEPS } else { 1 } {
            let mut change = 0.0_f64;
            for step in 0..group.len() {
                // Sweeping both ways carries a value along a long chain, whichever way it runs.
                let function = group[if sweep % 2 == 0 { step } else { group.len() - 1 - step }];
                if !selected[function] {
                    let new = update(function, &fractions);
                    let new = if new > 1.0 - CONVERGED { 1.0 } else { new };
                    change = change.max((new - fractions[function]).abs() / new.max(TRACE));
                    fractions[function] = new;
                }
            }
            if change < CONVERGED {
                break;
            }
        }
    }
    fractions
}
