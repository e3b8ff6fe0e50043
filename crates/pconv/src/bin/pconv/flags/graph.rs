//! The flags of call graphs. Those that gprof2dot has keep its names, meanings and defaults.

use pconv::{Colormap, DrawOptions, Measure, Result};

use super::values::{accepted_by, glob, one_of, percentage, positive, with_each};

/// None of the flags has a default, since giving any one asks for the usual graph.
#[derive(Clone, Debug, clap::Args)]
pub(crate) struct GraphArgs {
    #[command(flatten)]
    overview: OverviewArgs,
    #[command(flatten)]
    pruning: PruningArgs,
    #[command(flatten)]
    totals: TotalArgs,
    #[command(flatten)]
    colors: ColorArgs,
    #[command(flatten)]
    layout: LayoutArgs,
    #[command(flatten)]
    labels: LabelArgs,
}

#[derive(Clone, Debug, clap::Args)]
pub(crate) struct OverviewArgs {
    /// Draw about two dozen boxes that show where the cost goes [default: in SVG and PNG, unless
    /// another flag of the call graph is given]
    #[arg(long, help_heading = "Overview")]
    #[arg(conflicts_with_all = ["PruningArgs", "TotalArgs", "ColorArgs", "LayoutArgs", "LabelArgs"])]
    overview: bool,
}

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Call graph pruning")]
pub(crate) struct PruningArgs {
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
    #[arg(short = 'z', long, value_name = "GLOB", value_parser = glob)]
    root: Vec<String>,
    /// Show only matching functions and what calls them
    #[arg(short, long, value_name = "GLOB", value_parser = glob)]
    leaf: Vec<String>,
    /// Follow at most N calls from --root or --leaf
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    depth: Option<i64>,
    /// Show only functions whose file starts with PATH, or whose object has it in its name
    #[arg(short, long)]
    path: Vec<String>,
}

/// How totals are worked out.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Call graph pruning")]
pub(crate) struct TotalArgs {
    /// How to total sampled stacks: exactly, or as gprof estimates it [default: callstacks]
    #[arg(long, value_name = "METHOD", value_parser = ["callstacks", "callratios"])]
    total: Option<String>,
}

/// The colours that stand for cost.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Call graph looks")]
pub(crate) struct ColorArgs {
    /// The colours [default: color]
    #[arg(short, long, value_parser = one_of(COLORMAPS))]
    colormap: Option<Colormap>,
    /// Bend the colour scale: under 1 gives small shares more variety, over 1 less [default: 1]
    #[arg(long, value_name = "FACTOR", value_parser = positive)]
    skew: Option<f64>,
    /// Colour functions by self cost rather than by total
    #[arg(long)]
    color_nodes_by_selftime: bool,
}

/// How names are written and boxes are placed.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Call graph looks")]
pub(crate) struct LayoutArgs {
    /// Drop parameters and template arguments from names
    #[arg(short, long)]
    strip: bool,
    /// Break long names into lines
    #[arg(short, long)]
    wrap: bool,
    /// Draw calls from top to bottom or from left to right [default: TB]
    #[arg(long, value_name = "DIRECTION", ignore_case = true, value_parser = ["TB", "LR"])]
    rankdir: Option<String>,
}

/// The figures in each box.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Call graph looks")]
pub(crate) struct LabelArgs {
    /// Put the cost, with its unit, beside each percentage
    #[arg(long)]
    absolute: bool,
    /// Show in each box how many samples fell in the function itself
    #[arg(long)]
    show_samples: bool,
    /// A figure to show in each box; repeat it [default: total-time-percentage,
    /// self-time-percentage]
    #[arg(long, value_name = "MEASURE", value_parser = one_of(MEASURES))]
    node_label: Vec<Measure>,
    /// The printf format of self-time and total-time [default: %.7g and the unit]
    #[arg(long, value_name = "FORMAT", value_parser = accepted_by(DrawOptions::time_format))]
    time_format: Option<String>,
}

const COLORMAPS: &[(&str, Colormap)] = &[
    ("color", Colormap::Color),
    ("pink", Colormap::Pink),
    ("gray", Colormap::Gray),
    ("bw", Colormap::BlackAndWhite),
    ("print", Colormap::Print),
];

const MEASURES: &[(&str, Measure)] = &[
    ("self-time", Measure::SelfCost),
    ("self-time-percentage", Measure::SelfPercentage),
    ("total-time", Measure::Total),
    ("total-time-percentage", Measure::TotalPercentage),
];

impl GraphArgs {
    pub(crate) fn options(&self) -> Result<DrawOptions> {
        let mut draw = DrawOptions::new().overview(self.overview.overview);
        if let Some(method) = &self.totals.total {
            draw = draw.total_by_call_ratios(method == "callratios");
        }
        draw = self.pruning.add_to(draw)?;
        draw = self.colors.add_to(draw)?;
        self.labels.add_to(self.layout.add_to(draw))
    }
}

impl PruningArgs {
    fn add_to(&self, mut draw: DrawOptions) -> Result<DrawOptions> {
        if let Some(percent) = self.node_thres {
            draw = draw.node_threshold(percent);
        }
        if let Some(percent) = self.edge_thres {
            draw = draw.edge_threshold(percent);
        }
        if let Some(count) = self.max_nodes {
            draw = draw.max_nodes(count as usize);
        }
        if let Some(depth) = self.depth {
            draw = draw.depth(depth.try_into().ok());
        }
        for path in &self.path {
            draw = draw.path(path);
        }
        draw = with_each(draw, &self.root, DrawOptions::root)?;
        with_each(draw, &self.leaf, DrawOptions::leaf)
    }
}

impl ColorArgs {
    fn add_to(&self, mut draw: DrawOptions) -> Result<DrawOptions> {
        if let Some(colormap) = self.colormap {
            draw = draw.colormap(colormap);
        }
        if let Some(factor) = self.skew {
            draw = draw.skew(factor)?;
        }
        if self.color_nodes_by_selftime {
            draw = draw.color_by_self();
        }
        Ok(draw)
    }
}

impl LayoutArgs {
    fn add_to(&self, mut draw: DrawOptions) -> DrawOptions {
        if self.strip {
            draw = draw.strip();
        }
        if self.wrap {
            draw = draw.wrap();
        }
        if let Some(direction) = &self.rankdir {
            draw = draw.left_to_right(direction.eq_ignore_ascii_case("LR"));
        }
        draw
    }
}

impl LabelArgs {
    fn add_to(&self, mut draw: DrawOptions) -> Result<DrawOptions> {
        if self.absolute {
            draw = draw.absolute();
        }
        if self.show_samples {
            draw = draw.show_samples();
        }
        for &measure in &self.node_label {
            draw = draw.node_label(measure);
        }
        with_each(draw, self.time_format.as_slice(), DrawOptions::time_format)
    }
}
