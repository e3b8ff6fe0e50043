//! Where the cost goes, on one screen.

mod figures;
mod json;
mod next_steps;
mod report;
mod samples;

pub use self::figures::Summary;
