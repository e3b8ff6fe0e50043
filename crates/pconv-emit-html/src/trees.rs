//! The trees that flame graphs and treemaps draw.

use pconv_diff::{ChangeTree, Comparison, Sides};
use pconv_model::{Cost, FrameTree, Profile, TreeShape, Weight};
use pconv_style::{palette, printable};
use serde::Serialize;

use crate::costs::unless_blank;
use crate::functions::packed;
use crate::numbering::{Item, Numbering};

/// How many of its widest frames each tree of the first event keeps.
pub(crate) const MAX_FRAMES: usize = 30_000;
/// Narrower frames would be under a pixel even when zoomed in fifty times.
const MIN_SHARE: f64 = 1e-5;

/// Columns by node, in preorder. Node 0 is the root.
#[derive(Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct TreeData {
    pub(crate) depth: Vec<usize>,
    /// A function, or `-1 - n` for `groups[n]`.
    item: Vec<i64>,
    groups: Vec<String>,
    pub(crate) weights: Weights,
    /// By node, the cost of its children that were too narrow to keep. Only a top-down tree of one
    /// profile has it, and only if there are such.
    left_out: Vec<Cost>,
    /// These three are only in a comparison.
    base: Option<Weights>,
    change: Option<Vec<Cost>>,
    color: Option<Vec<u32>>,
    /// Whether narrow frames were left out to keep the page small.
    pub(crate) thinned: bool,
    /// Whether the costs under the root are estimates.
    pub(crate) is_estimate: bool,
}

impl TreeData {
    /// A root and a node for each of a profile's frames, with no weights yet.
    pub(crate) fn outline(frames: &FrameTree, profile: &Profile, numbering: &Numbering) -> Self {
        let is_estimate = profile.header().estimated_paths;
        let mut tree = Self { thinned: frames.is_thinned, is_estimate, ..Self::default() };
        tree.push_node(0, Item::Group("all"));
        for frame in &frames.frames {
            let name = profile.symbols().identity(frame.function).name;
            // Frame `n` is node `n + 1`.
            let depth = frame.parent.map_or(1, |parent| tree.depth[parent + 1] + 1);
            tree.push_node(depth, numbering.item(frame.function, name));
        }
        tree
    }

    /// Adds the next node in preorder, without its weight.
    pub(crate) fn push_node(&mut self, depth: usize, item: Item<'_>) {
        self.depth.push(depth);
        self.item.push(match item {
            Item::Function(index) => index as i64,
            Item::Group(name) => {
                self.groups.push(printable(name).into_owned());
                -(self.groups.len() as i64)
            }
        });
    }

    /// Adds the weights of the next node of a comparison, and the colour for a change so strong.
    pub(crate) fn push_change(&mut self, weights: Sides<Weight>, strength: f64) {
        self.weights.push(weights.new);
        self.base.get_or_insert_default().push(weights.base);
        self.change.get_or_insert_default().push(weights.map(|it| it.cost).delta());
        self.color.get_or_insert_default().push(packed(palette::of_change(strength)));
    }
}

#[derive(Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Weights {
    cost: Vec<Cost>,
    /// The sizes of the boxes, which differ from the costs only if some are negative.
    size: Option<Vec<Cost>>,
}

impl Weights {
    pub(crate) fn push(&mut self, Weight { cost, size }: Weight) {
        if size != cost || self.size.is_some() {
            self.size.get_or_insert_with(|| self.cost.clone()).push(size);
        }
        self.cost.push(cost);
    }
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct StackTrees {
    top_down: TreeData,
    bottom_up: TreeData,
}

/// Makes the trees of a profile that has stacks.
pub(crate) struct Trees<'a> {
    pub(crate) profile: &'a Profile,
    pub(crate) numbering: &'a Numbering,
    pub(crate) max_frames: usize,
}

impl Trees<'_> {
    /// The trees of one event, and the frames of the top-down one.
    pub(crate) fn of_event(&self, event: usize) -> (StackTrees, FrameTree) {
        self.both(|shape| {
            let frames = FrameTree::new(self.profile, event, shape);
            let mut tree = TreeData::outline(&frames, self.profile, self.numbering);
            tree.weights.push(Weight { cost: self.profile.total(event).cost, size: frames.width });
            for frame in &frames.frames {
                tree.weights.push(Weight { cost: frame.total, size: frame.width });
            }
            if !shape.from_leaves {
                tree.left_out = costs_left_out(&frames);
            }
            (tree, frames)
        })
    }

    /// The same for a comparison, where the profile is the union of its stacks.
    pub(crate) fn of_changes(&self, comparison: &Comparison<'_>) -> (StackTrees, FrameTree) {
        self.both(|shape| {
            let ChangeTree { tree: frames, changes } = comparison.change_tree(self.profile, shape);
            let mut tree = TreeData::outline(&frames, self.profile, self.numbering);
            for change in changes {
                tree.push_change(change.weights, change.strength);
            }
            (tree, frames)
        })
    }

    fn both(
        &self,
        build: impl Fn(TreeShape) -> (TreeData, FrameTree) + Sync,
    ) -> (StackTrees, FrameTree) {
        let shape = |from_leaves| TreeShape {
            from_leaves,
            min_share: MIN_SHARE,
            max_depth: None,
            max_frames: Some(self.max_frames),
        };
        let ((top_down, frames), (bottom_up, _)) =
            rayon::join(|| build(shape(false)), || build(shape(true)));
        (StackTrees { top_down, bottom_up }, frames)
    }
}

/// By node, the part of its total that is neither its self cost nor in a child that the tree has.
fn costs_left_out(tree: &FrameTree) -> Vec<Cost> {
    let mut left_out = vec![0];
    for frame in &tree.frames {
        left_out.push(frame.total - frame.self_cost);
        if let Some(parent) = frame.parent {
            left_out[parent + 1] -= frame.total;
        }
    }
    unless_blank(left_out)
}
