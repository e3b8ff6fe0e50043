//! One event of a profile, by function.

use std::borrow::Cow;

use petgraph::Direction;
use petgraph::graph::{DiGraph, EdgeIndex, NodeIndex};
use petgraph::visit::EdgeRef;

use crate::{Body, Cost, Edges, Event, Figure, FunctionId, Identity, Profile, Symbols};

/// A call that is cut down by less than one part in this many stays exact.
const ROUNDING: Cost = 100;

/// A function's figures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Node {
    /// The function.
    pub function: FunctionId,
    /// Cost in the function itself.
    pub self_cost: Cost,
    /// False if that is an estimate, as after a filter on a call graph.
    pub is_self_exact: bool,
    /// Cost while it is anywhere on the stack, counted once.
    pub total: Figure,
    /// Its calls, recursive ones included.
    pub calls: Option<u64>,
    /// Its calls that were not recursive.
    pub primitive_calls: Option<u64>,
    /// It is entered from outside the profile.
    pub root: bool,
}

impl Node {
    /// The self cost, marked if it is an estimate.
    pub fn self_figure(&self) -> Figure {
        Figure { cost: self.self_cost, exact: self.is_self_exact }
    }

    /// What pruning goes by: the total or, where costs may be negative, the larger magnitude.
    pub(crate) fn size(&self) -> Cost {
        self.total.cost.saturating_abs().max(self.self_cost.saturating_abs())
    }
}

/// The figures of all calls from one function to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Call {
    /// Cost while such a call is on the stack, counted once.
    pub total: Figure,
    /// How many calls, recursive ones included.
    pub calls: Option<u64>,
    /// How many of them were not recursive.
    pub primitive_calls: Option<u64>,
}

/// Functions and the calls between them, with `self ≤ total ≤ profile total`, and no call above
/// either of its ends. Events with negative costs are exempt.
///
/// Nodes are numbered from 0. Until it is pruned, a node's number is its function's index.
#[derive(Clone, Debug)]
pub struct CallGraph<'p> {
    pub(crate) profile: &'p Profile,
    pub(crate) event: usize,
    pub(crate) total: Figure,
    /// What 100% stands for.
    pub(crate) whole: Cost,
    /// [`Profile::is_signed`], which looks at every cost and so must stay out of loops.
    pub(crate) is_signed: bool,
    pub(crate) graph: DiGraph<Node, Call>,
}

impl<'p> CallGraph<'p> {
    /// The graph of one event.
    pub fn new(profile: &'p Profile, event: usize) -> Self {
        Self::build(profile, event, false, 0.0)
    }

    /// Like [`new`](Self::new), but totals that the profiler itself recorded stay as they are,
    /// even out of bounds. This is for outputs that must agree with the profiler's own reports.
    pub fn as_recorded(profile: &'p Profile, event: usize) -> Self {
        let is_recorded = matches!(&profile.body, Body::Edges(edges) if !edges.nested);
        Self::build(profile, event, is_recorded, 0.0)
    }

    /// Calls are left out unless both their ends reach `threshold` percent.
    pub(crate) fn build(
        profile: &'p Profile,
        event: usize,
        keeps_recorded: bool,
        threshold: f64,
    ) -> Self {
        let (edges, column) = match &profile.body {
            Body::Edges(edges) => (Cow::Borrowed(edges), event),
            Body::Stacks(stacks) => (Cow::Owned(profile.edges_of(stacks, event..event + 1)), 0),
        };
        let total = profile.total(event);
        let mut graph = DiGraph::with_capacity(edges.summaries.len(), 0);
        let own = edges.function_self_costs(&profile.symbols, column);
        for (index, summary) in edges.summaries.iter().enumerate() {
            graph.add_node(Node {
                function: FunctionId::from_index(index),
                self_cost: own[index],
                is_self_exact: !edges.estimated_self_costs[index] || own[index] == 0,
                total: edges.totals(column)[index],
                calls: summary.calls,
                primitive_calls: summary.primitive_calls,
                root: summary.root,
            });
        }
        count_calls(&mut graph, &edges);
        let is_signed = profile.is_signed(event);
        for node in graph.node_weights_mut().filter(|_| !is_signed && !keeps_recorded) {
            node.total.cost = node.total.cost.min(total.cost).max(node.self_cost);
        }
        let whole = profile.events()[event].whole(total.cost, &own);
        let mut built = Self { profile, event, total, whole, is_signed, graph };
        let is_linked: Vec<bool> =
            built.nodes().map(|node| built.reaches(node.size(), threshold)).collect();
        add_calls(&mut built.graph, &profile.symbols, &edges, column, &is_linked);
        if !is_signed {
            clamp_calls(&mut built.graph, keeps_recorded);
        }
        if profile.events()[event].has_estimated_totals {
            built.graph.node_weights_mut().for_each(|node| node.total.exact = false);
            built.graph.edge_weights_mut().for_each(|call| call.total.exact = false);
        }
        built
    }

    /// The profile that the graph shows.
    pub fn profile(&self) -> &'p Profile {
        self.profile
    }

    /// The event that the graph shows.
    pub fn event(&self) -> &'p Event {
        &self.profile.events()[self.event]
    }

    /// The index of that event in the profile.
    pub fn event_index(&self) -> usize {
        self.event
    }

    /// The profile total, whatever was pruned.
    pub fn total(&self) -> Figure {
        self.total
    }

    /// What 100% stands for.
    pub fn whole(&self) -> Cost {
        self.whole
    }

    /// A cost as a fraction of the profile total.
    pub fn share(&self, cost: Cost) -> f64 {
        if self.whole == 0 { 0.0 } else { cost as f64 / self.whole as f64 }
    }

    /// Whether a stated figure can stand for an estimate of a part of it. That is so if they differ
    /// by no more than the estimate may be off: two points of the total, and a tenth of the figure.
    pub(crate) fn bears_out(&self, stated: Figure, estimate: Figure) -> bool {
        let error = (self.whole / 50).min(stated.cost / 10);
        stated.exact && !self.is_signed && stated.cost.saturating_sub(estimate.cost) <= error
    }

    /// Every node, in the order of its number.
    pub fn nodes(&self) -> impl ExactSizeIterator<Item = &Node> {
        self.graph.raw_nodes().iter().map(|node| &node.weight)
    }

    /// A node.
    pub fn node(&self, node: usize) -> &Node {
        &self.graph[NodeIndex::new(node)]
    }

    /// A function's node in a graph that was not pruned. The function that unfolding adds for
    /// untraced time has none.
    pub fn stated(&self, function: FunctionId) -> Option<&Node> {
        self.graph.node_weight(NodeIndex::new(function.index()))
    }

    /// The identity of a node's function.
    pub fn identity(&self, node: usize) -> Identity<'p> {
        self.profile.symbols.identity(self.node(node).function)
    }

    /// Every call, as caller, callee and figures.
    pub fn calls(&self) -> impl ExactSizeIterator<Item = (usize, usize, &Call)> + Clone {
        let edges = self.graph.raw_edges().iter();
        edges.map(|edge| (edge.source().index(), edge.target().index(), &edge.weight))
    }

    /// The callers of a node, itself included if it recurses.
    pub fn callers(&self, node: usize) -> impl Iterator<Item = (usize, &Call)> {
        let edges = self.graph.edges_directed(NodeIndex::new(node), Direction::Incoming);
        edges.map(|edge| (edge.source().index(), edge.weight()))
    }

    /// The callees of a node, itself included if it recurses.
    pub fn callees(&self, node: usize) -> impl Iterator<Item = (usize, &Call)> + Clone {
        self.graph.edges(NodeIndex::new(node)).map(|edge| (edge.target().index(), edge.weight()))
    }
}

/// Adds one edge for all sites with the same caller and callee.
fn add_calls(
    graph: &mut DiGraph<Node, Call>,
    symbols: &Symbols,
    edges: &Edges,
    event: usize,
    is_linked: &[bool],
) {
    // Taking the sites callee by callee lets a table by caller stand in for a hash map of pairs.
    const END: u32 = u32::MAX;
    let mut first_site = vec![END; graph.node_count()];
    let mut next_site = vec![END; edges.sites.len()];
    let mut linked = 0;
    for (index, site) in edges.sites.iter().enumerate().rev() {
        let callee = site.callee.index();
        if is_linked[callee] && is_linked[symbols.function_at(site.from).index()] {
            next_site[index] = std::mem::replace(&mut first_site[callee], index as u32);
            linked += 1;
        }
    }
    graph.reserve_edges(linked);
    let mut latest_edge: Vec<Option<EdgeIndex>> = vec![None; graph.node_count()];
    for (callee, mut index) in first_site.into_iter().enumerate() {
        let first_edge = graph.edge_count();
        while let Some(site) = edges.sites.get(index as usize) {
            let total = Figure { cost: edges.site_costs(event)[index as usize], exact: site.exact };
            let caller = symbols.function_at(site.from).index();
            if let Some(edge) = latest_edge[caller].filter(|edge| edge.index() >= first_edge) {
                let call = &mut graph[edge];
                call.total.cost = call.total.cost.saturating_add(total.cost);
                call.total.exact &= total.exact;
                call.calls = sum(call.calls, site.calls);
                call.primitive_calls = sum(call.primitive_calls, site.primitive_calls);
            } else {
                let call = Call { total, calls: site.calls, primitive_calls: site.primitive_calls };
                let (from, to) = (NodeIndex::new(caller), NodeIndex::new(callee));
                latest_edge[caller] = Some(graph.add_edge(from, to, call));
            }
            index = next_site[index as usize];
        }
    }
}

/// Gives a function with no count of its own the sum of its callers' counts.
fn count_calls(graph: &mut DiGraph<Node, Call>, edges: &Edges) {
    if edges.summaries.iter().all(|summary| summary.calls.is_some()) {
        return;
    }
    let mut is_called = vec![false; graph.node_count()];
    for site in &edges.sites {
        let callee = site.callee.index();
        if edges.summaries[callee].calls.is_none() {
            let calls = &mut graph[NodeIndex::new(callee)].calls;
            let is_first = !std::mem::replace(&mut is_called[callee], true);
            *calls = if is_first { site.calls } else { sum(*calls, site.calls) };
        }
    }
}

fn sum(a: Option<u64>, b: Option<u64>) -> Option<u64> {
    Some(a?.saturating_add(b?))
}

/// Cuts each call down to the totals of its caller and its callee, which makes it an estimate.
fn clamp_calls(graph: &mut DiGraph<Node, Call>, keeps_recorded: bool) {
    for edge in graph.edge_indices() {
        let raw = &graph.raw_edges()[edge.index()];
        let (caller, callee) = (graph[raw.source()].total, graph[raw.target()].total);
        let end = if caller.cost < callee.cost { caller } else { callee };
        let total = &mut graph[edge].total;
        if keeps_recorded && total.exact {
            continue;
        }
        if total.cost > end.cost {
            // cProfile rounds each figure on its own, so a call may exceed its end by a hair.
            let is_rounding = total.cost - end.cost <= total.cost / ROUNDING;
            *total = Figure { cost: end.cost, exact: total.exact && end.exact && is_rounding };
        }
        total.cost = total.cost.max(0);
    }
}
