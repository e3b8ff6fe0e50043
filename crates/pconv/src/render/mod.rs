//! From a loaded profile, a comparison or a report to bytes.

mod call_graph;
pub(crate) mod comparison;
mod data;
mod flame;
pub(crate) mod formats;
mod html;
pub(crate) mod losses;
pub(crate) mod options;
mod table;
pub(crate) mod target;
mod timeline;
pub(crate) mod view;
