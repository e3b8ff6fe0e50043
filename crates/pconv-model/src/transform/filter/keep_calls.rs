//! `--focus` and `--ignore` on a call graph, read off its estimated stacks.

use super::kept::Kept;
use super::reach::Reach;
use super::{balance, stacks};
use crate::profile::cost::{part, shift};
use crate::profile::stack_edges::StackTotals;
use crate::{
    Body, CallGraph, CallSite, Cost, Edges, EdgesBuilder, Error, Figure, Header, Lists, Profile,
    Summary, apportion,
};

/// What is certain about the cost of a function or a call.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fate {
    Kept,
    Dropped,
    Unknown,
}

struct Keeping<'a> {
    profile: &'a Profile,
    edges: &'a Edges,
    selected: &'a [bool],
    /// True for `--focus`.
    keeps_under: bool,
    /// By event.
    graphs: Vec<CallGraph<'a>>,
    reach: Reach,
    /// The totals of the estimated stacks, before and after the filter.
    before: StackTotals,
    after: StackTotals,
}

/// Keeps the cost under the selected functions or, unless `keeps_under`, the rest.
pub(super) fn keep(
    profile: &Profile,
    edges: &Edges,
    unfolded: &Profile,
    selected: &[bool],
    keeps_under: bool,
) -> Result<Profile, Error> {
    let events = 0..profile.events().len();
    let graphs: Vec<_> = events.map(|event| CallGraph::new(profile, event)).collect();
    let before = StackTotals::new(unfolded);
    let graph = &graphs[profile.header.default_event];
    let reach = Reach::new(graph, selected, |it| graph.node(it).root || before.is_root(it));

    let is_under = stacks::under(unfolded, selected);
    let mut filtered = unfolded.clone();
    let mut is_total_exact = true;
    for (event, graph) in graphs.iter().enumerate() {
        let own = balance::self_costs(&filtered, event);
        let costs = &mut filtered.parts_of_stacks().1.costs[event];
        for (cost, &is_under) in costs.iter_mut().zip(&is_under) {
            if is_under != keeps_under {
                *cost = 0;
            }
        }
        if graph.is_signed {
            is_total_exact = false;
            continue;
        }
        // The cost that is kept and the cost that is under are each other's complement, or equal.
        let swap = |costs: Vec<Cost>| -> Vec<Cost> {
            let other = |(own, cost): (&Cost, Cost)| if keeps_under { cost } else { own - cost };
            own.iter().zip(costs).map(other).collect()
        };
        let mut under = swap(balance::self_costs(&filtered, event));
        is_total_exact &= correct(&mut under, &own, &reach, graph);
        let may_gain = |node: usize| is_under.get(node) == Some(&keeps_under);
        balance::set_self_costs(&mut filtered, event, &swap(under), may_gain);
    }

    let after = StackTotals::new(&filtered);
    let estimated_total = profile.header.estimated_total || !is_total_exact;
    let keeping = Keeping { profile, edges, selected, keeps_under, graphs, reach, before, after };
    let calls = keeping.build(Header { estimated_total, ..profile.header.clone() })?;
    filtered.header.estimated_total = estimated_total;
    let with_cost = stacks::keep(&filtered, &vec![false; selected.len()], false)?;
    Ok(calls.with_stacks(with_cost))
}

/// The cost under the selected functions, which is the total that `--focus` would leave. `graph`
/// and `unfolded` are of the same profile.
pub(crate) fn cost_under(
    graph: &CallGraph<'_>,
    unfolded: &Profile,
    event: usize,
    selected: &[bool],
) -> Figure {
    let mut selected = selected.to_vec();
    selected.resize(unfolded.symbols.function_count(), false);
    let is_under = stacks::under(unfolded, &selected);
    let mut under = vec![0; selected.len()];
    let mut is_root = vec![false; selected.len()];
    for (index, node) in unfolded.stacks().nodes().iter().enumerate() {
        let function = unfolded.symbols.function_at(node.location).index();
        is_root[function] |= node.parent.is_none();
        if is_under[index] {
            under[function] += unfolded.stacks().costs(event)[index];
        }
    }
    let mut exact = !unfolded.header.estimated_paths;
    if matches!(graph.profile.body, Body::Edges(_)) && !exact && !graph.is_signed {
        let reach = Reach::new(graph, &selected, |it| graph.node(it).root || is_root[it]);
        exact = correct(&mut under, &balance::self_costs(unfolded, event), &reach, graph);
    }
    Figure { cost: under.iter().sum(), exact: exact && !graph.profile.header.estimated_total }
}

/// Corrects how much of each function's self cost, `own`, is `under` the selected functions by
/// what is known. True if the sum is then exact.
fn correct(under: &mut [Cost], own: &[Cost], reach: &Reach, graph: &CallGraph<'_>) -> bool {
    let mut is_open = vec![true; under.len()];
    for function in 0..graph.nodes().len() {
        if reach.is_always_under[function] || !reach.may_be_under[function] {
            under[function] = if reach.may_be_under[function] { own[function] } else { 0 };
            is_open[function] = false;
        }
    }
    let (least, most, is_stated) = reach.cost_under(graph);
    let sum: Cost = under.iter().sum();
    // What the stacks put wholly on one side stays there as long as it can.
    let divided = |it: usize, cost: Cost| if is_open[it] { cost.min(own[it] - cost) } else { 0 };
    let lacking = shift(under, sum.clamp(least, most) - sum, divided);
    let any = |it: usize, cost: Cost| match (is_open[it] && cost > 0, lacking > 0) {
        (false, _) => 0,
        (true, true) => own[it] - cost,
        (true, false) => cost,
    };
    let lacking = shift(under, lacking, any);
    // The stacks may have missed a small call altogether.
    let is_called = |it: usize| {
        it < graph.nodes().len() && graph.callers(it).any(|(from, _)| reach.is_always_under[from])
    };
    let callees = |it: usize, cost: Cost| {
        if lacking > 0 && is_open[it] && is_called(it) { own[it] - cost } else { 0 }
    };
    shift(under, lacking, callees) == 0 && is_stated
}

impl Keeping<'_> {
    fn fate(&self, is_under: bool, is_apart: bool) -> Fate {
        if !is_under && !is_apart {
            Fate::Unknown
        } else if is_under == self.keeps_under {
            Fate::Kept
        } else {
            Fate::Dropped
        }
    }

    fn fate_of_function(&self, function: usize) -> Fate {
        self.fate(self.reach.is_always_under[function], self.reach.is_apart(function))
    }

    fn fate_of_call(&self, caller: usize, callee: usize) -> Fate {
        let Reach { is_always_under, may_be_under, may_lead_there, .. } = &self.reach;
        let is_under = is_always_under[caller] || self.selected[callee];
        self.fate(is_under, !may_be_under[caller] && !may_lead_there[callee])
    }

    /// Whether a function may run both under the selected functions and apart from them.
    fn is_divided(&self, function: usize) -> bool {
        self.reach.may_be_under[function] && !self.reach.is_always_under[function]
    }

    /// A count of calls to or from `function`, unless the filter may have divided them. A call
    /// that leads to a selected function was made, whatever part of its cost is kept.
    fn count(&self, count: Option<u64>, function: usize) -> Option<u64> {
        count.filter(|&count| !self.is_divided(function) || count == 1)
    }

    /// The estimate for a stated total, given what the stacks had of it before and after.
    fn estimate(&self, event: usize, stated: Figure, before: Cost, after: Cost) -> Cost {
        if self.graphs[event].is_signed || (!stated.exact && before != 0) {
            after
        } else if self.keeps_under || after == self.after.whole(event) {
            after.min(stated.cost)
        } else if before == 0 {
            stated.cost
        } else {
            part(stated.cost, after.min(before), before)
        }
    }

    /// Whether something of unknown fate is left, given by event its cost in the stacks.
    fn is_left(&self, cost: impl Fn(&StackTotals, usize) -> Cost) -> bool {
        let is_in = |totals| (0..self.graphs.len()).any(|event| cost(totals, event) != 0);
        is_in(&self.after) || !(self.keeps_under || is_in(&self.before))
    }

    fn build(&self, header: Header) -> Result<Profile, Error> {
        let is_kept = |function: usize| match self.fate_of_function(function) {
            Fate::Unknown => self.is_left(|totals, event| totals.of_function(event, function)),
            fate => fate == Fate::Kept,
        };
        let mut builder = EdgesBuilder::default();
        let kept = Kept::new(self.profile, is_kept, &mut builder.symbols);
        self.add_functions(&kept, &mut builder)?;
        self.add_calls(&kept, &mut builder)?;
        builder.finish_settled(header, false)
    }

    fn add_functions(&self, kept: &Kept, builder: &mut EdgesBuilder) -> Result<(), Error> {
        let functions = self.profile.symbols.locations().iter().map(|at| at.function.index());
        let locations_of = Lists::new(kept.functions.len(), functions.zip(0_u32..));
        for (event, graph) in self.graphs.iter().enumerate() {
            for (function, node) in graph.nodes().enumerate() {
                let Some(id) = kept.functions[function] else { continue };
                if event == 0 {
                    let calls = self.count(node.calls, function);
                    let primitive_calls = node.primitive_calls.filter(|_| calls.is_some());
                    builder.add_summary(id, Summary { calls, primitive_calls, root: node.root })?;
                }
                let fits = graph.is_signed || node.total.cost <= self.after.whole(event);
                let total = if self.fate_of_function(function) == Fate::Kept && fits {
                    node.total
                } else {
                    let before = self.before.of_function(event, function);
                    let after = self.after.of_function(event, function);
                    Figure::estimate(self.estimate(event, node.total, before, after))
                };
                builder.add_total(id, event, total)?;
                if !node.is_self_exact || self.is_divided(function) {
                    builder.mark_self_estimated(id);
                }

                let rows = &locations_of[function];
                let stated = rows.iter().map(|&row| self.edges.self_costs(event)[row as usize]);
                let costs = scaled(stated.collect(), self.after.self_cost(event, function));
                for (&row, cost) in rows.iter().zip(costs) {
                    if let Some(location) = kept.locations[row as usize] {
                        builder.add_self(location, event, cost)?;
                    }
                }
            }
            let added = kept.functions.len()..self.selected.len();
            builder.add_untraced(event, added.map(|it| self.after.self_cost(event, it)).sum())?;
        }
        Ok(())
    }

    fn add_calls(&self, kept: &Kept, builder: &mut EdgesBuilder) -> Result<(), Error> {
        let sites = self.edges.sites();
        let mut rows: Vec<_> = self.edges.ends(&self.profile.symbols).zip(0_usize..).collect();
        rows.sort_unstable();
        for pair in rows.chunk_by(|a, b| a.0 == b.0) {
            let ((caller, callee), _) = pair[0];
            let (Some(_), Some(id)) = (kept.functions[caller], kept.functions[callee]) else {
                continue;
            };
            // The stacks leave direct recursion out, so it fares as its function does.
            let in_stacks = |totals: &StackTotals, event| match caller == callee {
                true => totals.of_function(event, callee),
                false => totals.of_call(event, caller, callee),
            };
            let fate = self.fate_of_call(caller, callee);
            if fate == Fate::Dropped || (fate == Fate::Unknown && !self.is_left(in_stacks)) {
                continue;
            }
            let mut added = Vec::with_capacity(pair.len());
            for site in pair.iter().map(|&(_, row)| sites[row]) {
                let counted_by = if self.selected[callee] { callee } else { caller };
                let calls = self.count(site.calls, counted_by);
                let from = kept.locations[site.from.index()].unwrap_or(site.from);
                added.push(builder.add_site(CallSite {
                    primitive_calls: site.primitive_calls.filter(|_| calls.is_some()),
                    exact: site.exact && fate == Fate::Kept,
                    ..CallSite::new(from, id, calls)
                })?);
            }
            for event in 0..self.graphs.len() {
                let mut costs: Vec<Cost> =
                    pair.iter().map(|&(_, row)| self.edges.site_costs(event)[row]).collect();
                if fate == Fate::Unknown {
                    let cost = costs.iter().fold(0, |sum: Cost, &cost| sum.saturating_add(cost));
                    let exact = caller == callee || pair.iter().all(|&(_, row)| sites[row].exact);
                    let before = in_stacks(&self.before, event);
                    let after = in_stacks(&self.after, event);
                    costs =
                        scaled(costs, self.estimate(event, Figure { cost, exact }, before, after));
                }
                for (&site, cost) in added.iter().zip(costs) {
                    builder.add_site_cost(site, event, cost)?;
                }
            }
        }
        Ok(())
    }
}

/// `costs` scaled to add up to `sum`.
fn scaled(costs: Vec<Cost>, sum: Cost) -> Vec<Cost> {
    let present = costs.iter().fold(0, |present: Cost, &cost| present.saturating_add(cost));
    if present == sum { costs } else { apportion(sum, &costs).collect() }
}
