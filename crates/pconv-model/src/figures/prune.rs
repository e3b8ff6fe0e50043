//! Chooses the part of a call graph to draw.

use std::cmp::Reverse;
use std::collections::VecDeque;

use crate::{CallGraph, Cost, Error, Pattern, Profile};

/// What to leave out of a drawn graph. The default leaves out nothing.
#[derive(Clone, Debug, Default)]
pub struct Pruning {
    /// Functions under this percentage of the profile total are dropped.
    pub node_threshold: f64,
    /// Calls under this percentage of the profile total are dropped.
    pub edge_threshold: f64,
    /// If any are given, only these functions and those that they reach are kept.
    pub roots: Vec<Pattern>,
    /// If any are given, only these functions and those that reach them are kept.
    pub leaves: Vec<Pattern>,
    /// How many calls away from a root or leaf a function may be.
    pub depth: Option<usize>,
    /// If any are given, a function stays only if its file starts with one or its object holds one.
    pub paths: Vec<String>,
    /// How many of the hottest functions to keep.
    pub max_nodes: Option<usize>,
}

impl Pruning {
    /// Whether functions are chosen by name or path, and not by their cost alone.
    pub fn selects(&self) -> bool {
        !(self.roots.is_empty() && self.leaves.is_empty() && self.paths.is_empty())
    }
}

/// What pruning left out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pruned {
    /// Functions dropped, for any reason.
    pub nodes: usize,
    /// How many of those only [`Pruning::max_nodes`] dropped.
    pub over_limit: usize,
    /// Calls dropped between functions that stay.
    pub edges: usize,
}

impl<'p> CallGraph<'p> {
    /// The same as [`new`](Self::new) and then [`pruned`](Self::pruned), without building the
    /// calls of functions under the threshold, which are nearly all.
    pub fn new_pruned(
        profile: &'p Profile,
        event: usize,
        pruning: &Pruning,
    ) -> Result<(Self, Pruned), Error> {
        let selects = !(pruning.roots.is_empty() && pruning.leaves.is_empty());
        Self::build(profile, event, false, if selects { 0.0 } else { pruning.node_threshold })
            .pruned(pruning)
    }

    /// Whether a cost is, by magnitude, at least `percent` of the profile total.
    pub(crate) fn reaches(&self, cost: Cost, percent: f64) -> bool {
        // The margin keeps a cost that is exactly at the threshold from being rounded below it.
        cost.unsigned_abs() as f64 * 100.0 >= percent * self.whole as f64 * (1.0 - 1e-12)
    }

    /// The graph without what `pruning` drops. Figures do not change.
    ///
    /// A graph with no cost at all is not cut by thresholds.
    pub fn pruned(&self, pruning: &Pruning) -> Result<(Self, Pruned), Error> {
        let size = |node: usize| self.node(node).size();
        let in_paths = |node: usize| {
            let identity = self.identity(node);
            let is_in = |path: &String| {
                identity.file.is_some_and(|file| file.starts_with(path))
                    || identity.object.is_some_and(|object| object.contains(path))
            };
            let has_place = identity.file.or(identity.object).is_some();
            pruning.paths.is_empty() || !has_place || pruning.paths.iter().any(is_in)
        };
        let mut keep: Vec<bool> = (0..self.nodes().len())
            .map(|node| self.reaches(size(node), pruning.node_threshold) && in_paths(node))
            .collect();

        let is_drawn = |cost: Cost| self.reaches(cost, pruning.edge_threshold);
        for (patterns, downwards) in [(&pruning.roots, true), (&pruning.leaves, false)] {
            if !patterns.is_empty() {
                let selected = Pattern::select(patterns, self.profile)?;
                keep = self.reached(&selected, &keep, downwards, pruning.depth, is_drawn);
            }
        }

        let mut kept: Vec<usize> = (0..keep.len()).filter(|&node| keep[node]).collect();
        let over_limit = kept.len().saturating_sub(pruning.max_nodes.unwrap_or(usize::MAX));
        if over_limit > 0 {
            kept.sort_by_key(|&node| {
                (Reverse((size(node), self.node(node).self_cost)), self.identity(node))
            });
            kept.iter().rev().take(over_limit).for_each(|&node| keep[node] = false);
        }
        let mut edges = 0;
        let graph = self.graph.filter_map(
            |node, figures| keep[node.index()].then_some(*figures),
            |_, call| {
                edges += usize::from(!is_drawn(call.total.cost));
                is_drawn(call.total.cost).then_some(*call)
            },
        );
        let nodes = keep.len() - graph.node_count();
        Ok((Self { graph, ..*self }, Pruned { nodes, over_limit, edges }))
    }

    /// The kept nodes within `depth` drawn calls of the selected functions. If thresholds dropped
    /// all of those, they come back, so that the picture is not empty.
    fn reached(
        &self,
        selected: &[bool],
        keep: &[bool],
        downwards: bool,
        depth: Option<usize>,
        is_drawn: impl Fn(Cost) -> bool,
    ) -> Vec<bool> {
        let is_selected = |node: usize| selected[self.node(node).function.index()];
        let mut queue: VecDeque<(usize, usize)> =
            (0..keep.len()).filter(|&node| is_selected(node)).map(|node| (node, 0)).collect();
        if queue.iter().any(|&(node, _)| keep[node]) {
            queue.retain(|&(node, _)| keep[node]);
        }
        let mut reached = vec![false; keep.len()];
        queue.iter().for_each(|&(node, _)| reached[node] = true);
        while let Some((node, distance)) = queue.pop_front() {
            if depth.is_some_and(|depth| distance >= depth) {
                continue;
            }
            let callees = self.callees(node).filter(|_| downwards);
            for (next, call) in callees.chain(self.callers(node).filter(|_| !downwards)) {
                if keep[next] && !reached[next] && is_drawn(call.total.cost) {
                    reached[next] = true;
                    queue.push_back((next, distance + 1));
                }
            }
        }
        reached
    }
}
