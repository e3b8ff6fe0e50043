//! How to draw and prune.

use std::path::PathBuf;

use pconv_model::{Body, CallGraph, Pattern, Profile, Pruned, Pruning};
use pconv_report::diff::Marking;
use pconv_style::Style;

use crate::format::Format;
use crate::idle::Purpose;

/// How to prune and draw. The default is the command's with no flags.
///
/// SVG and PNG are the overview, unless an option of pruning or of the call graph's looks is set.
/// DOT is gprof2dot's graph, unless [`overview`](Self::overview) is set.
///
/// ```no_run
/// let options = pconv::DrawOptions::new().node_threshold(2.0).root("main")?.wrap();
/// pconv::Profile::open("stats.pstats")?.with_drawing(options).save("graph.svg")?;
/// # Ok::<(), pconv::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct DrawOptions {
    pub(crate) graph: GraphOptions,
    pub(crate) flame: FlameOptions,
    /// The folders whose source text a page may hold.
    pub(crate) source_roots: Vec<PathBuf>,
    /// What the call graph of a comparison marks.
    pub(crate) marking: Marking,
}

impl DrawOptions {
    /// Whether `format` is drawn as the overview.
    pub(crate) fn is_overview(&self, format: Format) -> bool {
        match format {
            Format::Dot => self.graph.overview,
            Format::Svg | Format::Png => self.graph.overview || !self.graph.is_customized,
            _ => false,
        }
    }

    pub(crate) fn purpose(&self, format: Format) -> Purpose {
        if self.is_overview(format) { Purpose::Overview } else { Purpose::Output(format) }
    }
}

/// Which part of the call graph to write, and how it looks.
#[derive(Clone, Debug, Default)]
pub(crate) struct GraphOptions {
    /// In percent. The default depends on the output, so `None` is not 0.
    pub(crate) node_threshold: Option<f64>,
    pub(crate) edge_threshold: Option<f64>,
    pub(crate) max_nodes: Option<usize>,
    pub(crate) roots: Vec<Pattern>,
    pub(crate) leaves: Vec<Pattern>,
    pub(crate) depth: Option<usize>,
    pub(crate) paths: Vec<String>,
    /// Total sampled stacks as gprof estimates it, rather than exactly.
    pub(crate) total_by_call_ratios: bool,
    pub(crate) style: Style,
    /// One of the options above was set, even if only to its default.
    pub(crate) is_customized: bool,
    /// The overview was asked for.
    pub(crate) overview: bool,
}

/// How to draw a flame graph.
#[derive(Clone, Debug, Default)]
pub(crate) struct FlameOptions {
    /// The root is at the top.
    pub(crate) inverted: bool,
    /// Stacks are merged from their leaves.
    pub(crate) reverse: bool,
    pub(crate) collapse_recursion: bool,
    pub(crate) title: Option<String>,
    pub(crate) width: Option<u32>,
    pub(crate) min_width: Option<f64>,
}

impl GraphOptions {
    /// The pruning of drawn call graphs, which has gprof2dot's defaults.
    pub(crate) fn pruning(&self) -> Pruning {
        Pruning {
            node_threshold: self.node_threshold.unwrap_or(0.5),
            edge_threshold: self.edge_threshold.unwrap_or(0.1),
            roots: self.roots.clone(),
            leaves: self.leaves.clone(),
            depth: self.depth,
            paths: self.paths.clone(),
            max_nodes: self.max_nodes,
        }
    }

    /// The pruning of data outputs, which have no default thresholds. `None` if they stay whole.
    pub(crate) fn data_pruning(&self) -> Option<Pruning> {
        let node_threshold = self.node_threshold.unwrap_or(0.0);
        let edge_threshold = self.edge_threshold.unwrap_or(0.0);
        let pruning = Pruning { node_threshold, edge_threshold, ..self.pruning() };
        let cuts = node_threshold > 0.0 || edge_threshold > 0.0 || self.max_nodes.is_some();
        (cuts || pruning.selects()).then_some(pruning)
    }

    /// The whole graph of an event.
    pub(crate) fn call_graph<'p>(&self, profile: &'p Profile, event: usize) -> CallGraph<'p> {
        let graph = CallGraph::new(profile, event);
        let has_stacks = matches!(profile.body(), Body::Stacks(_));
        if has_stacks && self.total_by_call_ratios { graph.with_call_ratio_totals() } else { graph }
    }

    /// The same, pruned.
    pub(crate) fn pruned_call_graph<'p>(
        &self,
        profile: &'p Profile,
        event: usize,
        pruning: &Pruning,
    ) -> Result<(CallGraph<'p>, Pruned), pconv_model::Error> {
        if self.total_by_call_ratios {
            self.call_graph(profile, event).pruned(pruning)
        } else {
            CallGraph::new_pruned(profile, event, pruning)
        }
    }
}
