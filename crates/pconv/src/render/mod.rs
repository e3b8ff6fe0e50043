//! From a loaded profile, a comparison or a report to bytes.

pub(crate) mod call_graph;
pub(crate) mod comparison;
mod data;
pub(crate) mod flame;
pub(crate) mod formats;
pub(crate) mod html;
pub(crate) mod losses;
pub(crate) mod options;
mod table;
pub(crate) mod target;
mod timeline;
pub(crate) mod view;
