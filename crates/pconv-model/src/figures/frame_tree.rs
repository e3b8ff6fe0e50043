//! The tree of frames that a flame graph draws.

mod widest;

use foldhash::HashMap;

use crate::{Body, Cost, FunctionId, Profile, StackId, Stacks, Symbols};

/// A function, reached along one path of functions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame {
    /// The index of the frame that it stands on.
    pub parent: Option<usize>,
    /// The function.
    pub function: FunctionId,
    /// The cost of the stacks that pass through the frame.
    pub total: Cost,
    /// The cost of the stacks that go no further.
    pub self_cost: Cost,
    /// Like `total`, with each stack's cost counted by its magnitude. Never zero.
    pub width: Cost,
}

/// Which frames a [`FrameTree`] has. The default is every frame, from the roots.
#[derive(Clone, Copy, Debug, Default)]
pub struct TreeShape {
    /// A frame's children are its callers rather than its callees.
    pub from_leaves: bool,
    /// Frames narrower than this share of the whole are left out.
    pub min_share: f64,
    /// Frames that have this many below them are left out.
    pub max_depth: Option<usize>,
    /// Only this many of the widest frames are kept. The others take no time or memory.
    pub max_frames: Option<usize>,
}

/// A sum of costs, and the sum of their magnitudes, which is the size of its box.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Weight {
    /// The sum of the costs.
    pub cost: Cost,
    /// The sum of their magnitudes.
    pub size: Cost,
}

impl Weight {
    /// The weight of one cost.
    pub fn of(cost: Cost) -> Self {
        Self { cost, size: cost.saturating_abs() }
    }
}

impl std::ops::AddAssign for Weight {
    fn add_assign(&mut self, other: Self) {
        self.cost = self.cost.saturating_add(other.cost);
        self.size = self.size.saturating_add(other.size);
    }
}

/// The stacks of one event, merged by function.
#[derive(Clone, Debug, Default)]
pub struct FrameTree {
    /// Depth first, with siblings in the order of their [identities](crate::Identity). The cost of
    /// a frame that was left out is still in its parent's total.
    pub frames: Vec<Frame>,
    /// The width of all stacks.
    pub width: Cost,
    /// Whether [`TreeShape::max_depth`] left frames out.
    pub is_cut: bool,
    /// Whether [`TreeShape::max_frames`] did.
    pub is_thinned: bool,
    /// Whether a frame's children are its callers.
    pub from_leaves: bool,
}

/// Cost that has got as far as a node of the stacks.
#[derive(Clone, Copy)]
struct Cursor {
    /// The place of the node's function in the order of identities.
    rank: u32,
    node: StackId,
    total: Cost,
    width: Cost,
}

impl FrameTree {
    /// The tree of a profile that has stacks; see [`Profile::unfolded`]. Edges give an empty tree.
    pub fn new(profile: &Profile, event: usize, shape: TreeShape) -> Self {
        let Body::Stacks(stacks) = profile.body() else { return Self::default() };
        Self::of_costs(profile, stacks.costs(event), shape)
    }

    /// The same for other costs by stack node.
    pub fn of_costs(profile: &Profile, costs: &[Cost], shape: TreeShape) -> Self {
        let Body::Stacks(stacks) = profile.body() else { return Self::default() };
        let source = Source::new(profile.symbols(), stacks, costs, shape.from_leaves);
        let width: Cost = costs.iter().map(|cost| cost.abs()).sum();
        let narrowest = ((width as f64 * shape.min_share).ceil() as Cost).max(1);
        let mut tree = Self { width, from_leaves: shape.from_leaves, ..Self::default() };

        if !shape.from_leaves && narrowest == 1 && shape.max_frames.is_none() {
            // Nearly every stack gets a frame, and a list that doubled would waste half its memory.
            tree.frames.reserve_exact(costs.len());
        }

        // The end of `cursors` holds the children that are still to come of each open frame.
        let mut cursors = source.first_cursors();
        let mut open: Vec<(Option<usize>, usize)> = vec![(None, 0)];
        cursors.sort_unstable_by_key(|cursor| !cursor.rank);
        let mut group = Vec::new();
        while let Some(&(parent, start)) = open.last() {
            let Some(&last) = cursors[start..].last() else {
                open.pop();
                continue;
            };
            let first = start + cursors[start..].partition_point(|it| it.rank > last.rank);
            group.clear();
            group.extend(cursors.drain(first..));
            let width = group.iter().map(|cursor| cursor.width).sum();
            if width < narrowest {
                continue;
            }
            if shape.max_depth.is_some_and(|depth| open.len() > depth) {
                tree.is_cut = true;
                continue;
            }
            if shape.max_frames == Some(tree.frames.len()) {
                tree.keep_widest(profile, &source, shape, narrowest, tree.frames.len());
                break;
            }
            let total = group.iter().map(|cursor| cursor.total).sum();
            let self_cost = group.iter().map(|&cursor| source.advance(cursor, &mut cursors)).sum();
            cursors[first..].sort_unstable_by_key(|cursor| !cursor.rank);
            open.push((Some(tree.frames.len()), first));
            let function = profile.symbols().function_at(stacks.node(last.node).location);
            tree.frames.push(Frame { parent, function, total, self_cost, width });
        }
        tree
    }

    /// What the same frames weigh in any event of the profile that the tree was made from: first
    /// the whole profile, and then each frame.
    pub fn weights(&self, profile: &Profile, event: usize) -> Vec<Weight> {
        let mut weights = vec![Weight::default(); self.frames.len() + 1];
        let Body::Stacks(stacks) = profile.body() else { return weights };
        let costs = stacks.costs(event);
        for (row, &cost) in self.rows_of_stacks(profile, costs).into_iter().zip(costs) {
            weights[row] += Weight::of(cost);
        }
        for (index, frame) in self.frames.iter().enumerate().rev() {
            let weight = weights[index + 1];
            weights[row_of_parent(frame)] += weight;
        }
        weights
    }

    /// By stack node that has one of `costs`, the last of its frames that the tree has. Frame `n`
    /// is row `n + 1`, and row 0 is the whole profile.
    pub fn rows_of_stacks(&self, profile: &Profile, costs: &[Cost]) -> Vec<usize> {
        let stacks = profile.stacks();
        let mut children: HashMap<(usize, FunctionId), usize> = HashMap::default();
        for (index, frame) in self.frames.iter().enumerate() {
            children.insert((row_of_parent(frame), frame.function), index + 1);
        }
        // One step along a stack. `Err` holds the last row, once the stack has left the tree.
        let step = |row: usize, location| {
            let function = profile.symbols().function_at(location);
            children.get(&(row, function)).copied().ok_or(row)
        };

        let mut reached: Vec<Result<usize, usize>> = Vec::with_capacity(stacks.nodes().len());
        for (index, (node, &cost)) in stacks.nodes().iter().zip(costs).enumerate() {
            let end = if !self.from_leaves {
                let start = node.parent.map_or(Ok(0), |parent| reached[parent.index()]);
                start.and_then(|row| step(row, node.location))
            } else if cost == 0 {
                Ok(0)
            } else {
                stacks.frames(StackId::from_index(index)).try_fold(0, step)
            };
            reached.push(end);
        }
        reached.into_iter().map(|(Ok(row) | Err(row))| row).collect()
    }
}

fn row_of_parent(frame: &Frame) -> usize {
    frame.parent.map_or(0, |parent| parent + 1)
}

struct Source<'a> {
    stacks: &'a Stacks,
    costs: &'a [Cost],
    /// By location.
    ranks: Vec<u32>,
    /// By node. Only the way down needs it.
    subtrees: Option<Vec<Subtree>>,
}

#[derive(Clone, Copy, Default)]
struct Subtree {
    first_child: Option<StackId>,
    next_sibling: Option<StackId>,
    total: Cost,
    width: Cost,
}

impl<'a> Source<'a> {
    fn new(symbols: &Symbols, stacks: &'a Stacks, costs: &'a [Cost], from_leaves: bool) -> Self {
        let mut order: Vec<FunctionId> = symbols.function_ids().collect();
        order.sort_unstable_by(|&a, &b| symbols.order(a, b));
        let mut rank_of = vec![0; order.len()];
        order.iter().zip(0..).for_each(|(function, rank)| rank_of[function.index()] = rank);
        let ranks = symbols.locations().iter().map(|at| rank_of[at.function.index()]).collect();
        Self { stacks, costs, ranks, subtrees: (!from_leaves).then(|| subtrees(stacks, costs)) }
    }

    fn cursor(&self, node: StackId, total: Cost, width: Cost) -> Cursor {
        Cursor { rank: self.ranks[self.stacks.node(node).location.index()], node, total, width }
    }

    fn first_cursors(&self) -> Vec<Cursor> {
        let first = |index: usize| {
            let node = StackId::from_index(index);
            let cost = self.costs[index];
            match &self.subtrees {
                None => (cost != 0).then(|| self.cursor(node, cost, cost.abs())),
                Some(subtrees) => (self.stacks.node(node).parent.is_none())
                    .then(|| self.cursor(node, subtrees[index].total, subtrees[index].width)),
            }
        };
        (0..self.costs.len()).filter_map(first).collect()
    }

    /// Appends the cursors one frame further on, and gives the cost that goes no further.
    fn advance(&self, from: Cursor, cursors: &mut Vec<Cursor>) -> Cost {
        let Some(subtrees) = &self.subtrees else {
            let parent = self.stacks.node(from.node).parent;
            cursors.extend(parent.map(|parent| self.cursor(parent, from.total, from.width)));
            return if parent.is_none() { from.total } else { 0 };
        };
        let mut child = subtrees[from.node.index()].first_child;
        while let Some(node) = child {
            let Subtree { next_sibling, total, width, .. } = subtrees[node.index()];
            cursors.push(self.cursor(node, total, width));
            child = next_sibling;
        }
        self.costs[from.node.index()]
    }
}

fn subtrees(stacks: &Stacks, costs: &[Cost]) -> Vec<Subtree> {
    let alone = |&cost: &Cost| Subtree { total: cost, width: cost.abs(), ..Subtree::default() };
    let mut subtrees: Vec<Subtree> = costs.iter().map(alone).collect();
    for (index, node) in stacks.nodes().iter().enumerate().rev() {
        if let Some(parent) = node.parent {
            let Subtree { total, width, .. } = subtrees[index];
            let parent = &mut subtrees[parent.index()];
            parent.total += total;
            parent.width += width;
            subtrees[index].next_sibling = parent.first_child.replace(StackId::from_index(index));
        }
    }
    subtrees
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Event, Header, Identity, StacksBuilder, Unit};

    /// Each frame as its path, total, self cost and width. A frame's line is its place in the list.
    fn frames(shape: TreeShape) -> Vec<String> {
        let mut builder = StacksBuilder::default();
        for (line, (stack, cost)) in (1..).zip([("mb", 4), ("mab", 2), ("m", 1), ("ma", -3)]) {
            let names = (0..stack.len()).map(|at| Identity::named(&stack[at..=at]));
            let frames: Vec<_> =
                names.map(|it| builder.symbols.add_frame(it, Some(line))).collect();
            let stack = builder.stack(frames);
            builder.add(stack, 0, cost).unwrap();
        }
        let header = Header::new("test", vec![Event::new("memory", Unit::Bytes)]);
        let profile = builder.finish(header).unwrap();
        let mut paths: Vec<String> = Vec::new();
        let describe = |frame: &Frame| {
            let above = frame.parent.map_or("", |parent| &paths[parent]);
            let path = format!("{above}{}", profile.symbols().identity(frame.function).name);
            paths.push(path.clone());
            format!("{path} {} {} {}", frame.total, frame.self_cost, frame.width)
        };
        FrameTree::new(&profile, 0, shape).frames.iter().map(describe).collect()
    }

    #[test]
    fn frames_merge_by_function_from_either_end() {
        let down = frames(TreeShape::default());
        assert_eq!(down, ["m 4 1 10", "ma -1 -3 5", "mab 2 2 2", "mb 4 4 4"]);
        let up = frames(TreeShape { from_leaves: true, ..TreeShape::default() });
        let expected = "a -3 0 3,am -3 -3 3,b 6 0 6,ba 2 0 2,bam 2 2 2,bm 4 4 4,m 1 1 1";
        assert_eq!(up.join(","), expected);
    }

    #[test]
    fn narrow_and_deep_frames_are_left_out() {
        let wide = frames(TreeShape { min_share: 0.45, ..TreeShape::default() });
        assert_eq!(wide, ["m 4 1 10", "ma -1 -3 5"]);
        assert_eq!(frames(TreeShape { max_depth: Some(1), ..TreeShape::default() }), ["m 4 1 10"]);
        let widest = frames(TreeShape { max_frames: Some(3), ..TreeShape::default() });
        assert_eq!(widest, ["m 4 1 10", "ma -1 -3 5", "mb 4 4 4"]);
    }
}
