//! Stacks as a prefix tree.

use crate::{Cost, LocationId, Samples, StackId};

/// The last frame of a stack, and the stack above it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StackNode {
    /// The stack of the caller. It has a lower id.
    pub parent: Option<StackId>,
    /// The frame.
    pub location: LocationId,
}

/// A move of a depth-first walk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// Before the node's children.
    Enter(StackId),
    /// After the node's children.
    Leave(StackId),
}

/// Distinct stacks and the cost of each. Shared prefixes are stored once.
#[derive(Clone, Debug, Default)]
pub struct Stacks {
    pub(crate) nodes: Vec<StackNode>,
    /// By event, then by node.
    pub(crate) costs: Vec<Vec<Cost>>,
    /// By node.
    pub(crate) calls: Option<Vec<u64>>,
    pub(crate) samples: Option<Box<Samples>>,
}

impl Stacks {
    /// Every node, by [`StackId::index`]. Parents come before their children.
    pub fn nodes(&self) -> &[StackNode] {
        &self.nodes
    }

    /// A node.
    #[inline]
    pub fn node(&self, id: StackId) -> StackNode {
        self.nodes[id.index()]
    }

    /// By node, the cost of the stack that ends there.
    pub fn costs(&self, event: usize) -> &[Cost] {
        &self.costs[event]
    }

    /// By node, how often its function was called from the stack above it. Samples do not say.
    ///
    /// Where frames have lines, each call is counted on one of its function's nodes.
    pub fn calls(&self) -> Option<&[u64]> {
        self.calls.as_deref()
    }

    /// Whether the stack that ends at a node has any cost.
    pub(crate) fn has_cost(&self, node: usize) -> bool {
        self.costs.iter().any(|costs| costs[node] != 0)
    }

    /// By node, the cost of all stacks that pass through it.
    pub fn inclusive_costs(&self, event: usize) -> Vec<Cost> {
        self.summed_upwards(&self.costs[event])
    }

    fn summed_upwards(&self, costs: &[Cost]) -> Vec<Cost> {
        let mut inclusive = costs.to_vec();
        for (index, node) in self.nodes.iter().enumerate().rev() {
            if let Some(parent) = node.parent {
                inclusive[parent.index()] += inclusive[index];
            }
        }
        inclusive
    }

    /// By node, the sum of `costs` under it, or zero if a node above it has the same key. Added up
    /// by key, these are totals that count each stack once, however deep it recurses.
    ///
    /// `key_of` gives each node a number below `keys`, such as that of its function.
    pub fn outermost_costs(
        &self,
        costs: &[Cost],
        keys: usize,
        key_of: impl Fn(usize) -> usize,
    ) -> Vec<Cost> {
        let mut totals = self.summed_upwards(costs);
        let mut open_frames = vec![0_u32; keys];
        for step in self.walk() {
            match step {
                Step::Enter(node) => {
                    let open = &mut open_frames[key_of(node.index())];
                    if *open > 0 {
                        totals[node.index()] = 0;
                    }
                    *open += 1;
                }
                Step::Leave(node) => open_frames[key_of(node.index())] -= 1,
            }
        }
        totals
    }

    /// By node, the number of frames above it.
    pub(crate) fn depths(&self) -> Vec<u32> {
        let mut depths: Vec<u32> = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            depths.push(node.parent.map_or(0, |parent| depths[parent.index()] + 1));
        }
        depths
    }

    /// How many frames it takes to write out every stack or row that has a cost, sharing no prefix.
    pub fn frames_written_out(&self) -> u64 {
        let depths = self.depths();
        let frames = |node: usize| u64::from(depths[node]) + 1;
        match self.samples.as_ref().and_then(|samples| samples.rows()) {
            Some(rows) => rows.all().iter().map(|row| frames(row.stack.index())).sum(),
            None => (0..depths.len()).filter(|&it| self.has_cost(it)).map(frames).sum(),
        }
    }

    /// The frames of a stack, innermost first.
    pub fn frames(&self, id: StackId) -> impl Iterator<Item = LocationId> {
        std::iter::successors(Some(self.node(id)), |node| node.parent.map(|id| self.node(id)))
            .map(|node| node.location)
    }

    /// Walks the tree depth first, siblings in the order of their ids.
    pub fn walk(&self) -> impl Iterator<Item = Step> {
        let mut first_child = vec![None; self.nodes.len()];
        let mut next_sibling = vec![None; self.nodes.len()];
        let mut first_root = None;
        for id in (0..self.nodes.len()).rev().map(StackId::from_index) {
            let first = match self.node(id).parent {
                Some(parent) => &mut first_child[parent.index()],
                None => &mut first_root,
            };
            next_sibling[id.index()] = first.replace(id);
        }
        std::iter::successors(first_root.map(Step::Enter), move |&step| match step {
            Step::Enter(id) => Some(first_child[id.index()].map_or(Step::Leave(id), Step::Enter)),
            Step::Leave(id) => {
                next_sibling[id.index()].map(Step::Enter).or(self.node(id).parent.map(Step::Leave))
            }
        })
    }
}
