//! When each sample was taken, on which thread and with which labels.
//!
//! Readers hand their samples to a [`SampleSink`], which selects them and sums them by stack. What
//! it keeps beside those sums is a profile's [`Samples`].

mod carry;
mod check;
mod copy;
mod groups;
mod merge;
mod rows;
mod select;
mod selection;
mod sink;
mod tags;
#[cfg(test)]
mod tests;

pub(crate) use self::carry::Moved;
pub(crate) use self::merge::SampleSum;
pub use self::rows::{Row, Rows, Samples, When};
pub use self::selection::{LabelPattern, Selection, TimeRange};
pub use self::sink::{Keep, Sample, SampleOptions, SampleSink};
pub use self::tags::{Label, LabelsId, Tags, Thread, ThreadId};
