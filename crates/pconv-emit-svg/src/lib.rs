//! Call graphs, flame graphs and charts as SVG and PNG for pconv.
//!
//! There are three kinds of picture, each with a module:
//!
//! - [`call_graph`] lays a [`StyledGraph`](pconv_style::StyledGraph) out, and draws it.
//! - [`flame`] has the [`Flame`](flame::Flame) of a profile or a comparison, and the
//!   [`FlameChart`](flame::FlameChart) of a timeline.
//! - [`chart`] has the lines, bars, histograms and Gantt charts of reports.
//!
//! Each gives SVG, which [`png`] turns into pixels. Text is measured in the embedded [`font`], so a
//! picture is the same on every machine. [`xml`] escapes text, and [`scripts`] joins the JavaScript
//! that a picture carries.

pub mod call_graph;
pub mod chart;
pub mod flame;
pub mod font;
pub mod png;
pub mod scripts;
pub mod xml;
