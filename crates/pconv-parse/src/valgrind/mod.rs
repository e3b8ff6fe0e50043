//! Valgrind's heap profilers, which write their frames alike.

pub(crate) mod dhat;
mod frame;
pub(crate) mod massif;
