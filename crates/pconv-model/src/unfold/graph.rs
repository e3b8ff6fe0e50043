//! The figures of one event that unfolding works from.

use std::ops::Range;

use crate::{CallGraph, Cost, Cycles, Error, LocationId, apportion};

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
    /// `frames` has each function's frame. See [`Edges::is_nested`](crate::Edges::is_nested).
    pub(super) fn new(source: &CallGraph<'_>, frames: &[LocationId], nested: bool) -> Self {
        let mut order: Vec<_> = (0..frames.len()).map(|n| (source.identity(n), n)).collect();
        order.sort_unstable();
        let mut rank = vec![0; order.len()];
        order.iter().enumerate().for_each(|(place, &(_, node))| rank[node] = place);

        let mut graph = Self {
            functions: Vec::new(),
            calls: Vec::new(),
            first_call: vec![0],
            has_totals: true,
        };
        for &(_, node) in &order {
            let start = graph.calls.len();
            let mut incoming: Cost = 0;
            for (caller, call) in source.callers(node) {
                let cost = call.total.cost;
                incoming = incoming.saturating_add(cost);
                if caller != node {
                    graph.calls.push(Call { caller: rank[caller], callee: rank[node], cost });
                }
            }
            graph.calls[start..].sort_unstable_by_key(|call| call.caller);
            graph.first_call.push(graph.calls.len());

            let figures = source.node(node);
            let may_recur = match figures.primitive_calls {
                Some(primitive) => figures.calls != Some(primitive),
                None => !(nested && figures.total.exact && incoming <= figures.total.cost),
            };
            graph.functions.push(Function {
                frame: frames[node],
                own: figures.self_cost,
                total: figures.total.cost,
                root: figures.root,
                may_recur: may_recur || figures.root,
            });
        }
        graph
    }

    /// Adds a function with the self cost `untraced`, called by those whose total is more than
    /// their self cost and their calls explain.
    pub(super) fn add_untraced(&mut self, frame: LocationId, untraced: Cost) -> Result<(), Error> {
        let mut magnitudes = self.functions.iter().map(|function| function.own.abs());
        magnitudes.try_fold(untraced, Cost::checked_add).ok_or(Error::Overflow)?;

        let mut gaps: Vec<Cost> =
            self.functions.iter().map(|it| it.total.saturating_sub(it.own).max(0)).collect();
        for call in &self.calls {
            gaps[call.caller] = gaps[call.caller].saturating_sub(call.cost).max(0);
        }
        let callee = self.functions.len();
        if gaps.iter().any(|&gap| gap > 0) {
            let shares = apportion(untraced, &gaps).enumerate().filter(|&(_, cost)| cost > 0);
            self.calls.extend(shares.map(|(caller, cost)| Call { caller, callee, cost }));
        }
        self.first_call.push(self.calls.len());
        let (own, total) = (untraced, untraced);
        self.functions.push(Function { frame, own, total, root: false, may_recur: false });
        Ok(())
    }

    /// Where the calls to a function are in `calls`.
    pub(super) fn calls_to(&self, function: usize) -> Range<usize> {
        self.first_call[function]..self.first_call[function + 1]
    }

    pub(super) fn cycles(&self) -> Cycles {
        Cycles::new(self.functions.len(), self.calls.iter().map(|call| (call.caller, call.callee)))
    }
}

/// A sum that stops at the ends of the range. Only self costs are known not to overflow.
pub(super) fn saturating_sum(costs: impl IntoIterator<Item = Cost>) -> Cost {
    costs.into_iter().fold(0, Cost::saturating_add)
}
