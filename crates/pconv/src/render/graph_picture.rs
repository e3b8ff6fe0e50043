//! The call graph as SVG or PNG.

use std::io::Write;

use anyhow::{Result, anyhow};
use pconv_emit_svg::call_graph;
use pconv_emit_text::printable;
use pconv_model::{CallGraph, Pruned};
use pconv_style::StyledGraph;

use super::Subject;
use crate::messages::count;
use crate::output::Target;

/// The most functions in a picture, unless `--max-nodes` is given.
pub(crate) const NODE_LIMIT: usize = 500;

pub(super) fn write(subject: &Subject<'_>, target: &Target<'_>, out: &mut dyn Write) -> Result<()> {
    let (graph, pruned) = subject.drawn_graph(Some(NODE_LIMIT))?;
    if pruned.over_limit > 0 && subject.args.graph.max_nodes.is_none() {
        subject.messages.note(format!(
            "the picture shows the {NODE_LIMIT} hottest of {}; --max-nodes changes that",
            count(NODE_LIMIT + pruned.over_limit, "function")
        ));
    }
    let mut styled = subject.args.graph.style().apply(&graph);
    styled.caption = caption(subject, &graph, pruned);
    draw(&styled, target, out)
}

/// Lays out a styled graph and writes it.
pub(crate) fn draw(styled: &StyledGraph, target: &Target<'_>, out: &mut dyn Write) -> Result<()> {
    let svg = call_graph::render(styled).map_err(|error| {
        anyhow!("{error}; draw less with --max-nodes, --node-thres or --edge-thres")
    })?;
    target.write_picture(&svg, out)
}

/// What was measured, and what the picture leaves out.
fn caption(subject: &Subject<'_>, graph: &CallGraph<'_>, pruned: Pruned) -> Vec<String> {
    let (event, total) = (graph.event(), graph.total());
    let pruning = subject.args.graph.pruning();
    let amount = format!("{}{}", total.mark(), event.show(total.cost));
    let total_line = if amount.ends_with(&event.name) {
        format!("Total: {amount}")
    } else {
        format!("Total {}: {amount}", event.name)
    };
    let mut lines = vec![subject.name.to_owned(), total_line];

    let is_selection =
        !(pruning.roots.is_empty() && pruning.leaves.is_empty() && pruning.paths.is_empty());
    let or_unselected = if is_selection { " or not selected" } else { "" };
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
