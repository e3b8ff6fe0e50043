//! The report of `pconv diff`, and its pictures.

pub(crate) mod causes;
mod flame;
mod graph;
pub(crate) mod json;
mod outcome;
mod overview;
mod paint;
mod report;
mod suite;
mod tables;
mod verdict;
pub(crate) mod words;

pub use self::graph::Marking;
pub use self::outcome::Outcome;
pub use self::overview::OverviewError;
pub use self::words::total as total_in_words;
