//! The top-down and bottom-up trees of calls.

use std::cmp::Reverse;
use std::collections::HashMap;

use pconv_model::{Body, Frame, FrameTree, Profile, StackId, TreeShape};

use crate::data::{Item, StackTrees, Tree, Weight};

/// Narrower frames would be under a pixel even when zoomed in fifty times.
const MIN_SHARE: f64 = 1e-5;

/// Trees of a profile that has stacks.
pub(crate) struct Trees<'a> {
    pub(crate) profile: &'a Profile,
    /// The event that decides which frames are kept.
    pub(crate) event: usize,
    /// In a comparison, the events of the base and of the new side.
    pub(crate) sides: Option<[usize; 2]>,
    /// How many functions the page has. Unfolding may have added one.
    pub(crate) functions: usize,
    /// How many of the widest frames each tree keeps.
    pub(crate) max_frames: usize,
}

impl Trees<'_> {
    pub(crate) fn build(&self) -> StackTrees {
        let (top_down, bottom_up) = rayon::join(|| self.tree(false), || self.tree(true));
        StackTrees { estimated_paths: self.profile.header().estimated_paths, top_down, bottom_up }
    }

    fn tree(&self, from_leaves: bool) -> Tree {
        let shape = TreeShape { from_leaves, min_share: MIN_SHARE, ..TreeShape::default() };
        let whole = FrameTree::new(self.profile, self.event, shape);
        let frames = widest(whole.frames, self.max_frames);
        let sides = self.sides.map(|events| self.weigh(&frames, events, from_leaves));
        let weights = |node: usize, own: Weight| match &sides {
            Some(sides) => (sides[node][1], Some(sides[node][0])),
            None => (own, None),
        };

        let mut tree = Tree::default();
        let root = Weight { cost: self.profile.total(self.event).cost, size: whole.width };
        let (now, base) = weights(0, root);
        tree.push(0, Item::Group("all"), now, base);
        let mut depths: Vec<usize> = Vec::with_capacity(frames.len());
        for (index, frame) in frames.iter().enumerate() {
            depths.push(frame.parent.map_or(1, |parent| depths[parent] + 1));
            let item = match frame.function.index() {
                known if known < self.functions => Item::Function(known),
                _ => Item::Group(self.profile.symbols().identity(frame.function).name),
            };
            let (now, base) = weights(index + 1, Weight { cost: frame.total, size: frame.width });
            tree.push(depths[index], item, now, base);
        }
        tree
    }

    /// The weights in two other events: of the root, and then of each frame.
    fn weigh(&self, frames: &[Frame], events: [usize; 2], from_leaves: bool) -> Vec<[Weight; 2]> {
        let mut weights = vec![[Weight::default(); 2]; frames.len() + 1];
        let Body::Stacks(stacks) = self.profile.body() else { return weights };
        let children: HashMap<_, usize, foldhash::fast::RandomState> = (frames.iter().zip(1..))
            .map(|(frame, node)| ((frame.parent.map_or(0, |at| at + 1), frame.function), node))
            .collect();
        let mut path = Vec::new();
        for index in 0..stacks.nodes().len() {
            let costs = events.map(|event| stacks.costs(event)[index]);
            if costs == [0, 0] {
                continue;
            }
            let locations = stacks.frames(StackId::from_index(index));
            path.clear();
            path.extend(locations.map(|at| self.profile.symbols().function_at(at)));
            if !from_leaves {
                path.reverse();
            }
            let mut functions = path.iter();
            let next = |&node: &usize| children.get(&(node, *functions.next()?)).copied();
            for node in std::iter::successors(Some(0), next) {
                weights[node].iter_mut().zip(costs).for_each(|(weight, cost)| weight.add(cost));
            }
        }
        weights
    }
}

/// The `count` widest frames, in their order. A frame is never wider than its parent, nor before it.
fn widest(frames: Vec<Frame>, count: usize) -> Vec<Frame> {
    if frames.len() <= count {
        return frames;
    }
    let rank = |index: usize| (Reverse(frames[index].width), index);
    let mut ranks: Vec<_> = (0..frames.len()).map(rank).collect();
    let first_dropped = *ranks.select_nth_unstable(count).1;
    let kept: Vec<usize> = (0..frames.len()).filter(|&index| rank(index) < first_dropped).collect();
    let renumbered = |&index: &usize| {
        let parent = frames[index].parent.and_then(|parent| kept.binary_search(&parent).ok());
        Frame { parent, ..frames[index] }
    };
    kept.iter().map(renumbered).collect()
}

#[cfg(test)]
mod tests {
    use pconv_model::FunctionId;

    use super::*;

    #[test]
    fn the_widest_frames_keep_their_parents() {
        let frame = |(parent, width)| {
            let function = FunctionId::from_index(0);
            Frame { parent, function, total: width, self_cost: 0, width }
        };
        let frames = [(None, 1), (None, 5), (Some(1), 1), (Some(1), 4), (Some(3), 4)].map(frame);
        assert_eq!(widest(frames.into(), 2), [(None, 5), (Some(0), 4)].map(frame));
    }
}
