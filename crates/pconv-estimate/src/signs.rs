//! Parts an event that has negative costs into gains and losses, which unfold separately.

use crate::Cost;
use crate::cost::{self, saturating_sum};
use crate::graph::Graph;

const SIGNS: [Cost; 2] = [1, -1];

/// Graphs with no negative cost, each with the sign that it has in `graph`.
///
/// Each call outside cycles is the difference of its two parts, so totals stay exact there.
pub(crate) fn split(graph: Graph<'_>) -> Vec<(Cost, Graph<'_>)> {
    let own = graph.nodes.iter().map(|function| function.self_cost);
    if own.clone().chain(graph.calls.iter().map(|call| call.cost)).all(|cost| cost >= 0) {
        return vec![(1, graph)];
    }
    let mut headroom = Cost::MAX - own.map(Cost::abs).sum::<Cost>();
    let mut parts = SIGNS.map(|sign| part_of(&graph, sign));
    for group in &graph.groups.members {
        let (inner, entering): (Vec<usize>, Vec<usize>) = (group.iter())
            .flat_map(|&function| graph.calls_to(function))
            .partition(|&call| graph.groups.contains(&graph.calls[call]));
        // A part's totals hold, for now, self cost plus calls to earlier groups.
        let [gained, lost] = parts.each_ref().map(|part| {
            let spent = saturating_sum(group.iter().map(|&member| part.nodes[member].total));
            spent - saturating_sum(entering.iter().map(|&call| part.calls[call].cost))
        });
        // Gains and losses may cancel within a call, or between the callers of a function.
        let within_calls = gained.min(lost).max(0);
        let between_callers = (-gained.max(lost)).clamp(0, headroom / 2);
        headroom -= 2 * between_callers;

        let weights: Vec<Cost> = entering.iter().map(|&call| graph.calls[call].cost).collect();
        for part in &mut parts {
            let first = &mut part.nodes[group[0]];
            first.self_cost += between_callers;
            first.total = first.total.saturating_add(between_callers);
            for (&index, extra) in entering.iter().zip(cost::split(within_calls, &weights)) {
                let call = &mut part.calls[index];
                call.cost = call.cost.saturating_add(extra);
                let total = &mut part.nodes[call.caller].total;
                *total = total.saturating_add(call.cost);
            }
            for &call in &inner {
                part.calls[call].cost = graph.calls[call].cost.saturating_abs();
            }
        }
    }
    for part in &mut parts {
        part.total = part.nodes.iter().map(|node| node.self_cost).sum();
    }
    SIGNS.into_iter().zip(parts).collect()
}

/// The graph with only the costs of one sign, as magnitudes.
fn part_of<'a>(graph: &Graph<'a>, sign: Cost) -> Graph<'a> {
    let mut part = graph.clone();
    for function in &mut part.nodes {
        function.self_cost = (function.self_cost * sign).max(0);
        function.total = function.self_cost;
        function.function_total = None;
        function.exact_total = None;
    }
    for call in &mut part.calls {
        call.cost = call.cost.saturating_mul(sign).max(0);
        call.self_cost = 0;
        call.is_total = false;
    }
    part
}
