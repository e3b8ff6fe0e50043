//! A flame graph before it is drawn.

use pconv_model::FunctionId;
use pconv_style::{Color, Label};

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
    /// The lines that hovering shows under a name. Many blocks may refer to the same.
    pub details: Vec<String>,
    /// Parents before their children, and siblings from left to right.
    pub blocks: Vec<Block>,
    /// The cost that is 100%.
    pub(super) whole: f64,
    /// The function of each label after the first.
    pub(super) functions: Vec<FunctionId>,
    /// For each of those, its total as a share of the whole, and whether that is exact.
    pub(super) totals: Vec<(f64, bool)>,
    /// By block, its share of the whole. Empty unless negative costs make that differ from its width.
    pub(super) signed_shares: Vec<f64>,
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
    /// An index into [`Flame::details`].
    pub details: usize,
}
