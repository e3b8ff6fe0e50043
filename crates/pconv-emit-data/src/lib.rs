//! Writers of other tools' data formats for pconv. Each takes a [`Profile`](pconv_model::Profile)
//! and a stream.
//!
//! | Writer | For | Needs |
//! |---|---|---|
//! | [`write_pstats`] | Python's `pstats`, SnakeViz | A call graph or stacks |
//! | [`write_collapsed`], [`write_differential`] | FlameGraph, inferno | Stacks |
//! | [`write_pprof`] | `go tool pprof` | Stacks |
//! | [`write_speedscope`] | speedscope | Stacks |
//! | [`write_trace`] | Perfetto | A timeline |
//! | [`write_firefox`] | The Firefox Profiler | A timeline |
//!
//! Functions such as [`pstats_keeps_lines`] say what a format keeps, so that the caller can tell the
//! user what is lost. The notes by which pconv reads its own files back are in [`pconv_schemas`].

mod collapsed;
mod firefox;
mod pprof;
mod pstats;
mod speedscope;
mod thread_numbers;
mod trace;

pub use crate::collapsed::{
    collapsed_keeps_lines, is_differential, write_collapsed, write_differential,
};
pub use crate::firefox::write_firefox;
pub use crate::pprof::write_pprof;
pub use crate::pstats::{pstats_keeps_lines, write_pstats};
pub use crate::speedscope::{speedscope_keeps_all, write_speedscope};
pub use crate::trace::{MAX_TRACE_DEPTH, write_trace};
