//! Readers of profile formats for pconv.
//!
//! Each format has a module and a row in [`FORMATS`]. [`read`] finds the format from the content.

mod archive;
mod callgrind;
pub mod chunks;
mod collapsed;
mod context;
mod error;
mod mistakes;
mod native;
mod perf;
mod pprof;
mod pstats;
mod registry;
mod skipped;
mod source;

pub use crate::context::{Context, Options};
pub use crate::error::{Error, MAX_EVENTS, Place, Result};
pub use crate::registry::{FORMATS, Format, read};
pub use crate::source::{MAX_WHOLE_BYTES, Source};
