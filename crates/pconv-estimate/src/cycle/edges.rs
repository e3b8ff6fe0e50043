//! A cycle of the call graph, as edges between its members.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::HashMap;

use crate::arcs::{Arc, Entrance};
use crate::cost::saturating_sum;
use crate::graph::{Graph, Indexes};
use crate::pairing::{FROM_OUTSIDE, Pairs};
use crate::{Call, Cost, Node};

/// The profile total is cut into about this many samples. With half as many, totals are 0.7 points
/// further off.
const SAMPLES: Cost = 2048;
/// Where cycles lead into each other, the same cost passes several. Samples grow so that there is
/// never more work than for this many cycles that each hold the whole profile.
const WHOLE_CYCLES: Cost = 3;
/// The most edges in a sample's path, which keeps the work linear in very deep cycles.
pub(super) const LONGEST_PATH: usize = 400;

/// The cost of a usual sample.
pub(crate) fn sample_size(graph: &Graph) -> Cost {
    let total = graph.total;
    let largest = |members: &Vec<usize>| {
        let totals = members.iter().map(|&node| graph.nodes[node].total);
        totals.max().unwrap_or(0).clamp(0, total)
    };
    let cycles = graph.groups.members.iter().filter(|members| members.len() > 1);
    (total.max(saturating_sum(cycles.map(largest)) / WHOLE_CYCLES) / SAMPLES).max(1)
}

/// What an edge stands for.
#[derive(Clone, Copy)]
pub(crate) enum Origin {
    /// A call of the graph between two members.
    Inner(usize),
    /// One of the entrances.
    Entrance(usize),
    /// One of the exits.
    Exit(usize),
    /// The self cost of a member that is not stated for any of its callers.
    SelfCost,
}

/// A call into, inside or out of a cycle. Members are numbered from 0, and `None` is outside.
pub(crate) struct Edge {
    pub(crate) origin: Origin,
    pub(super) caller: Option<usize>,
    pub(super) callee: Option<usize>,
    /// The call of the graph that it stands for.
    call: Option<usize>,
    pub(super) cost: Cost,
    /// The part of `cost` that goes no further inside the cycle.
    pub(super) ending: Cost,
    pub(super) is_made_once: bool,
}

/// One cycle of the graph, with the calls that enter and leave it.
pub(crate) struct Cycle<'a> {
    graph: &'a Graph<'a>,
    pairs: &'a Pairs,
    pub(super) members: Vec<&'a Node<'a>>,
    /// The most costly come first, here and in the two lists below.
    pub(crate) edges: Vec<Edge>,
    /// By member, the edges to it.
    pub(super) edges_to: Vec<Indexes>,
    /// By member, the edges from it.
    pub(super) edges_from: Vec<Indexes>,
    /// By member, the last edge of the likeliest path from an entrance to it.
    pub(super) likeliest_edge: Vec<usize>,
    /// By member, the length of that path.
    pub(super) depth: Vec<usize>,
    /// By member.
    is_small: Vec<bool>,
    pub(super) sample_size: Cost,
    pub(super) profile_total: Cost,
}

impl<'a> Cycle<'a> {
    /// `exits` has each call out of the cycle, with the node that makes it.
    pub(crate) fn new(
        graph: &'a Graph<'a>,
        pairs: &'a Pairs,
        nodes: &[usize],
        entrances: &[Entrance],
        exits: &[(usize, Arc)],
        sample_size: Cost,
    ) -> Self {
        let mut cycle = Self {
            graph,
            pairs,
            members: nodes.iter().map(|&node| &graph.nodes[node]).collect(),
            edges: edges(graph, nodes, entrances, exits),
            edges_to: vec![Indexes::new(); nodes.len()],
            edges_from: vec![Indexes::new(); nodes.len()],
            likeliest_edge: vec![0; nodes.len()],
            depth: vec![0; nodes.len()],
            is_small: Vec::new(),
            sample_size,
            profile_total: graph.total,
        };
        for (index, edge) in cycle.edges.iter().enumerate() {
            if let Some(callee) = edge.callee {
                cycle.edges_to[callee].push(index);
            }
            if let Some(caller) = edge.caller {
                cycle.edges_from[caller].push(index);
            }
        }
        cycle.find_likeliest_paths();
        for (member, &depth) in cycle.members.iter().zip(&cycle.depth) {
            cycle.is_small.push(member.total < sample_size || depth > LONGEST_PATH / 2);
        }
        cycle
    }

    pub(super) fn call(&self, edge: usize) -> Option<&Call> {
        self.edges[edge].call.map(|call| &self.graph.calls[call])
    }

    /// A cost as a number of usual samples, which is the unit of the fit.
    pub(super) fn in_samples(&self, cost: Cost) -> f32 {
        cost as f32 / self.sample_size as f32
    }

    /// Whether a member is too small, or lies too deep, for samples to start at it.
    pub(super) fn is_small_member(&self, member: usize) -> bool {
        self.is_small[member]
    }

    pub(super) fn is_small_call(&self, edge: usize) -> bool {
        let Edge { caller, cost, .. } = self.edges[edge];
        cost < self.sample_size || caller.is_some_and(|member| self.is_small_member(member))
    }

    /// By edge, the edge further up under which it was most likely made.
    pub(super) fn made_under(&self) -> Vec<Option<usize>> {
        // The key is a call of the graph, and for a call from the top also its callee.
        let mut edge_of = HashMap::default();
        for (index, edge) in self.edges.iter().enumerate() {
            if edge.cost >= self.sample_size && edge.callee.is_some() {
                edge_of.insert(edge.call.ok_or(edge.callee), index);
            }
        }
        let outer = |edge: &Edge| match self.pairs.made_under[edge.call?]? {
            FROM_OUTSIDE => edge_of.get(&Err(edge.caller)).copied(),
            call => edge_of.get(&Ok(call)).copied(),
        };
        self.edges.iter().map(outer).collect()
    }

    /// Dijkstra's algorithm, where an edge's chance is its share of the calls to its callee.
    fn find_likeliest_paths(&mut self) {
        // A call that cost nothing may still be the only way to a member.
        let weight = |edge: usize| self.edges[edge].cost as f64 + 1e-6;
        let incoming: Vec<f64> =
            self.edges_to.iter().map(|edges| edges.iter().map(|&it| weight(it)).sum()).collect();
        let mut best = vec![-1.0; self.members.len()];
        let entrances: Indexes =
            (0..self.edges.len()).filter(|&edge| self.edges[edge].caller.is_none()).collect();
        // Chances are kept as bits, which have the same order as long as they are not negative.
        let mut frontier = BinaryHeap::from([(1.0_f64.to_bits(), None::<usize>)]);
        while let Some((bits, caller)) = frontier.pop() {
            let (edges, depth) = match caller {
                Some(member) if bits < f64::to_bits(best[member]) => continue,
                Some(member) => (&self.edges_from[member], self.depth[member]),
                None => (&entrances, 0),
            };
            for &edge in edges {
                let Some(callee) = self.edges[edge].callee else { continue };
                let chance = f64::from_bits(bits) * (weight(edge) / incoming[callee]);
                if chance > best[callee] {
                    best[callee] = chance;
                    self.likeliest_edge[callee] = edge;
                    self.depth[callee] = depth + 1;
                    frontier.push((chance.to_bits(), Some(callee)));
                }
            }
        }
    }
}

/// Every edge, the most costly first. The endings add up to all that the members spend.
fn edges(
    graph: &Graph,
    nodes: &[usize],
    entrances: &[Entrance],
    exits: &[(usize, Arc)],
) -> Vec<Edge> {
    let members: HashMap<usize, usize> = nodes.iter().copied().zip(0..).collect();
    let member = |node: usize| members.get(&node).copied();
    let inner: usize = nodes.iter().map(|&node| graph.calls_to(node).len()).sum();
    let mut edges = Vec::with_capacity(inner + exits.len() + nodes.len());
    let edge = |origin, caller, callee, call: Option<usize>, cost| {
        let is_made_once = call.is_some_and(|call| graph.calls[call].is_made_once());
        Edge { origin, caller, callee, call, cost, ending: cost, is_made_once }
    };
    for (index, &Entrance { node, call, cost }) in entrances.iter().enumerate() {
        edges.push(edge(Origin::Entrance(index), None, member(node), call, cost));
    }
    for index in nodes.iter().flat_map(|&node| graph.calls_to(node)) {
        let Call { caller, callee, cost, .. } = graph.calls[index];
        if graph.groups.contains(&graph.calls[index]) {
            edges.push(edge(
                Origin::Inner(index),
                member(caller),
                member(callee),
                Some(index),
                cost,
            ));
        }
    }
    for (index, &(node, arc)) in exits.iter().enumerate() {
        let call = arc.call.map(|call| call as usize);
        edges.push(edge(Origin::Exit(index), member(node), None, call, arc.amount));
    }

    // What ends on an edge to a member is the member's self cost under that caller.
    let mut self_costs: Vec<Cost> = nodes.iter().map(|&node| graph.nodes[node].self_cost).collect();
    for edge in &mut edges {
        if let Some(callee) = edge.callee {
            let stated = edge.call.map_or(0, |call| graph.calls[call].self_cost);
            edge.ending = stated.min(edge.cost).min(self_costs[callee]).max(0);
            self_costs[callee] -= edge.ending;
        }
    }
    for (member, cost) in self_costs.into_iter().enumerate().filter(|&(_, cost)| cost > 0) {
        edges.push(edge(Origin::SelfCost, Some(member), None, None, cost));
    }
    edges.sort_by_cached_key(|edge| Reverse(edge.cost));
    edges
}
