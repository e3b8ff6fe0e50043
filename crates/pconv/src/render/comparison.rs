//! A comparison in each output format.

use std::io::Write;

use anyhow::Result;
use pconv_diff::UnionEvent;
use pconv_emit_html::{LeftOut, comparison_page};
use pconv_model::{CallGraph, Pruning, with_separators};
use pconv_report::diff::Outcome;

use super::call_graph::{NODE_LIMIT, draw};
use super::html::thresholds;
use super::options::DrawOptions;
use super::target::Target;
use crate::format::Format;
use crate::input::steps::Steps;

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

/// A comparison, and how to draw it.
pub(crate) struct ComparisonView<'a> {
    pub(crate) outcome: &'a Outcome<'a>,
    pub(crate) steps: &'a Steps,
    pub(crate) options: &'a DrawOptions,
}

impl ComparisonView<'_> {
    pub(crate) fn write(&self, target: &Target<'_>, out: &mut dyn Write) -> Result<()> {
        match target.format {
            Format::Dot | Format::Svg | Format::Png => self.write_graph(target, out),
            Format::Flamegraph => self.write_flame(target, out),
            Format::Html => self.write_page(target, out),
            _ => target.write_report(self.outcome, out),
        }
    }

    /// The explorer, which has the call graph at several thresholds.
    fn write_page(&self, target: &Target<'_>, out: &mut dyn Write) -> Result<()> {
        let graph = &self.options.graph;
        let union = self.outcome.comparison.union()?;
        let whole = CallGraph::new(&union, UnionEvent::Larger as usize);
        let style = |pruning: &Pruning| {
            Ok(self
                .outcome
                .styled_graph(&whole, pruning.clone(), &graph.style, self.options.marking)?
                .0)
        };
        let (page, left_out) = comparison_page(
            self.outcome,
            self.steps.recipe(false),
            target.request(),
            &whole,
            &thresholds(graph),
            &style,
        )?;
        target.session.warn_all(self.outcome.warnings());
        if left_out != LeftOut::default() {
            let [functions, calls] =
                [left_out.functions, left_out.calls].map(|count| with_separators(count as u64));
            target.session.note(format!(
                "the page has no room for {functions} functions and {calls} calls, which cost \
                 least and changed least; --focus shows a part in full, and -t csv lists every \
                 function"
            ));
        }
        // The union's functions are numbered like the page's only if the page has them all.
        target.write_page(page, (left_out.functions == 0).then_some(&union), out)
    }

    fn write_graph(&self, target: &Target<'_>, out: &mut dyn Write) -> Result<()> {
        let graph = &self.options.graph;
        if self.options.is_overview(target.format) {
            return draw(&self.outcome.overview()?, target, out);
        }

        let is_dot = target.format == Format::Dot;
        let mut pruning = graph.pruning();
        if !is_dot {
            pruning.max_nodes.get_or_insert(NODE_LIMIT);
        }
        let union = self.outcome.comparison.union()?;
        let whole = CallGraph::new(&union, UnionEvent::Larger as usize);
        let (mut styled, pruned) =
            self.outcome.styled_graph(&whole, pruning, &graph.style, self.options.marking)?;
        if styled.nodes.is_empty() {
            target.session.warn("every function is pruned; lower --node-thres or loosen --path");
        }
        // DOT stays as gprof2dot writes it, unless there is a verdict to show.
        if !is_dot || self.outcome.verdict.is_some() {
            self.outcome.add_caption(&mut styled, pruned, self.options.marking);
        }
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
