//! Readers of profile formats for pconv.
//!
//! Each format has a module and a row in [`FORMATS`]. [`read`] finds the format from the content.

mod archive;
mod callgrind;
pub mod chunks;
mod collapsed;
mod columns;
mod context;
mod cpuprofile;
mod dtrace;
mod error;
mod gprof;
mod gprof2dot_json;
mod json;
mod mistakes;
mod native;
mod perf;
mod pickle;
mod pprof;
mod pstats;
mod registry;
mod skipped;
mod sleepy;
mod source;
mod speedscope;
mod ystat;

pub use crate::context::{Context, Options};
pub use crate::error::{Error, Place, Result};
pub use crate::pickle::check_pickle;
pub use crate::registry::{FORMATS, Format, read};
pub use crate::source::{MAX_WHOLE_BYTES, Source};
