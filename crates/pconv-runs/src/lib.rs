//! Records of runs that are not call graphs: RADICAL's state logs, csp's node timings, and the
//! memory and CPU time of a process tree.
//!
//! This crate holds the records and their arithmetic, which `docs/run-records.md` explains. Their
//! readers are in `pconv-parse`.

pub mod csp;
pub mod radical;
pub mod usage;
