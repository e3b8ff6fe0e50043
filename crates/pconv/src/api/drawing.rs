//! The options of pictures and pages.

use std::path::Path;

use pconv_report::diff::Marking;
use pconv_style::{Colormap, Measure};

use crate::error::{Result, invalid_argument, pattern};
use crate::render::options::{DrawOptions, GraphOptions};

/// Pruning the call graph. Data formats and flame graphs are whole unless one of these is set, and
/// then a dropped function's cost goes to its caller.
impl DrawOptions {
    /// The options of the command with no flags.
    pub fn new() -> Self {
        Self::default()
    }

    /// Draws call graphs as the overview, also in DOT and whatever else is set.
    pub fn overview(mut self, yes: bool) -> Self {
        self.graph.overview = yes;
        self
    }

    /// The options of the usual graph. Setting any of them asks for that graph.
    fn usual(&mut self) -> &mut GraphOptions {
        self.graph.is_customized = true;
        &mut self.graph
    }

    /// Drops functions under this share of the total. In call graphs, the default is 0.5.
    pub fn node_threshold(mut self, percent: f64) -> Self {
        self.usual().node_threshold = Some(percent.max(0.0));
        self
    }

    /// Drops calls under this share of the total. In call graphs, the default is 0.1.
    pub fn edge_threshold(mut self, percent: f64) -> Self {
        self.usual().edge_threshold = Some(percent.max(0.0));
        self
    }

    /// Keeps only the hottest functions. In SVG and PNG, the default is 500.
    pub fn max_nodes(mut self, functions: usize) -> Self {
        self.usual().max_nodes = Some(functions.max(1));
        self
    }

    /// Shows only the functions that match, and what they call. It may be repeated.
    pub fn root(mut self, glob: &str) -> Result<Self> {
        self.usual().roots.push(pattern(glob)?);
        Ok(self)
    }

    /// Shows only the functions that match, and what calls them. It may be repeated.
    pub fn leaf(mut self, glob: &str) -> Result<Self> {
        self.usual().leaves.push(pattern(glob)?);
        Ok(self)
    }

    /// Follows at most this many calls from a root or leaf. `None` is no limit.
    pub fn depth(mut self, calls: Option<usize>) -> Self {
        self.usual().depth = calls;
        self
    }

    /// Shows only functions whose file starts with `path`, or whose object has it in its name. It
    /// may be repeated.
    pub fn path(mut self, path: &str) -> Self {
        self.usual().paths.push(path.to_owned());
        self
    }

    /// Totals sampled stacks as gprof estimates it, rather than exactly.
    pub fn total_by_call_ratios(mut self, yes: bool) -> Self {
        self.usual().total_by_call_ratios = yes;
        self
    }
}

/// The looks of the call graph. They have gprof2dot's meanings and defaults.
impl DrawOptions {
    /// The colours.
    pub fn colormap(mut self, colormap: Colormap) -> Self {
        self.usual().style.theme.colormap = colormap;
        self
    }

    /// Bends the colour scale: under 1 gives small shares more variety, and over 1 less.
    pub fn skew(mut self, factor: f64) -> Result<Self> {
        if !(factor.is_finite() && factor > 0.0) {
            return Err(invalid_argument("expected a skew above 0"));
        }
        self.usual().style.theme.skew = factor;
        Ok(self)
    }

    /// Colours functions by self cost rather than by total.
    pub fn color_by_self(mut self) -> Self {
        self.usual().style.color_by_self = true;
        self
    }

    /// Drops parameters and template arguments from names.
    pub fn strip(mut self) -> Self {
        self.usual().style.strip = true;
        self
    }

    /// Breaks long names into lines.
    pub fn wrap(mut self) -> Self {
        self.usual().style.wrap = true;
        self
    }

    /// Puts the cost, with its unit, beside each percentage.
    pub fn absolute(mut self) -> Self {
        self.usual().style.absolute = true;
        self
    }

    /// Adds each function's own samples or ticks.
    pub fn show_samples(mut self) -> Self {
        self.usual().style.show_samples = true;
        self
    }

    /// A figure to show in each box, in place of the two percentages. It may be repeated.
    pub fn node_label(mut self, measure: Measure) -> Self {
        self.usual().style.measures.push(measure);
        self
    }

    /// The printf format of costs in a box, such as `%.3f s`.
    pub fn time_format(mut self, format: &str) -> Result<Self> {
        self.usual().style.time_format = Some(format.parse().map_err(invalid_argument)?);
        Ok(self)
    }

    /// Draws calls from left to right, rather than from top to bottom.
    pub fn left_to_right(mut self, yes: bool) -> Self {
        self.usual().style.left_to_right = yes;
        self
    }

    /// Which changes the call graph of a comparison marks. The default is both.
    pub fn mark_changes(mut self, slower: bool, faster: bool) -> Self {
        self.marking = Marking { slower, faster, ..self.marking };
        self
    }

    /// Colours the call graph of a comparison by cost, as gprof2dot does, rather than by change.
    pub fn color_by_cost(mut self) -> Self {
        self.usual();
        self.marking.by_cost = true;
        self
    }
}

/// Flame graphs and pages.
impl DrawOptions {
    /// Puts the root of a flame graph at the top.
    pub fn inverted(mut self, yes: bool) -> Self {
        self.flame.inverted = yes;
        self
    }

    /// Merges the stacks of a flame graph from their leaves.
    pub fn reverse(mut self, yes: bool) -> Self {
        self.flame.reverse = yes;
        self
    }

    /// Draws recursion in a flame graph going round only once.
    pub fn collapse_recursion(mut self, yes: bool) -> Self {
        self.flame.collapse_recursion = yes;
        self
    }

    /// The heading of a flame graph, in place of the input's name.
    pub fn title(mut self, text: &str) -> Self {
        self.flame.title = Some(text.to_owned());
        self
    }

    /// The width of a flame graph, from 100 to 100,000.
    pub fn width(mut self, pixels: u32) -> Self {
        self.flame.width = Some(pixels.clamp(100, 100_000));
        self
    }

    /// Leaves narrower frames out of a flame graph.
    pub fn min_width(mut self, pixels: f64) -> Self {
        self.flame.min_width = Some(pixels.max(0.0));
        self
    }

    /// Puts source text from under a folder in the explorer. It may be repeated.
    pub fn source_root(mut self, folder: impl AsRef<Path>) -> Self {
        self.source_roots.push(folder.as_ref().to_owned());
        self
    }
}
