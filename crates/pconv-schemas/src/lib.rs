//! The schemas that one of pconv's readers and one of its writers share.

pub mod archive;
pub mod frame;
pub mod namesakes;
pub mod pprof;
pub mod speedscope;
