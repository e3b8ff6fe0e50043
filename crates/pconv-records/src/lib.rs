//! Records of runs that are not call graphs: RADICAL's state logs, csp's node timings, and the
//! memory and CPU time of a process tree. `docs/run-records.md` explains their figures.
//!
//! [`Record::find`] answers the question "profile or record?" for a list of paths, and [`Kind::of`]
//! for one stream. A [`Record`] gives its report or, where it has something that can stand for
//! functions, a profile.
//!
//! Each kind has a module with its data and arithmetic, its reader in `read` and its report in
//! `report`:
//!
//! | Module | Data | Report | Command |
//! |---|---|---|---|
//! | [`radical`] | [`Session`](radical::Session) | [`Durations`](radical::Durations) | `durations` |
//! | [`csp`] | [`Timings`](csp::Timings) | The same type | `timings` |
//! | [`usage`] | [`Record`](usage::Record) | [`Usage`](usage::Usage) | `usage`, `monitor` |
//!
//! A record is often several files. [`files`] finds them and feeds them to the readers. It leaves
//! opening them, and showing messages, to a [`Host`](files::Host).
//!
//! ```
//! use pconv_parse::{Context, Source};
//! use pconv_records::Kind;
//!
//! let csv = "Node Type,Execution Time\nprice,0.25\nprice,0.5\n";
//! let source = Source::open(csv.as_bytes(), 0)?;
//! assert_eq!(Kind::of(&source), Some(Kind::NodeTimings));
//!
//! let mut reader = pconv_records::csp::TimingsReader::default();
//! reader.read(source, &mut Context::default())?;
//! assert_eq!(reader.finish(&mut Context::default())?.total(), 0.75);
//! # Ok::<(), pconv_parse::Error>(())
//! ```

pub mod csp;
pub mod files;
mod kind;
pub mod radical;
mod record;
mod text;
pub mod usage;

pub use crate::kind::Kind;
pub use crate::record::Record;
