//! The flags of call graphs. Those that gprof2dot has keep its names, meanings and defaults.

use clap::ValueEnum;
use pconv_model::{Body, CallGraph, Pattern, Profile, Pruned, Pruning};
use pconv_style::{Colormap, Measure, Style, Theme, TimeFormat};

use crate::output::positive;

const LOOKS: &str = "Call graph looks";

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Call graph pruning")]
pub(crate) struct GraphArgs {
    /// Drop functions under this share of the total [default: 0.5 in call graphs, else 0]
    #[arg(short, long, value_name = "PERCENT", value_parser = percentage)]
    pub(crate) node_thres: Option<f64>,
    /// Drop calls under this share of the total [default: 0.1 in call graphs, else 0]
    #[arg(short, long, value_name = "PERCENT", value_parser = percentage)]
    pub(crate) edge_thres: Option<f64>,
    /// Keep the N hottest functions [default: 500 in SVG and PNG]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub(crate) max_nodes: Option<u32>,
    /// Show only matching functions and what they call
    #[arg(short = 'z', long, value_name = "GLOB", value_parser = Pattern::new)]
    pub(crate) root: Vec<Pattern>,
    /// Show only matching functions and what calls them
    #[arg(short, long, value_name = "GLOB", value_parser = Pattern::new)]
    pub(crate) leaf: Vec<Pattern>,
    /// Follow at most N calls from --root or --leaf
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    depth: Option<i64>,
    /// Show only functions whose file starts with PATH, or whose object has it in its name
    #[arg(short, long)]
    pub(crate) path: Vec<String>,
    /// How to total sampled stacks: exactly, or as gprof estimates it
    #[arg(long, value_name = "METHOD", default_value = "callstacks")]
    total: TotalMethod,

    /// The colours
    #[arg(short, long, default_value = "color", help_heading = LOOKS)]
    colormap: ColormapName,
    /// Bend the colour scale: under 1 gives small shares more variety, over 1 less
    #[arg(long, value_name = "FACTOR", default_value = "1", value_parser = positive, help_heading = LOOKS)]
    skew: f64,
    /// Colour functions by self cost rather than by total
    #[arg(long, help_heading = LOOKS)]
    color_nodes_by_selftime: bool,
    /// Drop parameters and template arguments from names
    #[arg(short, long, help_heading = LOOKS)]
    strip: bool,
    /// Break long names into lines
    #[arg(short, long, help_heading = LOOKS)]
    wrap: bool,
    /// Put the cost, with its unit, beside each percentage
    #[arg(long, help_heading = LOOKS)]
    absolute: bool,
    /// Add each function's own samples or ticks
    #[arg(long, help_heading = LOOKS)]
    show_samples: bool,
    /// A figure to show in each box; repeat it [default: total-time-percentage,
    /// self-time-percentage]
    #[arg(long, value_name = "MEASURE", help_heading = LOOKS)]
    node_label: Vec<NodeLabel>,
    /// The printf format of self-time and total-time [default: %.7g and the unit]
    #[arg(long, value_name = "FORMAT", help_heading = LOOKS)]
    time_format: Option<TimeFormat>,
    /// Draw calls from top to bottom or from left to right
    #[arg(long, value_name = "DIRECTION", default_value = "TB", ignore_case = true, help_heading = LOOKS)]
    rankdir: Direction,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum TotalMethod {
    Callstacks,
    Callratios,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum ColormapName {
    Color,
    Pink,
    Gray,
    Bw,
    Print,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum NodeLabel {
    SelfTime,
    SelfTimePercentage,
    TotalTime,
    TotalTimePercentage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum Direction {
    #[value(name = "TB")]
    TopToBottom,
    #[value(name = "LR")]
    LeftToRight,
}

/// Reads a percentage, with or without its sign.
pub(crate) fn percentage(text: &str) -> Result<f64, &'static str> {
    let number = text.trim_end_matches('%').parse().ok();
    number.filter(|n: &f64| n.is_finite() && *n >= 0.0).ok_or("expected a percentage of 0 or more")
}

impl GraphArgs {
    /// The pruning of drawn call graphs.
    pub(crate) fn pruning(&self) -> Pruning {
        Pruning {
            node_threshold: self.node_thres.unwrap_or(0.5),
            edge_threshold: self.edge_thres.unwrap_or(0.1),
            roots: self.root.clone(),
            leaves: self.leaf.clone(),
            depth: self.depth.and_then(|depth| depth.try_into().ok()),
            paths: self.path.clone(),
            max_nodes: self.max_nodes.map(|count| count as usize),
        }
    }

    /// The pruning of data outputs, which have no default thresholds. `None` if they stay whole.
    pub(crate) fn data_pruning(&self) -> Option<Pruning> {
        let [node_threshold, edge_threshold] =
            [self.node_thres, self.edge_thres].map(|given| given.unwrap_or(0.0));
        let selects = !(self.root.is_empty() && self.leaf.is_empty() && self.path.is_empty());
        (node_threshold > 0.0 || edge_threshold > 0.0 || self.max_nodes.is_some() || selects)
            .then(|| Pruning { node_threshold, edge_threshold, ..self.pruning() })
    }

    /// The whole graph of an event, with the totals that `--total` asks for.
    pub(crate) fn call_graph<'p>(&self, profile: &'p Profile, event: usize) -> CallGraph<'p> {
        let graph = CallGraph::new(profile, event);
        let has_stacks = matches!(profile.body(), Body::Stacks(_));
        if has_stacks && self.total == TotalMethod::Callratios {
            graph.with_call_ratio_totals()
        } else {
            graph
        }
    }

    /// The same, pruned.
    pub(crate) fn pruned_call_graph<'p>(
        &self,
        profile: &'p Profile,
        event: usize,
        pruning: &Pruning,
    ) -> Result<(CallGraph<'p>, Pruned), pconv_model::Error> {
        match self.total {
            TotalMethod::Callstacks => CallGraph::new_pruned(profile, event, pruning),
            TotalMethod::Callratios => self.call_graph(profile, event).pruned(pruning),
        }
    }

    pub(crate) fn style(&self) -> Style {
        let colormap = match self.colormap {
            ColormapName::Color => Colormap::Color,
            ColormapName::Pink => Colormap::Pink,
            ColormapName::Gray => Colormap::Gray,
            ColormapName::Bw => Colormap::BlackAndWhite,
            ColormapName::Print => Colormap::Print,
        };
        let measure = |label: &NodeLabel| match label {
            NodeLabel::SelfTime => Measure::SelfCost,
            NodeLabel::SelfTimePercentage => Measure::SelfPercentage,
            NodeLabel::TotalTime => Measure::Total,
            NodeLabel::TotalTimePercentage => Measure::TotalPercentage,
        };
        Style {
            theme: Theme { colormap, skew: self.skew },
            measures: self.node_label.iter().map(measure).collect(),
            time_format: self.time_format.clone(),
            absolute: self.absolute,
            show_samples: self.show_samples,
            strip: self.strip,
            wrap: self.wrap,
            color_by_self: self.color_nodes_by_selftime,
            left_to_right: self.rankdir == Direction::LeftToRight,
        }
    }
}
