//! Readers of profiles for pconv.
//!
//! Each [`Format`] has a module and a row in the registry. [`read`] finds the format from the content.

mod archive;
mod callgrind;
pub mod chunks;
mod collapsed;
mod columns;
mod context;
mod cpuprofile;
mod error;
mod firefox;
mod frames;
mod gprof;
mod gprof2dot_json;
mod heapprofile;
mod importtime;
mod input;
mod jfr;
mod json;
mod json_keys;
mod json_scan;
mod listings;
mod mistakes;
mod native;
mod perf;
pub mod pickle;
mod pprof;
mod pstats;
mod pyinstrument;
mod registry;
pub mod resolver;
mod skipped;
mod sleepy;
mod source;
mod speedscope;
mod threads;
mod trace;
mod valgrind;
mod ystat;

pub use crate::context::{Context, Options};
pub use crate::error::{Error, Place, Result};
pub use crate::input::read;
pub use crate::mistakes::INSTRUMENTS_ADVICE;
pub use crate::registry::{Claim, Format};
pub use crate::source::{MAX_WHOLE_BYTES, Source};
