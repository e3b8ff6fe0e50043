//! Labels, colours and pen widths: the styled graph that DOT and SVG both draw.

mod color;
mod figures;
mod graph;
mod label;
mod modules;
mod names;
mod node_ids;
pub mod palette;
mod printable;
mod style;
mod theme;

pub use crate::color::Color;
pub use crate::figures::{BadTimeFormat, Measure, TimeFormat, percent};
pub use crate::graph::{StyledEdge, StyledGraph, StyledNode};
pub use crate::label::Label;
pub use crate::modules::module;
pub use crate::names::{describe, shorten, strip_signature};
pub use crate::printable::{is_unprintable, printable};
pub use crate::style::Style;
pub use crate::theme::{Colormap, Theme};
