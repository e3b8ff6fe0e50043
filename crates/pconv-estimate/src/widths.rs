//! Keeps every function about as narrow as its exact total, also where the input contradicts itself.
//!
//! cProfile keeps one entry for a module that was loaded twice, but the calls of both loads. When
//! it misses a return, callees outlast their callers. No stacks made of the stated calls fit such
//! totals, so the cost that a function has no room for moves up beside it.

use std::iter::successors;

use crate::graph::Graph;
use crate::{Cost, Stack};

/// A function is narrowed if it is too wide by the profile total divided by this. That is just
/// under the two points that the manual promises, and more than the fit leaves of a sound input.
const TOO_WIDE: Cost = 52;

pub(crate) fn narrow(graph: &Graph, stacks: Vec<Stack>) -> Vec<Stack> {
    let count = graph.nodes.iter().map(|node| node.function as usize + 1).max().unwrap_or(0);
    let mut limits = vec![Cost::MAX; count];
    let tree = Tree::new(&stacks);
    let widths = widths(&stacks, &tree, count);
    for node in &graph.nodes {
        let function = node.function as usize;
        if let Some(total) = node.exact_total.map(|total| total.max(0))
            && widths[function] - total > graph.total / TOO_WIDE + 1
        {
            // Self cost cannot move, so room is kept for it.
            limits[function] = limits[function].min(total) - node.self_cost;
        }
    }
    if limits.iter().all(|&limit| limit == Cost::MAX) {
        return stacks;
    }
    copy_within_limits(&stacks, tree, &limits)
}

/// By function, the cost of the stacks that have it.
fn widths(stacks: &[Stack], tree: &Tree, functions: usize) -> Vec<Cost> {
    let mut widths = vec![0; functions];
    let mut open_frames = vec![0_u32; functions];
    let mut next = tree.first_root;
    while let Some(mut row) = next {
        let function = stacks[row as usize].function as usize;
        if open_frames[function] == 0 {
            widths[function] += tree.totals[row as usize];
        }
        open_frames[function] += 1;
        next = tree.first_child[row as usize];
        while next.is_none() {
            open_frames[stacks[row as usize].function as usize] -= 1;
            next = tree.next_sibling[row as usize];
            let Some(parent) = stacks[row as usize].parent else { break };
            row = parent;
        }
    }
    widths
}

/// The links that lead down a tree of stacks. All lists are by row.
struct Tree {
    totals: Vec<Cost>,
    first_root: Option<u32>,
    first_child: Vec<Option<u32>>,
    next_sibling: Vec<Option<u32>>,
}

impl Tree {
    fn new(stacks: &[Stack]) -> Self {
        let mut tree = Self {
            totals: stacks.iter().map(|stack| stack.self_cost).collect(),
            first_root: None,
            first_child: vec![None; stacks.len()],
            next_sibling: vec![None; stacks.len()],
        };
        for (row, stack) in stacks.iter().enumerate().rev() {
            let first = match stack.parent {
                Some(parent) => {
                    tree.totals[parent as usize] += tree.totals[row];
                    &mut tree.first_child[parent as usize]
                }
                None => &mut tree.first_root,
            };
            tree.next_sibling[row] = first.replace(row as u32);
        }
        tree
    }
}

/// A step of a walk down the tree.
enum Visit {
    /// Copies `amount` of a row's total, under a row of the copy.
    Open {
        row: usize,
        parent: Option<u32>,
        amount: Cost,
    },
    Close {
        function: usize,
    },
}

/// Copies the stacks, and leaves out a function's frame wherever it would pass its limit.
fn copy_within_limits(stacks: &[Stack], tree: Tree, limits: &[Cost]) -> Vec<Stack> {
    let Tree { totals: mut total_left, first_root, first_child, next_sibling } = tree;
    let siblings = |first: Option<u32>| {
        successors(first, |&row| next_sibling[row as usize]).map(|row| row as usize)
    };
    let mut self_left: Vec<Cost> = stacks.iter().map(|stack| stack.self_cost).collect();
    let mut pending: Vec<Visit> = siblings(first_root)
        .map(|row| Visit::Open { row, parent: None, amount: total_left[row] })
        .collect();
    pending.reverse();
    let mut copy = Vec::with_capacity(stacks.len());
    let mut widths = vec![0; limits.len()];
    let mut open_frames = vec![0_u32; limits.len()];
    let mut inside = Vec::new();
    while let Some(visit) = pending.pop() {
        let (row, parent, mut amount) = match visit {
            Visit::Open { amount: 0, .. } => continue,
            Visit::Open { row, parent, amount } => (row, parent, amount),
            Visit::Close { function } => {
                open_frames[function] -= 1;
                continue;
            }
        };
        let function = stacks[row].function as usize;
        let self_cost = take(&mut self_left[row], amount);
        amount -= self_cost;
        let frame = Some(copy.len() as u32);
        copy.push(Stack { parent, self_cost, ..stacks[row] });

        let mut room = amount;
        if open_frames[function] == 0 {
            room = limits[function].saturating_sub(widths[function]).clamp(0, amount);
            widths[function] += self_cost + room;
        }
        open_frames[function] += 1;
        for child in siblings(first_child[row]) {
            let taken = take(&mut amount, total_left[child]);
            total_left[child] -= taken;
            let kept = take(&mut room, taken);
            inside.push(Visit::Open { row: child, parent: frame, amount: kept });
            if kept < taken {
                pending.push(Visit::Open { row: child, parent, amount: taken - kept });
            }
        }
        pending.push(Visit::Close { function });
        pending.append(&mut inside);
    }
    copy
}

/// Takes as much of `wanted` from `supply` as that has.
fn take(supply: &mut Cost, wanted: Cost) -> Cost {
    let taken = wanted.min(*supply);
    *supply -= taken;
    taken
}
