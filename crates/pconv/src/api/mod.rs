//! The library's public face. It shows no type of another crate, so those are free to change.

pub(crate) mod builder;
pub(crate) mod cause;
pub(crate) mod change;
pub(crate) mod comparison;
pub(crate) mod frame;
pub(crate) mod function;
pub(crate) mod line;
pub(crate) mod profile;
mod reading;
pub(crate) mod runs;
mod samples;
pub(crate) mod stack;
mod writing;
