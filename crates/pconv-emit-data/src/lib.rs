//! pstats, collapsed, pprof, speedscope and JSON output for pconv.

mod pprof;
mod pstats;
mod speedscope;

pub use crate::pprof::write_pprof;
pub use crate::pstats::{pstats_keeps_lines, write_pstats};
pub use crate::speedscope::write_speedscope;
