//! The path that the most cost takes, without the frames that only pass it on.

use std::collections::HashSet;

use crate::{Attribution, CallGraph, CallTree, Error, TreeLimits, TreeNode};

/// The path ends where no callee has this share of the total.
const LEAST_SHARE: f64 = 0.05;
/// A library frame that passes on all but this share of the total is a wrapper.
const WRAPPER_SHARE: f64 = 0.02;

/// From the costliest root, always into the costliest callee.
#[derive(Clone, Debug)]
pub struct HotPath {
    frames: Vec<TreeNode>,
    /// By frame, how much it tells. Wrappers have 0.
    worth: Vec<f64>,
}

/// A frame of the path that is shown.
#[derive(Clone, Copy, Debug)]
pub struct PathStep {
    /// The function, and its cost on the path.
    pub node: TreeNode,
    /// Whether frames are left out before it.
    pub skips: bool,
}

impl HotPath {
    /// `graph` is the whole graph of the same profile.
    pub fn new(attribution: &Attribution<'_>, graph: &CallGraph<'_>) -> Result<Self, Error> {
        // Recursion and frameworks split one cost among many paths, which would each look small.
        let attribution = &attribution.with_own_paths(&[])?.without_recursion()?;
        let limits = TreeLimits { min_share: LEAST_SHARE, max_nodes: None };
        let tree = CallTree::from_roots(attribution, graph, limits);
        // The largest child of a node comes right after it.
        let is_on_path = |&(index, node): &(usize, &TreeNode)| node.parent == index.checked_sub(1);
        let path = tree.nodes.iter().enumerate().take_while(is_on_path);
        let frames: Vec<TreeNode> = path.map(|(_, node)| *node).collect();

        let whole: f64 = attribution.costs().iter().map(|cost| cost.abs() as f64).sum();
        let is_own = |node: &TreeNode| attribution.packages().is_own(node.function);
        let last_own = frames.iter().rposition(is_own);
        let mut seen = HashSet::new();
        let mut worth = Vec::with_capacity(frames.len());
        for (index, node) in frames.iter().enumerate() {
            let passed_on = frames.get(index + 1).map_or(0, |next| next.total.cost);
            let kept = (node.total.cost.abs() - passed_on.abs()).max(0) as f64 / whole.max(1.0);
            let is_new = seen.insert(node.function);
            let enters_library = index > 0 && is_own(&frames[index - 1]);
            // Shares are under 1, so whole numbers rank the reasons and the share breaks ties.
            let reason = if index + 1 == frames.len() || Some(index) == last_own {
                4.0
            } else if last_own.is_some_and(|own| index == own + 1) {
                3.0
            } else if !is_new {
                0.0
            } else if is_own(node) {
                2.0
            } else if kept >= WRAPPER_SHARE || (index == 0 && last_own.is_none()) {
                1.0
            } else if enters_library {
                0.5
            } else {
                0.0
            };
            worth.push(if reason > 0.0 { reason + kept } else { 0.0 });
        }
        Ok(Self { frames, worth })
    }

    /// At most `most` frames: those that tell the most, in the order of the path.
    pub fn steps(&self, most: usize) -> Vec<PathStep> {
        let mut kept: Vec<usize> =
            (0..self.frames.len()).filter(|&it| self.worth[it] > 0.0).collect();
        kept.sort_by(|&a, &b| self.worth[b].total_cmp(&self.worth[a]));
        kept.truncate(most);
        kept.sort_unstable();
        let mut steps = Vec::new();
        let mut next = 0;
        for index in kept {
            let node = self.frames[index];
            steps.push(PathStep { node, skips: index > next || node.is_indirect });
            next = index + 1;
        }
        steps
    }
}
