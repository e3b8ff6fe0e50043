//! The top-down and bottom-up trees of calls.

use pconv_diff::{ChangeTree, Comparison};
use pconv_model::{FrameTree, Profile, TreeShape, Weight};
use pconv_style::palette;

use crate::data::{Item, StackTrees, Tree};

/// Narrower frames would be under a pixel even when zoomed in fifty times.
const MIN_SHARE: f64 = 1e-5;

/// Trees of a profile that has stacks.
pub(crate) struct Trees<'a> {
    pub(crate) profile: &'a Profile,
    /// How many functions the page has. Unfolding may have added one.
    pub(crate) functions: usize,
    /// How many of the widest frames each tree keeps.
    pub(crate) max_frames: usize,
}

impl Trees<'_> {
    /// The trees of one event.
    pub(crate) fn of_event(&self, event: usize) -> StackTrees {
        self.both(|shape| {
            let frames = FrameTree::new(self.profile, event, shape);
            let mut tree = self.outline(&frames);
            tree.weights.push(Weight { cost: self.profile.total(event).cost, size: frames.width });
            for frame in &frames.frames {
                tree.weights.push(Weight { cost: frame.total, size: frame.width });
            }
            tree
        })
    }

    /// The trees of a comparison, where the profile is the union of its stacks.
    pub(crate) fn of_changes(&self, comparison: &Comparison<'_>) -> StackTrees {
        self.both(|shape| {
            let ChangeTree { tree: frames, changes } = comparison.change_tree(self.profile, shape);
            let mut tree = self.outline(&frames);
            for change in changes {
                tree.push_change(change.weights, palette::of_change(change.strength));
            }
            tree
        })
    }

    fn both(&self, build: impl Fn(TreeShape) -> Tree + Sync) -> StackTrees {
        let shape = |from_leaves| TreeShape {
            from_leaves,
            min_share: MIN_SHARE,
            max_depth: None,
            max_frames: Some(self.max_frames),
        };
        let (top_down, bottom_up) = rayon::join(|| build(shape(false)), || build(shape(true)));
        StackTrees { estimated_paths: self.profile.header().estimated_paths, top_down, bottom_up }
    }

    /// A root and a node for each frame, with no weights yet.
    fn outline(&self, frames: &FrameTree) -> Tree {
        let mut tree = Tree::default();
        tree.push_node(0, Item::Group("all"));
        tree.thinned = frames.is_thinned;
        let mut depths: Vec<usize> = Vec::with_capacity(frames.frames.len());
        for frame in &frames.frames {
            let depth = frame.parent.map_or(1, |parent| depths[parent] + 1);
            depths.push(depth);
            let item = match frame.function.index() {
                known if known < self.functions => Item::Function(known),
                _ => Item::Group(self.profile.symbols().identity(frame.function).name),
            };
            tree.push_node(depth, item);
        }
        tree
    }
}
