//! Charged cost: a function's self cost, plus that of the hidden code which runs on its behalf.
//!
//! With all but own code hidden, this is what a summary lists, and what `--mine` makes the self
//! cost. In `view → render → label → query`, where only `view` and `label` are own, `view` is
//! charged with the self cost of `render`, and `label` with that of `query`.

use crate::profile::cost::shift;
use crate::{CallGraph, Cost, Figure, FunctionId, Profile};

/// The cost of every stack, each given to the last visible function on it.
#[derive(Clone, Debug)]
pub(crate) struct Charges {
    /// By function. A hidden one is charged with nothing.
    pub(crate) by_function: Vec<Figure>,
    /// The cost of the stacks that have no visible function.
    pub(crate) unclaimed: Cost,
}

/// What a call graph says that a function's charged cost must be.
#[derive(Clone, Copy)]
struct Bounds {
    least: Cost,
    most: Cost,
}

impl Charges {
    /// Reads the charges off the stacks. Where those were estimated from the call graph `stated`,
    /// the charges are then made to agree with it.
    pub(crate) fn new(
        unfolded: &Profile,
        event: usize,
        stated: Option<&CallGraph<'_>>,
        is_hidden: &[bool],
    ) -> Self {
        let exact = !unfolded.header().estimated_paths;
        let mut by_function = vec![Figure { cost: 0, exact }; is_hidden.len()];
        let mut unclaimed = 0;
        let owners = owners(unfolded, |function| !is_hidden[function.index()]);
        for (owner, &cost) in owners.into_iter().zip(unfolded.stacks().costs(event)) {
            match owner {
                Some(owner) => by_function[owner.index()].cost += cost,
                None => unclaimed += cost,
            }
        }
        let mut charges = Self { by_function, unclaimed };
        if let Some(graph) = stated.filter(|graph| !exact && !graph.is_signed) {
            charges.agree_with(graph, is_hidden);
        }
        charges
    }

    /// Moves each charge within its bounds, and keeps their sum.
    fn agree_with(&mut self, graph: &CallGraph<'_>, is_hidden: &[bool]) {
        let calls_back = calls_back(graph, is_hidden);
        // Time that the profiler left in no function is under no call, so calls do not bound it.
        let has_untraced = is_hidden.len() > graph.nodes().len();
        let visible: Vec<usize> = (0..graph.nodes().len()).filter(|&it| !is_hidden[it]).collect();
        let mut bounds = Vec::with_capacity(visible.len());
        let mut costs = Vec::with_capacity(visible.len());
        let mut excess = 0;
        for &function in &visible {
            let Bounds { least, most } =
                Bounds::new(graph, function, is_hidden, &calls_back, has_untraced);
            let estimate = self.by_function[function].cost;
            excess += estimate - estimate.clamp(least, most);
            costs.push(estimate.clamp(least, most));
            bounds.push(Bounds { least, most });
        }

        let is_adding = excess > 0;
        excess = shift(&mut costs, excess, |it, cost| {
            let Bounds { least, most } = bounds[it];
            // No charge more than doubles, since its estimate is the only evidence for it.
            if is_adding { (most - cost).min(cost) } else { cost - least }
        });
        if self.unclaimed > 0 {
            let moved = excess.max(-self.unclaimed);
            self.unclaimed += moved;
            excess -= moved;
        }
        // The stated figures do not add up, as when threads were mixed. The sum must still be kept.
        excess = shift(&mut costs, excess, |it, cost| cost - graph.node(visible[it]).self_cost);
        if let Some(largest) = costs.iter_mut().max() {
            *largest += excess;
        }

        for (index, &function) in visible.iter().enumerate() {
            let Bounds { least, most } = bounds[index];
            let cost = costs[index];
            let exact = cost == least && cost == most && graph.node(function).is_self_exact;
            self.by_function[function] = Figure { cost, exact };
        }
    }
}

impl Bounds {
    fn new(
        graph: &CallGraph<'_>,
        function: usize,
        is_hidden: &[bool],
        calls_back: &[bool],
        has_untraced: bool,
    ) -> Self {
        let node = graph.node(function);
        let mut least = node.self_cost;
        let mut with_all_hidden = if has_untraced { Cost::MAX } else { node.self_cost };
        let mut largest_visible = 0;
        for (callee, call) in graph.callees(function) {
            let Figure { cost, exact } = call.total;
            if is_hidden[callee] {
                with_all_hidden =
                    with_all_hidden.saturating_add(if exact { cost } else { Cost::MAX });
                if exact && !calls_back[callee] {
                    least = least.saturating_add(cost);
                }
            } else if exact && callee != function {
                largest_visible = largest_visible.max(cost);
            }
        }

        // Under recursion, a visible callee may lead back to the function itself.
        let never_recursed = node.calls.is_some() && node.calls == node.primitive_calls;
        let passed_on = if never_recursed { largest_visible } else { 0 };
        let most = with_all_hidden.min(node.total.cost - passed_on).max(node.self_cost);
        Self { least: least.min(most), most }
    }
}

/// By hidden function, whether its calls can lead to a visible one.
pub(super) fn calls_back(graph: &CallGraph<'_>, is_hidden: &[bool]) -> Vec<bool> {
    let mut calls_back = vec![false; graph.nodes().len()];
    let mut pending: Vec<usize> = (0..graph.nodes().len()).filter(|&it| !is_hidden[it]).collect();
    while let Some(function) = pending.pop() {
        for (caller, _) in graph.callers(function) {
            if is_hidden[caller] && !calls_back[caller] {
                calls_back[caller] = true;
                pending.push(caller);
            }
        }
    }
    calls_back
}

/// By stack node, the function that is charged with its cost: the nearest visible one at or above it.
pub(crate) fn owners(
    unfolded: &Profile,
    is_visible: impl Fn(FunctionId) -> bool,
) -> Vec<Option<FunctionId>> {
    let nodes = unfolded.stacks().nodes();
    let mut owners: Vec<Option<FunctionId>> = Vec::with_capacity(nodes.len());
    for node in nodes {
        let function = unfolded.symbols().function_at(node.location);
        if is_visible(function) {
            owners.push(Some(function));
        } else {
            owners.push(node.parent.and_then(|parent| owners[parent.index()]));
        }
    }
    owners
}
