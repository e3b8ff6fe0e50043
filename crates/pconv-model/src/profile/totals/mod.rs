//! Settles the totals and roots of one input's edges, before any merging.

mod clamped;
mod derived;
mod flows;
mod levels;
mod recorded;
mod recursion;
mod untraced;

pub(crate) use self::clamped::balance_calls;
pub(crate) use self::derived::{derive, derive_with, from_flows};
pub(crate) use self::flows::Flows;
pub(crate) use self::levels::{has_levels, is_first_level};
pub(crate) use self::recorded::{check_recorded, check_shared};
pub(crate) use self::recursion::may_recur;
