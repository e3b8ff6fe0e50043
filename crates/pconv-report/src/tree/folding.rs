//! Chooses the rows of a tree that people read.

use pconv_model::{CallTree, Package, Packages};

/// A library frame with this share of its cost in itself is worth a row.
const NOTABLE_SELF_SHARE: f64 = 0.25;

/// A node that is shown.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Row {
    pub(super) node: usize,
    /// The number of rows above it on its path.
    pub(super) depth: usize,
    /// Whether frames are left out between it and the row that it hangs from.
    pub(super) skips: bool,
    /// Whether a later row hangs from the same row.
    pub(super) has_next_sibling: bool,
}

/// The rows, depth first. With `packages`, the inside of each chain of library frames is left out:
/// a chain keeps the frame by which own code enters it, and those where it branches or ends.
pub(super) fn rows(tree: &CallTree, packages: Option<&Packages>) -> Vec<Row> {
    let children = tree.children();
    let is_folded = |index: usize| {
        let node = &tree.nodes[index];
        let (Some(packages), Some(parent)) = (packages, node.parent) else { return false };
        let parent = &tree.nodes[parent];
        // A profile of bare names does not say what is a library, and its frames may be the user's.
        let is_library = |function| {
            !packages.is_own(function) && packages.package(function).name != Package::UNKNOWN
        };
        let is_inside = is_library(node.function) && is_library(parent.function);
        let own_share = node.self_cost.cost.abs() as f64 / node.total.cost.abs().max(1) as f64;
        is_inside && children[index].len() == 1 && own_share < NOTABLE_SELF_SHARE
    };

    let mut rows = Vec::new();
    let mut pending = Vec::new();
    let queue = |pending: &mut Vec<Row>, siblings: &[usize], depth: usize| {
        for (place, &node) in siblings.iter().enumerate().rev() {
            pending.push(Row {
                node,
                depth,
                skips: tree.nodes[node].is_indirect,
                has_next_sibling: place + 1 < siblings.len(),
            });
        }
    };
    queue(&mut pending, &children[tree.nodes.len()], 0);
    while let Some(mut row) = pending.pop() {
        while is_folded(row.node) {
            row.node = children[row.node][0];
            row.skips = true;
        }
        queue(&mut pending, &children[row.node], row.depth + 1);
        rows.push(row);
    }
    rows
}
