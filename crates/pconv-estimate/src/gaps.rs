//! Calls that yappi misses when it does not trace builtins.
//!
//! They leave a gap: a total that is more than the function's self cost and calls explain.

use crate::cost::split;
use crate::{Call, CallGraph, Cost, Node, Untraced};

/// Adds the calls that explain the gaps, and a node for the untraced cost.
pub(crate) fn fill(mut graph: CallGraph<'_>) -> CallGraph<'_> {
    adopt_generators(&mut graph);
    if let Some(untraced) = graph.untraced.take() {
        add_untraced(&mut graph, untraced);
    }
    graph
}

/// A generator expression that a builtin runs has no caller. Makes it a callee of the function
/// that it is written in, if that has a gap for it.
fn adopt_generators(graph: &mut CallGraph<'_>) {
    let is_generator = |node: &Node| node.name.contains("<genexpr>");
    let mut is_orphan: Vec<bool> =
        graph.nodes.iter().map(|it| it.is_root && it.total > 0 && is_generator(it)).collect();
    for call in &graph.calls {
        is_orphan[call.callee] = false;
    }
    if !is_orphan.contains(&true) {
        return;
    }
    let mut gaps = gaps(graph);
    let nodes = &mut graph.nodes;
    let mut by_place: Vec<usize> =
        (0..nodes.len()).filter(|&it| nodes[it].line.is_some()).collect();
    by_place.sort_by_key(|&it| (nodes[it].file, nodes[it].line, is_generator(&nodes[it])));
    let mut enclosing = None;
    for callee in by_place {
        let cost = nodes[callee].total;
        if !is_generator(&nodes[callee]) {
            enclosing = Some(callee);
        } else if let Some(caller) = enclosing
            && is_orphan[callee]
            && nodes[caller].file == nodes[callee].file
            && gaps[caller] >= cost - cost / 100
        {
            gaps[caller] -= cost;
            nodes[callee].is_root = false;
            graph.calls.push(missed_call(caller, callee, cost));
        }
    }
}

/// Adds a function with the untraced cost, which those with gaps call.
fn add_untraced(graph: &mut CallGraph<'_>, Untraced { function, cost }: Untraced) {
    let gaps = gaps(graph);
    if gaps.iter().any(|&gap| gap > 0) {
        for (caller, share) in split(cost, &gaps).enumerate().filter(|&(_, share)| share > 0) {
            graph.calls.push(missed_call(caller, graph.nodes.len(), share));
        }
    }
    let function_total = Some(cost);
    graph.nodes.push(Node {
        function,
        self_cost: cost,
        total: cost,
        function_total,
        ..Node::default()
    });
}

fn gaps(graph: &CallGraph<'_>) -> Vec<Cost> {
    let mut gaps: Vec<Cost> =
        graph.nodes.iter().map(|it| it.total.saturating_sub(it.self_cost).max(0)).collect();
    for call in &graph.calls {
        gaps[call.caller] = gaps[call.caller].saturating_sub(call.cost).max(0);
    }
    gaps
}

fn missed_call(caller: usize, callee: usize, cost: Cost) -> Call {
    Call { caller, callee, cost, may_recur: true, ..Call::default() }
}
