//! The explorer and HTML reports: single files that need no server and no network.
//!
//! Three functions make a [`Page`], which is then written to a file or served:
//!
//! - [`Explorer::page`] makes the explorer of a profile, from the [`Figures`](pconv_model::Figures)
//!   of each of its events.
//! - [`comparison_page`] makes the explorer of a comparison.
//! - [`report_page`] makes a plain page of any report and its charts.
//!
//! The model works out every figure. This crate chooses as many as fit in a page, and embeds them
//! as JSON. `data.rs` has the outline of that JSON, and each of its parts has a module, such as
//! `trees.rs` for the flame graphs. The parts are in columns, which keeps the page small.
//!
//! The scripts in `page/` format, sort and draw the figures. Only two add any up:
//! `picked-profile.js` for a pick in the Timeline, and `merged.js` for the frames around one
//! function. Their types, `page/data.d.ts`, are generated from this crate's.

mod calls;
mod comparison;
mod costs;
mod data;
mod error;
mod functions;
mod graphs;
mod lines;
mod numbering;
mod packages;
mod page;
mod profile;
mod recipe;
mod report;
mod sample_lines;
mod sample_tree;
mod samples;
mod shown;
mod sources;
mod summary;
mod trees;
#[cfg(test)]
mod typescript;

pub use crate::comparison::comparison_page;
pub use crate::error::Error;
pub use crate::functions::{MAX_FUNCTIONS, MAX_NAME_BYTES};
pub use crate::graphs::Thresholds;
pub use crate::page::Page;
pub use crate::profile::Explorer;
pub use crate::recipe::Recipe;
pub use crate::report::report_page;
pub use crate::shown::LeftOut;
pub use crate::sources::ReadSource;
