//! The call graph as DOT, SVG or PNG.

use std::io::Write;

use anyhow::{Result, anyhow};
use pconv_emit_svg::call_graph;
use pconv_emit_svg::scripts::with_graph_controls;
use pconv_report::caption;
use pconv_report::words::count;
use pconv_style::StyledGraph;

use super::target::Target;
use super::view::View;
use crate::format::Format;

/// The most functions in a picture, unless `--max-nodes` is given.
pub(super) const NODE_LIMIT: usize = 500;

pub(super) fn write(view: &View<'_>, target: &Target<'_>, out: &mut dyn Write) -> Result<()> {
    let options = &view.options.graph;
    // A profile with calls and no cost has nothing to choose the overview's boxes by.
    let can_choose = options.overview || view.profile.has_cost(view.event);
    if view.options.is_overview(target.format) && can_choose {
        return draw(view.overview()?, target, out);
    }
    if target.format == Format::Dot {
        return draw(&options.style.apply(&view.drawn_graph(None)?.0), target, out);
    }
    let (graph, pruned) = view.drawn_graph(Some(NODE_LIMIT))?;
    if pruned.over_limit > 0 && options.max_nodes.is_none() {
        view.session.note(format!(
            "the picture shows the {NODE_LIMIT} hottest of {}; --max-nodes changes that",
            count(NODE_LIMIT + pruned.over_limit, "function")
        ));
    }
    let mut styled = options.style.apply(&graph);
    styled.caption = caption::of_call_graph(view.name, &graph, &options.pruning(), pruned);
    draw(&styled, target, out)
}

/// Writes a styled graph as DOT, or lays it out and writes the picture.
pub(super) fn draw(styled: &StyledGraph, target: &Target<'_>, out: &mut dyn Write) -> Result<()> {
    if target.format == Format::Dot {
        return Ok(pconv_emit_dot::write_dot(styled, out)?);
    }
    let svg = call_graph::render(styled, call_graph::Effort::Full).map_err(|error| {
        anyhow!("{error}; draw less with --max-nodes, --node-thres or --edge-thres")
    })?;
    let svg = if target.is_png { svg } else { with_graph_controls(svg) };
    target.write_picture(&svg, out)
}
