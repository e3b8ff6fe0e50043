//! Call graphs, flame graphs and charts as SVG and PNG for pconv.

pub mod call_graph;
pub mod chart;
pub mod flame;
pub mod font;
pub mod png;
pub mod scripts;
pub mod xml;
