//! pstats, collapsed, pprof, speedscope and JSON output for pconv.

mod pprof;
mod pstats;

pub use crate::pprof::write_pprof;
pub use crate::pstats::write_pstats;
