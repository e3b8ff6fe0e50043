//! The figures of one event of a profile, which reports and pictures are given.

pub(crate) mod attribution;
pub(crate) mod call_graph;
pub(crate) mod call_ratios;
pub(crate) mod call_tree;
pub(crate) mod cycles;
pub(crate) mod frame_tree;
pub(crate) mod line_costs;
pub(crate) mod prune;
pub(crate) mod timeline;
pub(crate) mod unfolding;
