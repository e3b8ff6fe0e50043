//! The report of `pconv diff`, and its pictures.

mod flame;
mod graph;
mod json;
mod outcome;
mod report;
pub(crate) mod words;

pub use self::graph::Marking;
pub use self::outcome::Outcome;
