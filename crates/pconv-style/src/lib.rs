//! Labels, colours and pen widths for pconv. It knows no positions and no output format.
//!
//! A [`StyledGraph`] is what DOT and SVG both draw: [`StyledNode`]s and [`StyledEdge`]s, each with
//! its lines of text, its colours and its sizes. There are two ways to make one from a call graph.
//! [`Style`] gives gprof2dot's look, in the colours of a [`Theme`] and with the [`Measure`]s that
//! the user picks. [`OverviewStyle`] gives the overview's, in which a colour stands for a package.
//!
//! The other pictures and the reports share the rest: a function's [`Label`], the [`palette`] of
//! packages and of changes, and [`printable`], which keeps control characters out of an output.

mod color;
mod figures;
mod graph;
mod label;
mod name_parts;
mod names;
mod node_ids;
mod overview;
mod package_colors;
pub mod palette;
mod printable;
mod remarks;
mod style;
mod theme;

pub use crate::color::Color;
pub use crate::figures::{BadTimeFormat, Measure, TimeFormat, percent};
pub use crate::graph::{LegendEntry, StyledEdge, StyledGraph, StyledNode};
pub use crate::label::Label;
pub use crate::names::{describe, shorten, without_namespaces};
pub use crate::overview::OverviewStyle;
pub use crate::printable::{is_unprintable, printable};
pub use crate::remarks::remark_lines;
pub use crate::style::Style;
pub use crate::theme::{Colormap, Theme};
