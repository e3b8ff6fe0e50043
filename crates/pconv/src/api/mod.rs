//! The library's public face. Of other crates it shows only a few plain enums, so the rest is
//! free to change.

pub(crate) mod builder;
mod calls;
pub(crate) mod cause;
pub(crate) mod change;
pub(crate) mod comparison;
mod drawing;
pub mod figures;
pub(crate) mod frame;
pub(crate) mod function;
pub(crate) mod line;
mod lineage;
pub(crate) mod live;
pub(crate) mod profile;
mod reading;
mod recording;
pub(crate) mod report;
pub(crate) mod reports;
pub(crate) mod runs;
pub(crate) mod samples;
pub(crate) mod stack;
pub(crate) mod unfiltered;
mod writing;
