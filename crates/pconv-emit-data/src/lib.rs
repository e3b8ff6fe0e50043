//! pstats, collapsed, pprof, speedscope, trace and Firefox Profiler output for pconv.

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
pub use crate::trace::write_trace;
