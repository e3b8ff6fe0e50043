//! How to draw and prune. The default is the library's: the command's with no flags, but no overview.

use std::path::PathBuf;

use pconv_model::{Body, CallGraph, Pattern, Profile, Pruned, Pruning};
use pconv_style::Style;

/// The choices of every kind of picture and page.
#[derive(Clone, Debug, Default)]
pub(crate) struct RenderOptions {
    pub(crate) graph: GraphOptions,
    pub(crate) flame: FlameOptions,
    /// The folders whose source text a page may hold.
    pub(crate) source_roots: Vec<PathBuf>,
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
    pub(crate) overview: WhenOverview,
}

/// When the overview is drawn in place of the usual call graph.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum WhenOverview {
    #[default]
    Never,
    /// In pictures, if the usual graph has too many boxes to read.
    IfLarge,
    Always,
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
