//! The groups of flags that several commands share. Each resolves into the library's options.

pub(crate) mod compare;
pub(crate) mod gate;
pub(crate) mod graph;
mod grouping;
pub(crate) mod input;
pub(crate) mod output;
pub(crate) mod records;
pub(crate) mod render;
pub(crate) mod samples;
pub(crate) mod unused;
pub(crate) mod values;
