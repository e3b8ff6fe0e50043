//! The widest frames of a tree that has too many, found without building the rest.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{Cursor, Frame, FrameTree, Source, TreeShape};
use crate::{Cost, Lists, Profile};

/// A frame that may be kept. The widest comes first, and of equally wide ones the lowest.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    width: Cost,
    depth: Reverse<usize>,
    parent: Reverse<Option<usize>>,
    rank: Reverse<u32>,
    /// Where its cursors start and end.
    cursors: (usize, usize),
}

impl FrameTree {
    /// Replaces the frames by the `count` widest that are no narrower than `narrowest`.
    pub(super) fn keep_widest(
        &mut self,
        profile: &Profile,
        source: &Source<'_>,
        shape: TreeShape,
        narrowest: Cost,
        count: usize,
    ) {
        let mut cursors = source.first_cursors();
        let mut candidates = BinaryHeap::new();
        let mut offer =
            |group: &mut [Cursor], mut start: usize, parent, depth, heap: &mut BinaryHeap<_>| {
                group.sort_unstable_by_key(|cursor| cursor.rank);
                for same in group.chunk_by(|a, b| a.rank == b.rank) {
                    let width = same.iter().map(|cursor| cursor.width).sum();
                    let cursors = (start, start + same.len());
                    start += same.len();
                    if width < narrowest {
                        continue;
                    }
                    if shape.max_depth.is_some_and(|most| depth >= most) {
                        self.is_cut = true;
                        continue;
                    }
                    let rank = Reverse(same[0].rank);
                    heap.push(Candidate {
                        width,
                        depth: Reverse(depth),
                        parent: Reverse(parent),
                        rank,
                        cursors,
                    });
                }
            };
        offer(&mut cursors, 0, None, 0, &mut candidates);

        let mut frames: Vec<(Frame, u32)> = Vec::with_capacity(count);
        let mut next = Vec::new();
        while frames.len() < count
            && let Some(Candidate { width, depth, parent, rank, cursors: (start, end) }) =
                candidates.pop()
        {
            let group = &cursors[start..end];
            let total = group.iter().map(|cursor| cursor.total).sum();
            let self_cost = group.iter().map(|&cursor| source.advance(cursor, &mut next)).sum();
            let function =
                profile.symbols().function_at(source.stacks.node(group[0].node).location);
            // On the way up from the leaves no group grows, so each reuses its parent's place.
            let place = if next.len() <= group.len() { start } else { cursors.len() };
            offer(&mut next, place, Some(frames.len()), depth.0 + 1, &mut candidates);
            if place == start {
                cursors[start..start + next.len()].copy_from_slice(&next);
                next.clear();
            } else {
                cursors.append(&mut next);
            }
            frames.push((Frame { parent: parent.0, function, total, self_cost, width }, rank.0));
        }
        self.is_thinned = !candidates.is_empty();
        self.frames = depth_first(&frames);
    }
}

/// The frames depth first, with siblings in the order of their ranks.
fn depth_first(frames: &[(Frame, u32)]) -> Vec<Frame> {
    let mut by_rank: Vec<u32> = (0..frames.len() as u32).collect();
    by_rank.sort_unstable_by_key(|&index| Reverse(frames[index as usize].1));
    let top = frames.len();
    let pairs =
        by_rank.iter().map(|&index| (frames[index as usize].0.parent.unwrap_or(top), index));
    let children = Lists::new(top + 1, pairs);

    let mut ordered = Vec::with_capacity(frames.len());
    let mut pending: Vec<_> = children[top].iter().map(|&index| (index as usize, None)).collect();
    while let Some((index, parent)) = pending.pop() {
        pending.extend(children[index].iter().map(|&child| (child as usize, Some(ordered.len()))));
        ordered.push(Frame { parent, ..frames[index].0 });
    }
    ordered
}
