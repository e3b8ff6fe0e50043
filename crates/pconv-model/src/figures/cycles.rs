//! The cycles of a call graph.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use crate::{Edges, Symbols};

/// Functions grouped so that two share a group if each can reach the other.
///
/// A function outside any cycle is a group of one. Groups are numbered callees first.
#[derive(Clone, Debug)]
pub struct Cycles {
    group_of: Vec<usize>,
    groups: Vec<Vec<usize>>,
}

impl Cycles {
    /// Groups the functions `0..count`, given each call's caller and callee.
    pub fn new(count: usize, calls: impl IntoIterator<Item = (usize, usize)>) -> Self {
        let calls = calls.into_iter();
        let mut graph = DiGraph::<(), ()>::with_capacity(count, calls.size_hint().0);
        for _ in 0..count {
            graph.add_node(());
        }
        for (caller, callee) in calls {
            graph.add_edge(NodeIndex::new(caller), NodeIndex::new(callee), ());
        }
        // petgraph's Tarjan recurses as deep as the graph; its Kosaraju does not.
        let groups: Vec<Vec<usize>> = (kosaraju_scc(&graph).into_iter())
            .map(|group| group.into_iter().map(NodeIndex::index).collect())
            .collect();
        let mut group_of = vec![0; count];
        for (number, group) in groups.iter().enumerate() {
            group.iter().for_each(|&function| group_of[function] = number);
        }
        Self { group_of, groups }
    }

    /// Every group's functions, callees first.
    pub fn groups(&self) -> &[Vec<usize>] {
        &self.groups
    }

    /// The number of a function's group.
    pub(crate) fn group_of(&self, function: usize) -> usize {
        self.group_of[function]
    }

    /// Whether the function is in a cycle with another one.
    pub(crate) fn has_company(&self, function: usize) -> bool {
        self.groups[self.group_of[function]].len() > 1
    }

    /// Whether a call lies on a cycle, as a call of a function to itself does.
    pub fn contains(&self, caller: usize, callee: usize) -> bool {
        self.group_of[caller] == self.group_of[callee]
    }

    /// Marks the sites on cycles as estimates.
    pub(crate) fn mark_sites(&self, symbols: &Symbols, edges: &mut Edges) {
        for site in &mut edges.sites {
            site.exact &=
                !self.contains(symbols.function_at(site.from).index(), site.callee.index());
        }
    }
}
