//! The frames of both sides as one tree, and how strongly each changed.

use pconv_model::{Cost, FrameTree, Profile, TreeShape, Weight};

use crate::{Comparison, Sides, Status, UnionEvent};

/// No change smaller than this share of the base total gets the strongest colour, so that a
/// comparison with nothing but noise looks pale.
const LEAST_SCALE: f64 = 0.1;

/// The tree that a comparison's flame graphs and treemaps draw.
#[derive(Clone, Debug)]
pub struct ChangeTree {
    /// Each stack is as wide as on the side where it costs more, so removed code has frames too.
    pub tree: FrameTree,
    /// The change of the whole profile, and then that of each frame.
    pub changes: Vec<FrameChange>,
}

/// How the cost of one frame changed.
#[derive(Clone, Copy, Debug)]
pub struct FrameChange {
    /// What it weighs on each side.
    pub weights: Sides<Weight>,
    /// From -1 if it was removed to 1 if it was added, and 0 if the change does not count.
    pub strength: f64,
}

impl Comparison<'_> {
    /// The frames of `union`, which is this comparison's [`union_of_stacks`](Self::union_of_stacks).
    pub fn change_tree(&self, union: &Profile, shape: TreeShape) -> ChangeTree {
        let tree = FrameTree::new(union, UnionEvent::Larger as usize, shape);
        let base = tree.weights(union, UnionEvent::Base as usize);
        let new = tree.weights(union, UnionEvent::New as usize);
        // A call graph cannot say which path changed, and repeated runs say what is only noise. In
        // both cases, the frames of a function that is the same overall count as unchanged.
        let paths_are_unsure = union.header().estimated_paths || self.machine_slowdown().is_some();

        let mut changes = Vec::with_capacity(base.len());
        for (row, (base, new)) in base.into_iter().zip(new).enumerate() {
            let function = row.checked_sub(1).map(|frame| tree.frames[frame].function);
            let change = function.and_then(|function| self.changes().get(function.index()));
            let is_steady = paths_are_unsure && change.is_some_and(|it| it.status == Status::Same);
            let weights = Sides { base, new };
            let strength = if is_steady { 0.0 } else { self.strength(weights.map(|it| it.cost)) };
            changes.push(FrameChange { weights, strength });
        }
        ChangeTree { tree, changes }
    }

    /// A change as a share of the larger of its two costs, or 0 if it is within the tolerance.
    pub fn strength(&self, costs: Sides<Cost>) -> f64 {
        if !self.is_beyond_tolerance(costs.delta()) {
            return 0.0;
        }
        costs.delta() as f64 / (costs.base as f64).abs().max((costs.new as f64).abs())
    }

    /// The change of self cost that gets the strongest colour.
    pub fn color_scale(&self) -> f64 {
        let largest = self.changes().first().map_or(0, |change| change.self_cost().delta());
        (largest as f64).abs().max(LEAST_SCALE * self.whole).max(1.0)
    }
}
