//! What one of pconv's writers and one of its readers must agree on, each defined once.
//!
//! [`archive`] is pconv's own format, and holds all of a profile. Other formats have no place for
//! some of it, such as the unit, or that a total is an estimate. There pconv adds notes, which the
//! format's own tools pass over:
//!
//! | Module | Where the notes are |
//! |---|---|
//! | [`callgrind`] | `desc:` lines and comments |
//! | [`collapsed`] | A first line that is a comment |
//! | [`pprof`] | Comments and labels. The module also has the messages of `profile.proto` |
//! | [`pstats`] | A string after the table |
//! | [`speedscope`] | The name of the exporter |
//! | [`trace`] | The category and the arguments of a span |
//!
//! The Firefox Profiler's format has no place for notes, so pconv knows its own files there by the
//! values in [`firefox`].
//!
//! Users keep these files. A new note may be added, but one that a release has written must always
//! be read.
//!
//! [`frame`] takes apart the text of a frame, such as `main (app.py:3)`. [`namesakes`] tells
//! functions of one name apart for viewers that would add them up, and [`unit`](mod@unit) writes a
//! unit with its decimals.
//!
//! ```
//! use pconv_schemas::collapsed::Heading;
//!
//! let line = "# pconv event=time unit=nanoseconds paths=estimated 0";
//! let heading = Heading::read(line.as_bytes()).unwrap();
//! assert!(heading.estimated_paths);
//! assert_eq!(heading.to_string(), line);
//! ```

pub mod archive;
pub mod callgrind;
pub mod collapsed;
pub mod firefox;
pub mod frame;
pub mod namesakes;
pub mod pprof;
pub mod pstats;
pub mod speedscope;
pub mod trace;
pub mod unit;
