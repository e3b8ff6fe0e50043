//! pstats, collapsed, pprof, speedscope and JSON output for pconv.

mod collapsed;
mod pprof;
mod pstats;
mod speedscope;

pub use crate::collapsed::{
    collapsed_keeps_lines, is_differential, write_collapsed, write_differential,
};
pub use crate::pprof::write_pprof;
pub use crate::pstats::{pstats_keeps_lines, write_pstats};
pub use crate::speedscope::{speedscope_keeps_all, write_speedscope};
