//! A call graph with every choice of look made, and no positions.

use pconv_model::FunctionId;

use crate::Color;

/// What DOT and SVG both draw. Its text is plain: each emitter escapes it for its own medium.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StyledGraph {
    /// The boxes.
    pub nodes: Vec<StyledNode>,
    /// The arrows, sorted by caller and callee.
    pub edges: Vec<StyledEdge>,
    /// Lines about the whole graph, for pictures. DOT has them only with a legend.
    pub caption: Vec<String>,
    /// What the colours mean.
    pub legend: Vec<LegendEntry>,
    /// How wide the boxes of one row may be together. Others move further down.
    pub row_width: Option<f64>,
    /// Callers stand left of their callees rather than above them.
    pub left_to_right: bool,
}

/// A colour, and what it stands for.
#[derive(Clone, Debug, PartialEq)]
pub struct LegendEntry {
    /// The fill of the boxes.
    pub color: Color,
    /// A few words.
    pub text: String,
}

/// A function's box.
#[derive(Clone, Debug, PartialEq)]
pub struct StyledNode {
    /// Unique in the graph, and derived from the name, so that two runs' files compare well.
    pub id: String,
    /// The function in the profile. The overview's box for imports has none.
    pub function: Option<FunctionId>,
    /// The label, line by line. Lines hold no control characters and have a bounded length.
    pub lines: Vec<String>,
    /// The first line is bold.
    pub has_heading: bool,
    /// The whole name and paths, in several lines of any length.
    pub tooltip: String,
    /// The colour of the box, or of its outline if it is not filled.
    pub color: Color,
    /// Whether the box is filled.
    pub filled: bool,
    /// The colour of a line around a filled box.
    pub border: Option<Color>,
    /// The colour of the label.
    pub text_color: Color,
    /// The size of the label in points.
    pub font_size: f64,
    /// The function's total as a share of the profile, from 0 to 1.
    pub weight: f64,
    /// The function is entered from outside the profile.
    pub root: bool,
}

/// The arrow of all calls from one function to another.
#[derive(Clone, Debug, PartialEq)]
pub struct StyledEdge {
    /// The caller, as an index into the nodes.
    pub from: usize,
    /// The callee, as an index into the nodes.
    pub to: usize,
    /// The label, line by line.
    pub lines: Vec<String>,
    /// The colour of the line and its head.
    pub color: Color,
    /// The colour of the label, readable on white.
    pub text_color: Color,
    /// The size of the label in points.
    pub font_size: f64,
    /// The width of the line in points.
    pub pen_width: f64,
    /// The line is dashed, since there are frames between its ends.
    pub dashed: bool,
    /// The size of the head, in Graphviz's terms: 1 is ten points long.
    pub arrow_size: f64,
    /// The calls' total as a share of the profile, from 0 to 1.
    pub weight: f64,
}
