//! State and event logs of RADICAL's Ensemble Toolkit and Pilot.
//!
//! A [`SessionReader`] puts the `.prof` files of a run on one clock. The [`Session`] then gives the
//! tree of entities, their states, and the time between any two states or events.

mod clock;
mod intervals;
mod measure;
mod profile;
mod read;
mod rows;
mod session;
mod states;
mod time;

pub use intervals::{Interval, concurrency, sampled, total_length, union};
pub use measure::{Attempt, Measurement, Query};
pub use read::SessionReader;
pub use session::{Entity, Session};
pub use states::{StateTime, state_times, tree};

/// The name of the format in a profile's header.
pub const FORMAT: &str = "radical";

pub(crate) fn is_header(line: &str) -> bool {
    rows::Layout::of_header(line).is_some()
}
