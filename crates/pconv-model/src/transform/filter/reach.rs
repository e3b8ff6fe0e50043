//! What a call graph proves about which functions were ever on a stack with the selected ones.

use std::collections::BinaryHeap;

use crate::{CallGraph, Cost, Figure};

/// Each table is by function.
pub(super) struct Reach {
    /// It is selected, or some of its calls may have been made under a selected function.
    pub(super) may_be_under: Vec<bool>,
    /// It is selected, or every way to it passes a selected function.
    pub(super) is_always_under: Vec<bool>,
    /// It is selected, or some of its calls may have led to a selected function.
    pub(super) may_lead_there: Vec<bool>,
    /// The selected functions that can be reached without passing another.
    outermost: Vec<usize>,
    /// One of those may have been called under another.
    may_overlap: bool,
}

impl Reach {
    /// `is_root` says which functions stacks may start with.
    pub(super) fn new(
        graph: &CallGraph<'_>,
        selected: &[bool],
        is_root: impl Fn(usize) -> bool,
    ) -> Self {
        let all = 0..graph.nodes().len();
        let may_be_under = may_be_under(graph, selected);
        let may_lead_there =
            flood(graph, all.clone().filter(|&it| selected[it]), |function, next| {
                next.extend(graph.callers(function).map(|(caller, _)| caller));
            });
        let is_met = flood(graph, all.clone().filter(|&it| is_root(it)), |function, next| {
            if !selected[function] {
                next.extend(graph.callees(function).map(|(callee, _)| callee));
            }
        });
        let is_always_under =
            all.clone().map(|it| selected[it] || (may_be_under[it] && !is_met[it])).collect();
        let outermost: Vec<usize> = all.filter(|&it| selected[it] && is_met[it]).collect();
        let is_nested = |&function: &usize| {
            graph.callers(function).any(|(caller, _)| caller != function && may_be_under[caller])
        };
        let may_overlap = outermost.len() > 1 && outermost.iter().any(is_nested);
        Self { may_be_under, is_always_under, may_lead_there, outermost, may_overlap }
    }

    /// Whether a function was never on a stack with a selected one.
    pub(super) fn is_apart(&self, function: usize) -> bool {
        !self.may_be_under[function] && !self.may_lead_there[function]
    }

    /// The least and the most that can lie under the selected functions, and whether the input
    /// states that cost exactly.
    pub(super) fn cost_under(&self, graph: &CallGraph<'_>) -> (Cost, Cost, bool) {
        let totals = self.outermost.iter().map(|&function| graph.node(function).total);
        let sum = totals.clone().fold(0, |sum: Cost, total| sum.saturating_add(total.cost));
        let known = totals.clone().filter(|total| total.exact).map(|total| total.cost);
        if !self.may_overlap && known.clone().count() == self.outermost.len() {
            let sum = sum.min(graph.total().cost);
            return (sum, sum, true);
        }
        let apart =
            graph.nodes().enumerate().filter(|(it, node)| self.is_apart(*it) && node.total.exact);
        let elsewhere = apart.map(|(_, node)| node.total.cost).max().unwrap_or(0);
        let least = known.max().unwrap_or(0);
        (least, sum.min(graph.total().cost - elsewhere).max(least), false)
    }
}

/// By function, whether it is one of `first` or is reached from them by `add_next`.
fn flood(
    graph: &CallGraph<'_>,
    first: impl Iterator<Item = usize>,
    add_next: impl Fn(usize, &mut Vec<usize>),
) -> Vec<bool> {
    let mut is_reached = vec![false; graph.nodes().len()];
    let mut pending: Vec<usize> = first.collect();
    while let Some(function) = pending.pop() {
        if !std::mem::replace(&mut is_reached[function], true) {
            add_next(function, &mut pending);
        }
    }
    is_reached
}

/// A call that was made once lies wholly under each of the calls above it, so none of those can be
/// shorter. That is how a script's own `<module>` is known not to run under an import, though both
/// are run by `exec`.
fn may_be_under(graph: &CallGraph<'_>, selected: &[bool]) -> Vec<bool> {
    let bound =
        |total: Figure| if total.exact && !graph.is_signed { total.cost } else { Cost::MAX };
    // Each entry is the longest call that can have been made from a function under a selected one.
    let mut frontier: BinaryHeap<(Cost, usize)> = (graph.nodes().enumerate())
        .filter(|&(function, _)| selected[function])
        .map(|(function, node)| (bound(node.total), function))
        .collect();
    let mut is_reached = vec![false; graph.nodes().len()];
    while let Some((longest, function)) = frontier.pop() {
        if std::mem::replace(&mut is_reached[function], true) {
            continue;
        }
        for (callee, call) in graph.callees(function).filter(|&(callee, _)| !is_reached[callee]) {
            let total = graph.node(callee).total;
            // A function that is called once has the cost of that call, on a cycle too.
            let is_only_call = graph.node(callee).calls == Some(1) && total.exact;
            let cost = if is_only_call { total } else { call.total };
            // Clocks round, so a caller may seem a little shorter than its callee.
            let is_too_long = cost.exact && cost.cost - cost.cost / 1000 - 1 > longest;
            if !(call.calls == Some(1) && is_too_long) {
                frontier.push((longest.min(bound(cost)).min(bound(total)), callee));
            }
        }
    }
    is_reached
}
