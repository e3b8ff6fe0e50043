//! The stacks that the rows of the table of samples refer to.

use std::cmp::Reverse;
use std::collections::HashMap;

use pconv_model::{Lists, Profile, Stacks};

/// The stacks by function, in preorder, under a root that stands for all.
pub(crate) struct SampleTree {
    pub(crate) depth: Vec<usize>,
    /// The function, or -1 for the root.
    pub(crate) item: Vec<i64>,
    pub(crate) node_of_stack: Vec<usize>,
    pub(crate) is_pruned: bool,
}

impl SampleTree {
    /// Keeps the roots, and about `most` of the nodes with the largest share of any event.
    pub(crate) fn new(profile: &Profile, stacks: &Stacks, events: &[usize], most: usize) -> Self {
        // Stacks that differ only in their lines become one. Each has its parent and its item.
        let mut merged: Vec<(usize, i64)> = vec![(0, -1)];
        let mut numbers = HashMap::new();
        let mut merged_of: Vec<usize> = Vec::with_capacity(stacks.nodes().len());
        for node in stacks.nodes() {
            let parent = node.parent.map_or(0, |parent| merged_of[parent.index()]);
            let item = profile.symbols().function_at(node.location).index() as i64;
            merged_of.push(*numbers.entry((parent, item)).or_insert_with(|| {
                merged.push((parent, item));
                merged.len() - 1
            }));
        }

        let mut sizes = vec![0.0; merged.len()];
        for &event in events {
            let whole: f64 = stacks.costs(event).iter().map(|&cost| (cost as f64).abs()).sum();
            for (&number, &cost) in merged_of.iter().zip(stacks.costs(event)) {
                sizes[number] += (cost as f64).abs() / whole.max(1.0);
            }
        }
        for number in (1..merged.len()).rev() {
            sizes[merged[number].0] += sizes[number];
        }
        // A parent is at least as large as its child and comes first, so it is kept if that is.
        let mut largest: Vec<usize> = (0..merged.len()).collect();
        largest.sort_by_key(|&number| Reverse(sizes[number].to_bits()));
        let mut is_kept: Vec<bool> = merged.iter().map(|&(parent, _)| parent == 0).collect();
        for &number in largest.iter().take(most) {
            is_kept[number] = true;
        }

        let kept = (1..merged.len()).filter(|&number| is_kept[number]);
        let children = Lists::new(merged.len(), kept.map(|number| (merged[number].0, number)));
        let is_pruned = is_kept.contains(&false);
        let mut tree =
            Self { depth: Vec::new(), item: Vec::new(), node_of_stack: Vec::new(), is_pruned };
        let mut node_of = vec![0; merged.len()];
        let mut waiting = vec![(0, 0)];
        while let Some((number, depth)) = waiting.pop() {
            node_of[number] = tree.depth.len();
            tree.depth.push(depth);
            tree.item.push(merged[number].1);
            waiting.extend(children[number].iter().rev().map(|&child| (child, depth + 1)));
        }
        for number in (1..merged.len()).filter(|&number| !is_kept[number]) {
            node_of[number] = node_of[merged[number].0];
        }
        tree.node_of_stack = merged_of.into_iter().map(|number| node_of[number]).collect();
        tree
    }
}
