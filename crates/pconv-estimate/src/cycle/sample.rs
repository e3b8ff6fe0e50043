//! A piece of cost, and its path through the cycle.

use crate::Cost;

/// The way from a sample up to an entrance of the cycle, or to a single call.
#[derive(Clone, Default, PartialEq, Eq)]
pub(super) struct Path {
    /// Innermost first.
    pub(super) edges: Vec<usize>,
    /// The single call whose path leads on from here.
    pub(super) under: Option<usize>,
}

/// Cost that takes one path. It is a part of what ends on an edge, the subtrees of some small
/// calls, or a single call, which holds the samples under it.
#[derive(Clone, Default)]
pub(super) struct Sample {
    /// The member from which the path goes up, or `None` if `edge` is an entrance.
    pub(super) start: Option<usize>,
    /// The edge from `start` that the cost is on, unless it is that of small calls.
    pub(super) edge: Option<usize>,
    /// The cost that ends on `edge`.
    pub(super) ending: Cost,
    /// The first steps of its small calls.
    pub(super) subtrees: Vec<usize>,
    /// About how many stacks those make.
    pub(super) stacks: usize,
    /// All of its cost, in usual samples.
    pub(super) size: f32,
    /// The totals that it counts for on any path, each with the amount.
    pub(super) below: Vec<(usize, f32)>,
    pub(super) path: Path,
}
