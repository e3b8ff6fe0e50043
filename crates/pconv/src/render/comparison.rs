//! A comparison in each output format.

use std::io::Write;

use anyhow::Result;
use pconv_diff::UnionEvent;
use pconv_emit_html::{Page, comparison_page};
use pconv_model::{CallGraph, Pruning};
use pconv_report::diff::{Marking, Outcome};

use super::call_graph::{NODE_LIMIT, draw};
use super::html::thresholds;
use super::options::RenderOptions;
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
            Format::Html => Ok(self.page()?.write(out)?),
            _ => target.write_report(self.outcome, out),
        }
    }

    /// The explorer, which has the call graph at several thresholds.
    pub(crate) fn page(&self) -> Result<Page> {
        let graph = &self.options.graph;
        let union = self.outcome.comparison.union()?;
        let whole = CallGraph::new(&union, UnionEvent::Larger as usize);
        let style = |pruning: &Pruning| {
            Ok(self.outcome.styled_graph(&whole, pruning.clone(), &graph.style, self.marking)?.0)
        };
        let title = self.outcome.title();
        Ok(comparison_page(&title, &self.outcome.comparison, &thresholds(graph), &style)?)
    }

    fn write_graph(&self, target: &Target<'_>, out: &mut dyn Write) -> Result<()> {
        let graph = &self.options.graph;
        let is_dot = target.format == Format::Dot;
        let mut pruning = graph.pruning();
        if !is_dot {
            pruning.max_nodes.get_or_insert(NODE_LIMIT);
        }
        let union = self.outcome.comparison.union()?;
        let whole = CallGraph::new(&union, UnionEvent::Larger as usize);
        let (mut styled, pruned) =
            self.outcome.styled_graph(&whole, pruning, &graph.style, self.marking)?;
        if styled.nodes.is_empty() {
            target.host.warn("every function is pruned; lower --node-thres or loosen --path");
        }
        if is_dot {
            return Ok(pconv_emit_dot::write_dot(&styled, out)?);
        }
        styled.caption = self.outcome.graph_caption(pruned, self.marking);
        draw(&styled, target, out)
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
