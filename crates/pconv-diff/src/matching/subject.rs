//! A function as matching sees it.

use std::borrow::Cow;

use pconv_model::{CallGraph, Cost, Identity};

use crate::names::{stable_builtin, stable_name};

/// A function of one run.
#[derive(Clone)]
pub(crate) struct Subject<'a> {
    graph: &'a CallGraph<'a>,
    node: usize,
    pub(super) identity: Identity<'a>,
    /// The name without what differs between runs.
    pub(super) name: Cow<'a, str>,
    /// The line of definition, which some formats put in the name.
    pub(super) line: Option<u32>,
}

/// How a function behaves, which tells it from its namesakes where its place does not.
pub(super) struct Traits<'a> {
    calls: Option<u64>,
    /// Its self cost and total, in seconds if they are times.
    costs: [f64; 2],
    /// The stable names of its callers and callees, sorted, each with whether it is a caller.
    neighbours: Vec<(bool, Cow<'a, str>)>,
}

impl<'a> Subject<'a> {
    /// Every function of a graph, in the order of its nodes.
    pub(crate) fn all_of(graph: &'a CallGraph<'a>) -> Vec<Self> {
        (0..graph.nodes().len()).map(|node| Self::new(graph, node)).collect()
    }

    fn new(graph: &'a CallGraph<'a>, node: usize) -> Self {
        let identity = graph.identity(node);
        let (mut name, line) = stable_name(identity.name);
        if identity.file == Some("~") {
            name = stable_builtin(&name).into();
        }
        Self { graph, node, identity, name, line: identity.line.filter(|&line| line > 0).or(line) }
    }

    /// The `N` of a name that ends in ` #N`.
    pub(super) fn number(&self) -> Option<u32> {
        self.identity.name.rsplit_once(" #")?.1.parse().ok()
    }

    /// Its total and self cost.
    pub(super) fn costs(&self) -> (Cost, Cost) {
        let node = self.graph.node(self.node);
        (node.total.cost, node.self_cost)
    }

    pub(super) fn traits(&self) -> Traits<'a> {
        let graph = self.graph;
        let callers = graph.callers(self.node).map(|(node, _)| (true, node));
        let callees = graph.callees(self.node).map(|(node, _)| (false, node));
        let mut neighbours: Vec<_> = (callers.chain(callees))
            .map(|(is_caller, node)| (is_caller, Self::new(graph, node).name))
            .collect();
        neighbours.sort_unstable();
        neighbours.dedup();
        let node = graph.node(self.node);
        let amount = |cost| graph.event().in_seconds(cost).unwrap_or(graph.event().value(cost));
        let costs = [node.self_cost, node.total.cost].map(|cost| amount(cost).abs());
        Traits { calls: node.calls, costs, neighbours }
    }
}

impl Traits<'_> {
    /// The fraction of their neighbours that two functions share.
    pub(super) fn shared_neighbours(&self, other: &Self) -> f64 {
        let (ours, theirs) = (&self.neighbours, &other.neighbours);
        let (few, many) = if ours.len() < theirs.len() { (ours, theirs) } else { (theirs, ours) };
        let shared = few.iter().filter(|name| many.binary_search(name).is_ok()).count();
        if many.is_empty() { 1.0 } else { shared as f64 / (few.len() + many.len() - shared) as f64 }
    }

    /// From 0 to 10: up to three points for like calls, four for cost and three for neighbours.
    pub(super) fn likeness(&self, other: &Self) -> f64 {
        let ratio = |a: f64, b: f64| if a == b { 1.0 } else { a.min(b) / a.max(b) };
        let calls = match self.calls.zip(other.calls) {
            Some((ours, theirs)) if ours != theirs => 2.0 * ratio(ours as f64, theirs as f64),
            Some(_) => 3.0,
            None => 1.5,
        };
        let cost: f64 = self.costs.iter().zip(other.costs).map(|(&a, b)| ratio(a, b)).sum();
        calls + 2.0 * cost + 3.0 * self.shared_neighbours(other)
    }
}
