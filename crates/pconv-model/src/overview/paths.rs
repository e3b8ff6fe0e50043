//! Stacks reduced to the frames that matter for the overview.

use std::collections::HashMap;
use std::hash::Hash;

use foldhash::fast::RandomState;

use crate::Cost;

/// The item of the root, which stands for all stacks.
pub(super) const ALL: usize = 0;

/// A frame, reached along one path of frames.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct PathNode {
    /// A lower index. The root, which is the first node, is its own parent.
    pub(super) parent: usize,
    /// What the frame is, by a number that the maker of the tree chose.
    pub(super) item: usize,
    /// No frame was left out between the parent and this one.
    pub(super) is_direct: bool,
}

/// A prefix tree with one root.
#[derive(Clone, Debug)]
pub(super) struct PathTree {
    pub(super) nodes: Vec<PathNode>,
    /// By node, the cost that goes no further.
    pub(super) costs: Vec<Cost>,
}

impl PathTree {
    pub(super) fn new() -> Self {
        Self { nodes: vec![PathNode { parent: 0, item: ALL, is_direct: true }], costs: vec![0] }
    }

    pub(super) fn push(&mut self, node: PathNode) -> usize {
        self.nodes.push(node);
        self.costs.push(0);
        self.nodes.len() - 1
    }

    /// The tree with each item renumbered by `keep`, or left out with its cost going to its
    /// parent. Paths that become alike are merged, and so is an item with its own repeats.
    pub(super) fn keeping(&self, keep: impl Fn(usize) -> Option<usize>) -> Self {
        let mut tree = Self::new();
        tree.costs[0] = self.costs[0];
        let mut known = HashMap::<PathNode, usize, RandomState>::default();
        // By old node, the new one that takes its cost, and whether it was kept itself.
        let mut places = Vec::with_capacity(self.nodes.len());
        places.push((0, true));
        for (node, &cost) in self.nodes.iter().zip(&self.costs).skip(1) {
            let (parent, is_parent_kept) = places[node.parent];
            let place = match keep(node.item) {
                None => (parent, false),
                Some(item) if tree.nodes[parent].item == item => (parent, true),
                Some(item) => {
                    let new =
                        PathNode { parent, item, is_direct: node.is_direct && is_parent_kept };
                    (*known.entry(new).or_insert_with(|| tree.push(new)), true)
                }
            };
            tree.costs[place.0] += cost;
            places.push(place);
        }
        tree
    }

    /// By node, the cost of all paths through it.
    pub(super) fn inclusive_costs(&self) -> Vec<Cost> {
        let mut inclusive = self.costs.clone();
        for (index, node) in self.nodes.iter().enumerate().skip(1).rev() {
            inclusive[node.parent] += inclusive[index];
        }
        inclusive
    }

    /// By item, the cost of the paths that hold it, each counted once.
    pub(super) fn totals(&self, items: usize) -> Vec<Cost> {
        let mut totals = vec![0; items];
        let repeats = self.nearest_alike(|node| node.item);
        for (index, cost) in self.inclusive_costs().into_iter().enumerate() {
            if repeats[index].is_none() {
                totals[self.nodes[index].item] += cost;
            }
        }
        totals
    }

    /// By node, the nearest node above it that has the same key.
    pub(super) fn nearest_alike<K: Hash + Eq>(
        &self,
        key: impl Fn(&PathNode) -> K,
    ) -> Vec<Option<usize>> {
        let mut first_child = vec![None; self.nodes.len()];
        let mut next_sibling = vec![None; self.nodes.len()];
        for (index, node) in self.nodes.iter().enumerate().skip(1) {
            next_sibling[index] = first_child[node.parent].replace(index);
        }
        let mut alike = vec![None; self.nodes.len()];
        let mut innermost = HashMap::<K, Option<usize>, RandomState>::default();
        let mut at = 0;
        loop {
            if let Some(child) = first_child[at] {
                first_child[at] = next_sibling[child];
                alike[child] = innermost.insert(key(&self.nodes[child]), Some(child)).flatten();
                at = child;
            } else if at == 0 {
                return alike;
            } else {
                innermost.insert(key(&self.nodes[at]), alike[at]);
                at = self.nodes[at].parent;
            }
        }
    }
}
