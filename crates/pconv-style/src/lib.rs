//! Labels, colours and pen widths: the styled graph that DOT and SVG both draw.

mod color;
mod figures;
mod graph;
mod label;
mod names;
mod node_ids;
mod overview;
mod package_colors;
pub mod palette;
mod printable;
mod style;
mod theme;

pub use crate::color::Color;
pub use crate::figures::{BadTimeFormat, Measure, TimeFormat, percent};
pub use crate::graph::{LegendEntry, StyledEdge, StyledGraph, StyledNode};
pub use crate::label::Label;
pub use crate::names::{describe, shorten};
pub use crate::overview::OverviewStyle;
pub use crate::printable::{is_unprintable, printable};
pub use crate::style::Style;
pub use crate::theme::{Colormap, Theme};
