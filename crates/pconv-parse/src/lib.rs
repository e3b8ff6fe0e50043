//! Readers of profiles for pconv. They take bytes, and know no paths.
//!
//! A [`Source`] is an open input. It undoes gzip and zstd, and shows its first 64 KiB, from which
//! [`Format::detect`] tells the [`Format`]. Each format is a module with `sniff` and `parse`, and a
//! row in `registry.rs`. [`read`] does both steps, and gives a [`Profile`](pconv_model::Profile).
//!
//! A [`Context`] goes with each input. It holds the [`Options`] and the selection of samples, and
//! collects warnings. A reader tells it of damage, which is an [`Error`] at a [`Place`] unless
//! reading is lenient. A reader that needs another file, such as a binary's symbols, asks the
//! context's [`resolver`]. V8's readers find source maps through its [`ScriptFiles`].
//!
//! [`chunks`] parses text on all cores, and [`pickle`] reads Python's pickles as data. The readers
//! of run records use them too.
//!
//! ```
//! use pconv_parse::{Context, Source};
//!
//! let source = Source::open("main;parse 30\nmain;draw 70\n".as_bytes(), 0)?;
//! let profile = pconv_parse::read(source, None, &mut Context::default())?.expect("it has samples");
//! assert_eq!(profile.header().format, "collapsed");
//! assert_eq!(profile.symbols().function_count(), 3);
//! # Ok::<(), pconv_parse::Error>(())
//! ```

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
mod script_files;
mod skipped;
mod sleepy;
mod source;
mod source_maps;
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
pub use crate::script_files::{MAX_SCRIPT_BYTES, ScriptFiles, ScriptPath};
pub use crate::source::{MAX_WHOLE_BYTES, Source};
