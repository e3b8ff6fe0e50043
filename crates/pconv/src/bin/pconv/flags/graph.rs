//! The flags of call graphs. Those that gprof2dot has keep its names, meanings and defaults.

use clap::ValueEnum;
use pconv_model::Pattern;
use pconv_style::{Colormap, Measure, Style, Theme, TimeFormat};

use super::values::{percentage, positive};
use crate::render::options::{GraphOptions, WhenOverview};

const LOOKS: &str = "Call graph looks";

#[derive(Clone, Debug, clap::Args)]
pub(crate) struct GraphArgs {
    /// Draw about two dozen boxes that show where the cost goes [default: in SVG and PNG, for over
    /// 60 boxes and no other flag of the call graph]
    #[arg(long, conflicts_with = "UsualGraphArgs", help_heading = "Overview")]
    overview: bool,
    #[command(flatten)]
    usual: UsualGraphArgs,
}

/// The flags that ask for the usual graph. None has a default, so that it shows if one was given.
#[derive(Clone, Debug, Default, PartialEq, clap::Args)]
#[command(next_help_heading = "Call graph pruning")]
struct UsualGraphArgs {
    /// Drop functions under this share of the total [default: 0.5 in call graphs, else 0]
    #[arg(short, long, value_name = "PERCENT", value_parser = percentage)]
    node_thres: Option<f64>,
    /// Drop calls under this share of the total [default: 0.1 in call graphs, else 0]
    #[arg(short, long, value_name = "PERCENT", value_parser = percentage)]
    edge_thres: Option<f64>,
    /// Keep the N hottest functions [default: 500 in SVG and PNG]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    max_nodes: Option<u32>,
    /// Show only matching functions and what they call
    #[arg(short = 'z', long, value_name = "GLOB", value_parser = Pattern::new)]
    root: Vec<Pattern>,
    /// Show only matching functions and what calls them
    #[arg(short, long, value_name = "GLOB", value_parser = Pattern::new)]
    leaf: Vec<Pattern>,
    /// Follow at most N calls from --root or --leaf
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    depth: Option<i64>,
    /// Show only functions whose file starts with PATH, or whose object has it in its name
    #[arg(short, long)]
    path: Vec<String>,
    /// How to total sampled stacks: exactly, or as gprof estimates it [default: callstacks]
    #[arg(long, value_name = "METHOD")]
    total: Option<TotalMethod>,

    /// The colours [default: color]
    #[arg(short, long, help_heading = LOOKS)]
    colormap: Option<ColormapName>,
    /// Bend the colour scale: under 1 gives small shares more variety, over 1 less [default: 1]
    #[arg(long, value_name = "FACTOR", value_parser = positive, help_heading = LOOKS)]
    skew: Option<f64>,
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
    /// Draw calls from top to bottom or from left to right [default: TB]
    #[arg(long, value_name = "DIRECTION", ignore_case = true, help_heading = LOOKS)]
    rankdir: Option<Direction>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum TotalMethod {
    Callstacks,
    Callratios,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum ColormapName {
    Color,
    Pink,
    Gray,
    Bw,
    Print,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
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

impl GraphArgs {
    pub(crate) fn options(&self) -> GraphOptions {
        self.usual.options(if self.overview {
            WhenOverview::Always
        } else if self.usual == UsualGraphArgs::default() {
            WhenOverview::IfLarge
        } else {
            WhenOverview::Never
        })
    }
}

impl UsualGraphArgs {
    fn options(&self, overview: WhenOverview) -> GraphOptions {
        GraphOptions {
            overview,
            node_threshold: self.node_thres,
            edge_threshold: self.edge_thres,
            max_nodes: self.max_nodes.map(|count| count as usize),
            roots: self.root.clone(),
            leaves: self.leaf.clone(),
            depth: self.depth.and_then(|depth| depth.try_into().ok()),
            paths: self.path.clone(),
            total_by_call_ratios: self.total == Some(TotalMethod::Callratios),
            style: self.style(),
        }
    }

    fn style(&self) -> Style {
        let colormap = match self.colormap.unwrap_or(ColormapName::Color) {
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
            theme: Theme { colormap, skew: self.skew.unwrap_or(1.0) },
            measures: self.node_label.iter().map(measure).collect(),
            time_format: self.time_format.clone(),
            absolute: self.absolute,
            show_samples: self.show_samples,
            strip: self.strip,
            wrap: self.wrap,
            color_by_self: self.color_nodes_by_selftime,
            left_to_right: self.rankdir == Some(Direction::LeftToRight),
        }
    }
}
