//! From paths to files that are written whole or not at all.

pub(crate) mod plan;
mod sink;
