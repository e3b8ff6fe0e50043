//! Flame graphs, as SVG that zooms and searches where scripts run and reads well where they do not.
//!
//! [`Flame::of_tree`] gives the picture of a profile, and [`Flame::of_changes`] that of a
//! comparison.

mod chart;
mod draw;
mod of_changes;
mod of_tree;
mod totals;

use pconv_model::FunctionId;
use pconv_style::{Color, Label};

pub use self::chart::FlameChart;

/// The most rows of frames. More make a picture too tall for viewers.
pub const MAX_ROWS: usize = 2_000;

/// What a flame graph shows.
#[derive(Clone, Debug, Default)]
pub struct Flame {
    /// The heading.
    pub title: String,
    /// Sentences under the heading.
    pub caption: Vec<String>,
    /// What the colours mean. Entries that do not fit in one line are left out.
    pub legend: Vec<(Color, String)>,
    /// The names that blocks refer to.
    pub labels: Vec<Label>,
    /// Parents before their children, and siblings from left to right.
    pub blocks: Vec<Block>,
    /// The cost that is 100%.
    whole: f64,
    /// The function of each label after the first.
    functions: Vec<FunctionId>,
    /// For each of those, its total as a share of the whole, and whether that is exact.
    totals: Vec<(f64, bool)>,
    /// By block, its share of the whole. Empty unless negative costs make that differ from its width.
    signed_shares: Vec<f64>,
}

/// One frame of a flame graph.
#[derive(Clone, Debug)]
pub struct Block {
    /// The index of the block that it stands on. Blocks with none share the whole width.
    pub parent: Option<usize>,
    /// An index into [`Flame::labels`].
    pub label: usize,
    /// In any unit. A block's children should not add up to more than it.
    pub width: f64,
    /// The fill.
    pub color: Color,
    /// The lines that hovering shows under the name.
    pub details: String,
}

/// How a flame graph is drawn.
#[derive(Clone, Copy, Debug)]
pub struct Look {
    /// In pixels. With `None` it is [`Look::DEFAULT_WIDTH`], and fills the window in a browser.
    pub width: Option<u32>,
    /// Blocks narrower than this many pixels are left out.
    pub min_width: f64,
    /// The root is at the top: an icicle graph.
    pub inverted: bool,
    /// Rows that hold nothing but slivers are left out, where they would be much of the height.
    pub cuts_spikes: bool,
}

impl Look {
    /// The width of a picture for which none is given.
    pub const DEFAULT_WIDTH: u32 = 1200;

    /// The share of the whole under which a block is left out.
    pub(crate) fn min_share(&self) -> f64 {
        self.min_width / self.plot_width()
    }

    fn picture_width(&self) -> f64 {
        self.width.unwrap_or(Self::DEFAULT_WIDTH).into()
    }

    fn plot_width(&self) -> f64 {
        (self.picture_width() - 2.0 * draw::MARGIN).max(1.0)
    }
}

impl Default for Look {
    fn default() -> Self {
        Self { width: None, min_width: 0.1, inverted: false, cuts_spikes: false }
    }
}
