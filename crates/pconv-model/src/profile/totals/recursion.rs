//! Which functions were never on the stack twice.

use crate::{CallGraph, Cost, Edges, Node};

/// By function, false where the profile proves that it was never on the stack twice.
pub(crate) fn may_recur(source: &CallGraph<'_>, edges: &Edges) -> Vec<bool> {
    let mut incoming: Vec<Cost> = vec![0; source.nodes().len()];
    for (site, &cost) in edges.sites().iter().zip(edges.site_costs(source.event_index())) {
        let sum = &mut incoming[site.callee.index()];
        *sum = sum.saturating_add(cost);
    }
    let judge = |(node, incoming): (&Node, Cost)| match node.primitive_calls {
        Some(primitive) => node.calls != Some(primitive),
        // Where nested calls count again, they add up to more than the total.
        None => node.root || !edges.is_nested() || !node.total.exact || incoming > node.total.cost,
    };
    source.nodes().zip(incoming).map(judge).collect()
}
