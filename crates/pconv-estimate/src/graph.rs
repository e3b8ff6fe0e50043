//! The call graph, with the indexes and cycles that the later steps look up.

use std::cmp::Reverse;
use std::ops::Range;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use smallvec::SmallVec;

use crate::{Call, CallGraph, Cost, Node};

/// A short list. Most functions have one or two callers and callees, which take no allocation.
pub(crate) type Indexes = SmallVec<[usize; 2]>;

/// A call graph in which a root leads to every node.
#[derive(Clone)]
pub(crate) struct Graph<'a> {
    pub(crate) nodes: Vec<Node<'a>>,
    /// Sorted by callee, then by caller.
    pub(crate) calls: Vec<Call>,
    /// By node, where the calls to it start in `calls`; then the end of `calls`.
    first_call: Vec<usize>,
    /// By node, the calls that it makes.
    pub(crate) calls_from: Vec<Indexes>,
    pub(crate) groups: Groups,
    /// The sum of the self costs.
    pub(crate) total: Cost,
}

impl<'a> Graph<'a> {
    pub(crate) fn new(CallGraph { nodes, mut calls, .. }: CallGraph<'a>) -> Self {
        calls.sort_by_key(|call| (call.callee, call.caller));
        let mut first_call = vec![0; nodes.len() + 1];
        let mut calls_from = vec![Indexes::new(); nodes.len()];
        for (index, call) in calls.iter().enumerate() {
            first_call[call.callee + 1] += 1;
            calls_from[call.caller].push(index);
        }
        for node in 0..nodes.len() {
            first_call[node + 1] += first_call[node];
        }
        let groups = Groups::new(&nodes, &calls);
        let total = nodes.iter().map(|node| node.self_cost).sum();
        let mut graph = Self { nodes, calls, first_call, calls_from, groups, total };
        graph.root_the_unreached();
        graph
    }

    /// Where the calls to a node are in `calls`.
    pub(crate) fn calls_to(&self, node: usize) -> Range<usize> {
        self.first_call[node]..self.first_call[node + 1]
    }

    /// Makes a root of the largest node of each part that no root leads to, so that all cost has a
    /// way to the top.
    fn root_the_unreached(&mut self) {
        let mut is_reached = vec![false; self.nodes.len()];
        for node in 0..self.nodes.len() {
            if self.nodes[node].is_root {
                self.mark_reached(node, &mut is_reached);
            }
        }
        let mut unreached: Vec<usize> =
            (0..self.nodes.len()).filter(|&it| !is_reached[it]).collect();
        unreached.sort_by_key(|&it| Reverse((self.groups.of_node[it], self.nodes[it].total)));
        for node in unreached {
            if !is_reached[node] {
                self.nodes[node].is_root = true;
                self.mark_reached(node, &mut is_reached);
            }
        }
    }

    fn mark_reached(&self, start: usize, is_reached: &mut [bool]) {
        let mut pending = vec![start];
        while let Some(node) = pending.pop() {
            if !std::mem::replace(&mut is_reached[node], true) {
                pending.extend(self.calls_from[node].iter().map(|&it| self.calls[it].callee));
            }
        }
    }
}

/// The strongly connected components. A group of more than one node is a cycle.
#[derive(Clone)]
pub(crate) struct Groups {
    /// The nodes of each group in ascending order. Callees come before their callers.
    pub(crate) members: Vec<Vec<usize>>,
    of_node: Vec<usize>,
}

impl Groups {
    /// Where a function is in a cycle with another, all of its nodes join one group, since the
    /// function's total binds them together.
    fn new(nodes: &[Node], calls: &[Call]) -> Self {
        let ends = calls.iter().map(|call| (call.caller, call.callee));
        // By node, the first node of the same function.
        let mut first: Vec<usize> = (0..nodes.len()).collect();
        for node in 1..nodes.len() {
            if nodes[node].function == nodes[node - 1].function {
                first[node] = first[node - 1];
            }
        }
        let mut others: Vec<usize> = (0..nodes.len()).filter(|&it| first[it] != it).collect();
        if !others.is_empty() {
            let between_functions = ends.clone().map(|(from, to)| (first[from], first[to]));
            let functions = Self::of_edges(nodes.len(), between_functions);
            others.retain(|&node| functions.members[functions.of_node[first[node]]].len() > 1);
        }
        let ties = others.iter().flat_map(|&node| [(node - 1, node), (node, node - 1)]);
        Self::of_edges(nodes.len(), ends.chain(ties))
    }

    fn of_edges(count: usize, edges: impl Iterator<Item = (usize, usize)>) -> Self {
        let mut graph = DiGraph::<(), ()>::with_capacity(count, edges.size_hint().0);
        for _ in 0..count {
            graph.add_node(());
        }
        graph.extend_with_edges(edges.map(|(from, to)| (from as u32, to as u32)));
        let mut groups = Self { members: Vec::new(), of_node: vec![0; count] };
        // petgraph's Tarjan recurses as deep as the graph; its Kosaraju does not.
        for component in kosaraju_scc(&graph) {
            let mut members: Vec<usize> = component.into_iter().map(NodeIndex::index).collect();
            members.sort_unstable();
            for &node in &members {
                groups.of_node[node] = groups.members.len();
            }
            groups.members.push(members);
        }
        groups
    }

    /// Whether a call lies on a cycle.
    pub(crate) fn contains(&self, call: &Call) -> bool {
        self.of_node[call.caller] == self.of_node[call.callee]
    }
}
