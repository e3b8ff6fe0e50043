//! State and event logs of RADICAL's Ensemble Toolkit and Pilot.
//!
//! A [`Session`] holds the rows of a run on one clock. It gives the tree of entities, their states,
//! and the time between any two states or events.

mod intervals;
mod measure;
mod profile;
mod read;
mod report;
mod session;
mod states;

pub use intervals::{Interval, concurrency, sampled, total_length, union};
pub use measure::{Attempt, Measurement, Query};
pub use read::SessionReader;
pub(crate) use read::sniff;
pub use report::{DurationOptions, Durations};
pub use session::{Entity, Mark, Row, Session};
pub use states::{StateTime, state_times, tree};
