//! The call graph as DOT, SVG or PNG.

use std::io::Write;

use anyhow::{Result, anyhow};
use pconv_emit_svg::call_graph;
use pconv_emit_svg::scripts::with_graph_controls;
use pconv_report::caption;
use pconv_report::words::count;
use pconv_style::StyledGraph;

use super::options::WhenOverview;
use super::target::Target;
use super::view::View;

/// The most functions in a picture, unless `--max-nodes` is given.
pub(super) const NODE_LIMIT: usize = 500;

/// A usual graph with more boxes gives way to the overview.
pub(super) const READABLE_BOXES: usize = 60;

pub(super) fn dot(view: &View<'_>, _: &Target<'_>, out: &mut dyn Write) -> Result<()> {
    if view.options.graph.overview == WhenOverview::Always {
        return Ok(pconv_emit_dot::write_dot(view.overview()?, out)?);
    }
    let (graph, _) = view.drawn_graph(None)?;
    Ok(pconv_emit_dot::write_dot(&view.options.graph.style.apply(&graph), out)?)
}

pub(super) fn picture(view: &View<'_>, target: &Target<'_>, out: &mut dyn Write) -> Result<()> {
    let options = &view.options.graph;
    if options.overview == WhenOverview::Always {
        return draw(view.overview()?, target, out);
    }
    let (graph, pruned) = view.drawn_graph(Some(NODE_LIMIT))?;
    let boxes = graph.nodes().len() + pruned.over_limit;
    // A profile with calls and no cost has nothing to choose boxes by.
    if options.overview == WhenOverview::IfLarge
        && boxes > READABLE_BOXES
        && view.profile.has_cost(view.event)
    {
        view.host.note(format!(
            "this is the overview; -n 0.5 draws the usual graph, of {}",
            count(boxes, "function")
        ));
        return draw(view.overview()?, target, out);
    }
    if pruned.over_limit > 0 && options.max_nodes.is_none() {
        view.host.note(format!(
            "the picture shows the {NODE_LIMIT} hottest of {}; --max-nodes changes that",
            count(NODE_LIMIT + pruned.over_limit, "function")
        ));
    }
    let mut styled = options.style.apply(&graph);
    styled.caption = caption::of_call_graph(view.name, &graph, &options.pruning(), pruned);
    draw(&styled, target, out)
}

/// Lays out a styled graph and writes it.
pub(super) fn draw(styled: &StyledGraph, target: &Target<'_>, out: &mut dyn Write) -> Result<()> {
    let svg = call_graph::render(styled).map_err(|error| {
        anyhow!("{error}; draw less with --max-nodes, --node-thres or --edge-thres")
    })?;
    let svg = if target.is_png { svg } else { with_graph_controls(svg) };
    target.write_picture(&svg, out)
}
