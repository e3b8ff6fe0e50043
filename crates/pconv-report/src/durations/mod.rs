//! Reports on a RADICAL workflow, for `pconv durations`.

mod figures;
mod gantt;
mod measured;
mod overview;

pub use self::figures::example_uids;
pub use self::measured::Measured;
pub use self::overview::Overview;
