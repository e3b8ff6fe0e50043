//! Where the cost goes, on one screen, for `pconv summary` and the explorer.

mod figures;
mod hot_path;
mod hottest;
mod json;
mod next_steps;
mod report;
mod samples;

pub use self::figures::Summary;
pub use self::hot_path::hot_path;
