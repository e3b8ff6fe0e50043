//! A comparison in each output format.

use std::io::Write;

use anyhow::Result;
use pconv_diff::UnionEvent;
use pconv_emit_html::{Page, comparison_page};
use pconv_model::{CallGraph, Pruning};
use pconv_report::diff::{Marking, Outcome};
use pconv_report::words::count;
use pconv_style::StyledGraph;

use super::call_graph::{NODE_LIMIT, READABLE_BOXES, draw};
use super::html::thresholds;
use super::options::{RenderOptions, WhenOverview};
use super::target::Target;
use crate::format::Format;
use crate::input::options::Detail;

/// The formats that a comparison can be written in, the default first.
pub(crate) const FORMATS: &[Format] = &[
    Format::Text,
    Format::Markdown,
    Format::Json,
    Format::Csv,
    Format::Dot,
    Format::Svg,
    Format::Png,
    Format::Flamegraph,
    Format::Html,
];

/// How much of each run a comparison in `format` needs.
pub(crate) fn detail_for(format: Format) -> Detail {
    if matches!(format, Format::Flamegraph | Format::Html) {
        Detail::Functions
    } else {
        Detail::Totals
    }
}

/// A comparison, and how to draw it.
pub(crate) struct ComparisonView<'a> {
    pub(crate) outcome: &'a Outcome<'a>,
    pub(crate) options: &'a RenderOptions,
    pub(crate) marking: Marking,
}

impl ComparisonView<'_> {
    pub(crate) fn write(&self, target: &Target<'_>, out: &mut dyn Write) -> Result<()> {
        match target.format {
            Format::Dot | Format::Svg | Format::Png => self.write_graph(target, out),
            Format::Flamegraph => self.write_flame(target, out),
            Format::Html => Ok(self.page(target)?.write(out)?),
            _ => target.write_report(self.outcome, out),
        }
    }

    /// The explorer, which has the call graph at several thresholds.
    pub(crate) fn page(&self, target: &Target<'_>) -> Result<Page> {
        let graph = &self.options.graph;
        let union = self.outcome.comparison.union()?;
        let whole = CallGraph::new(&union, UnionEvent::Larger as usize);
        let style = |pruning: &Pruning| {
            Ok(self.outcome.styled_graph(&whole, pruning.clone(), &graph.style, self.marking)?.0)
        };
        let page =
            comparison_page(self.outcome, target.request(), &whole, &thresholds(graph), &style)?;
        for warning in self.outcome.warnings() {
            target.host.warn(warning);
        }
        Ok(page.with_notices(&target.host.messages().all()))
    }

    fn write_graph(&self, target: &Target<'_>, out: &mut dyn Write) -> Result<()> {
        let graph = &self.options.graph;
        let is_dot = target.format == Format::Dot;
        let mut write = |styled: &StyledGraph| match is_dot {
            true => Ok(pconv_emit_dot::write_dot(styled, out)?),
            false => draw(styled, target, out),
        };
        if graph.overview == WhenOverview::Always {
            return write(&self.outcome.overview()?);
        }

        let mut pruning = graph.pruning();
        if !is_dot {
            pruning.max_nodes.get_or_insert(NODE_LIMIT);
        }
        let union = self.outcome.comparison.union()?;
        let whole = CallGraph::new(&union, UnionEvent::Larger as usize);
        let (mut styled, pruned) =
            self.outcome.styled_graph(&whole, pruning, &graph.style, self.marking)?;
        let boxes = styled.nodes.len() + pruned.over_limit;
        // gprof2dot's flags ask for marks and colours that only the usual graph has.
        let may_give_way =
            graph.overview == WhenOverview::IfLarge && !is_dot && !self.marking.by_cost;
        if may_give_way && boxes > READABLE_BOXES {
            target.host.note(format!(
                "this is the overview of what changed; -n 0.5 draws the usual graph, of {}",
                count(boxes, "function")
            ));
            return write(&self.outcome.overview()?);
        }
        if styled.nodes.is_empty() {
            target.host.warn("every function is pruned; lower --node-thres or loosen --path");
        }
        // DOT stays as gprof2dot writes it, unless there is a verdict to show.
        if !is_dot || self.outcome.verdict.is_some() {
            self.outcome.add_caption(&mut styled, pruned, self.marking);
        }
        write(&styled)
    }

    fn write_flame(&self, target: &Target<'_>, out: &mut dyn Write) -> Result<()> {
        let options = &self.options.flame;
        let look = options.look(target);
        let mut flame = self.outcome.flame(look.shape(options.reverse))?;
        if let Some(title) = &options.title {
            flame.title.clone_from(title);
        }
        target.write_picture(&flame.draw(&look), out)
    }
}
