//! Where the cost goes, on one screen.

mod figures;
mod json;
mod next_steps;
mod questions;
mod report;
mod samples;

pub use self::figures::Summary;
