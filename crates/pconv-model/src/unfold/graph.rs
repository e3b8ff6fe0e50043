//! The figures of one event that unfolding works from.

use std::ops::Range;

use crate::{CallGraph, Cost, Cycles, Edges, LocationId, Node};

/// A function's figures.
#[derive(Clone, Copy)]
pub(super) struct Function {
    pub(super) frame: LocationId,
    pub(super) own: Cost,
    pub(super) total: Cost,
    pub(super) root: bool,
    /// False where the profile proves that the function was never on the stack twice.
    pub(super) may_recur: bool,
}

/// All calls from one function to another.
#[derive(Clone, Copy)]
pub(super) struct Call {
    pub(super) caller: usize,
    pub(super) callee: usize,
    pub(super) cost: Cost,
}

/// A call graph without direct recursion. Functions are numbered in the order of their identities,
/// so that the result does not depend on the order of the input.
#[derive(Clone)]
pub(super) struct Graph {
    pub(super) functions: Vec<Function>,
    /// Sorted by callee, then by caller.
    pub(super) calls: Vec<Call>,
    /// By function, where its callers start in `calls`; then the end of `calls`.
    first_call: Vec<usize>,
    /// Whether the totals are worth fitting paths to.
    pub(super) has_totals: bool,
}

impl Graph {
    /// `frames` has each function's frame, and `edges` is what `source` was made from.
    pub(super) fn new(source: &CallGraph<'_>, edges: &Edges, frames: &[LocationId]) -> Self {
        let mut order: Vec<_> = (0..frames.len()).map(|n| (source.identity(n), n)).collect();
        order.sort_unstable();
        let mut rank = vec![0; order.len()];
        order.iter().enumerate().for_each(|(place, &(_, node))| rank[node] = place);

        let may_recur = may_recur(source, edges);
        let function = |&(_, node): &(_, usize)| {
            let Node { self_cost: own, total, root, .. } = *source.node(node);
            let (frame, may_recur) = (frames[node], may_recur[node]);
            Function { frame, own, total: total.cost, root, may_recur }
        };
        let call = |(caller, callee, call): (usize, usize, &crate::Call)| {
            let cost = call.total.cost;
            (caller != callee).then_some(Call { caller: rank[caller], callee: rank[callee], cost })
        };
        let mut graph = Self {
            functions: order.iter().map(function).collect(),
            calls: source.calls().filter_map(call).collect(),
            first_call: Vec::new(),
            has_totals: true,
        };
        graph.adopt_generators(|function| order[function].0);
        graph.index_calls();
        graph
    }

    /// Sorts `calls`, and finds where each function's are.
    pub(super) fn index_calls(&mut self) {
        self.calls.sort_unstable_by_key(|call| (call.callee, call.caller));
        let start = |function| self.calls.partition_point(|call| call.callee < function);
        self.first_call = (0..=self.functions.len()).map(start).collect();
    }

    /// Where the calls to a function are in `calls`.
    pub(super) fn calls_to(&self, function: usize) -> Range<usize> {
        self.first_call[function]..self.first_call[function + 1]
    }

    pub(super) fn cycles(&self) -> Cycles {
        Cycles::new(self.functions.len(), self.calls.iter().map(|call| (call.caller, call.callee)))
    }
}

/// By function, false where the profile proves that it was never on the stack twice.
fn may_recur(source: &CallGraph<'_>, edges: &Edges) -> Vec<bool> {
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

/// A sum that stops at the ends of the range. Only self costs are known not to overflow.
pub(super) fn saturating_sum(costs: impl IntoIterator<Item = Cost>) -> Cost {
    costs.into_iter().fold(0, Cost::saturating_add)
}
