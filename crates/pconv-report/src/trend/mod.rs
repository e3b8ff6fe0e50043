//! The steps, the total and some functions through archived runs, for `pconv trend`.

mod report;
mod step;

pub use self::report::{FollowedCost, TrendReport};
pub use self::step::Explanation;
