//! Records of runs that are not call graphs: RADICAL's state logs, csp's node timings, and the
//! memory and CPU time of a process tree.
//!
//! Readers share their sources, errors and warnings with those of profiles. Nothing
//! here opens a file or draws. `docs/run-records.md` has the formats and the arithmetic.

mod cells;
pub mod csp;
mod kind;
mod lines;
mod names;
pub mod radical;
pub mod usage;

pub use kind::Kind;
