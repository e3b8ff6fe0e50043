//! The lines under a picture.

use pconv_model::{CallGraph, Pruned, Pruning};
use pconv_style::printable;

use crate::words::count;

/// What was measured, and what the picture leaves out.
pub fn of_call_graph(
    name: &str,
    graph: &CallGraph<'_>,
    pruning: &Pruning,
    pruned: Pruned,
) -> Vec<String> {
    let event = graph.event();
    let amount = graph.total().show(event);
    let mut total_line = if amount.ends_with(&event.name) {
        format!("Total: {amount}")
    } else {
        format!("Total {}: {amount}", event.name)
    };
    if event.idle != 0 {
        total_line += &format!(", with {} idle set aside", event.show(event.idle));
    }
    let mut lines = vec![name.to_owned(), total_line];

    let or_unselected = if pruning.selects() { " or not selected" } else { "" };
    let cold = pruned.nodes - pruned.over_limit;
    let cold_functions = format!("under {}%{or_unselected}", pruning.node_threshold);
    let left_out: Vec<String> = [
        (cold, "function", cold_functions),
        (pruned.over_limit, "function", format!("beyond the {} hottest", graph.nodes().len())),
        (pruned.edges, "edge", format!("under {}%", pruning.edge_threshold)),
    ]
    .into_iter()
    .filter(|&(number, ..)| number > 0)
    .map(|(number, noun, why)| format!("{} {why}", count(number, noun)))
    .collect();
    if !left_out.is_empty() {
        lines.push(format!("Left out: {}", left_out.join(", ")));
    }

    let totals = graph.nodes().map(|node| node.total);
    if totals.chain(graph.calls().map(|(_, _, call)| call.total)).any(|total| !total.exact) {
        lines.push("~ marks an estimate".to_owned());
    }
    lines.iter().map(|line| printable(line).into_owned()).collect()
}
