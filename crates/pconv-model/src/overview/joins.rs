//! Which boxes follow each other on the stacks, and which of those joins are drawn.

use std::collections::BTreeMap;

use super::paths::{ALL, PathTree};
use crate::Cost;

/// Joins above this share are drawn.
const LEAST_SHARE: f64 = 0.03;

/// Joins that close a cycle, or that only lead from the root, must have this share.
const LEAST_SHARE_ASIDE: f64 = 0.10;

/// The cost of the stacks in which one box follows another, each counted once.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Flow {
    pub(super) cost: Cost,
    /// The part of it with no frame between the two.
    pub(super) direct: Cost,
}

pub(super) type Flows = BTreeMap<(usize, usize), Flow>;

/// The flows between the items of a tree.
pub(super) fn flows(tree: &PathTree) -> Flows {
    let mut flows = Flows::new();
    let repeats = tree.nearest_alike(|node| (tree.nodes[node.parent].item, node.item));
    for (index, cost) in tree.inclusive_costs().into_iter().enumerate().skip(1) {
        let node = tree.nodes[index];
        if repeats[index].is_none() && cost != 0 {
            let flow = flows.entry((tree.nodes[node.parent].item, node.item)).or_default();
            flow.cost += cost;
            flow.direct += if node.is_direct { cost } else { 0 };
        }
    }
    flows
}

/// The joins to draw among `items` boxes, with the depth of each box.
pub(super) struct Joins {
    pub(super) pairs: Vec<(usize, usize)>,
    /// By item, how many boxes the longest way to it passes, itself included and the root not.
    pub(super) depths: Vec<usize>,
}

impl Joins {
    /// First the heaviest way into each box from those that the root already reaches, so that
    /// nothing is an island, and then the other large flows.
    pub(super) fn choose(flows: &Flows, items: usize, whole: Cost) -> Self {
        let mut is_reached = vec![false; items];
        is_reached[ALL] = true;
        let mut pairs = Vec::new();
        loop {
            let leaving =
                flows.iter().filter(|((from, to), _)| is_reached[*from] && !is_reached[*to]);
            // Stacks that the profiler cut short start anywhere, so the root is the last resort.
            let rank = |&(&(from, _), flow): &(&(usize, usize), &Flow)| {
                if from == ALL { flow.cost / 4 } else { flow.cost }
            };
            let Some((&(from, to), _)) = leaving.max_by_key(rank) else { break };
            is_reached[to] = true;
            pairs.push((from, to));
        }

        let mut others: Vec<_> = flows.iter().filter(|(pair, _)| !pairs.contains(pair)).collect();
        others.sort_by_key(|(_, flow)| std::cmp::Reverse(flow.cost));
        let mut backward = Vec::new();
        for (&(from, to), flow) in others {
            let share = flow.cost as f64 / whole as f64;
            if share < LEAST_SHARE {
                break;
            }
            let closes_cycle = depths_from(to, &pairs, items)[from].is_some();
            if closes_cycle && share >= LEAST_SHARE_ASIDE {
                backward.push((from, to));
            } else if !closes_cycle && (from != ALL || share >= LEAST_SHARE_ASIDE) {
                pairs.push((from, to));
            }
        }
        let depths =
            depths_from(ALL, &pairs, items).into_iter().map(|it| it.unwrap_or(0)).collect();
        pairs.extend(backward);
        pairs.sort_unstable();
        Self { pairs, depths }
    }
}

/// By item, the length of the longest way from `start` along pairs that form no cycle.
fn depths_from(start: usize, pairs: &[(usize, usize)], items: usize) -> Vec<Option<usize>> {
    let mut depths = vec![None; items];
    depths[start] = Some(0);
    let mut has_changed = true;
    while has_changed {
        has_changed = false;
        for &(from, to) in pairs {
            let through = depths[from].map(|depth| depth + 1);
            if through > depths[to] {
                depths[to] = through;
                has_changed = true;
            }
        }
    }
    depths
}
