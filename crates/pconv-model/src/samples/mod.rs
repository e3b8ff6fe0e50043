//! When each sample was taken, on which thread and with which labels.
//!
//! Readers hand their samples to a [`SampleSink`], which selects them and sums them by stack. What
//! it keeps beside those sums is a profile's [`Samples`].

mod carry;
mod check;
mod groups;
mod merge;
mod rows;
mod selection;
mod sink;
mod tags;
#[cfg(test)]
mod tests;

pub(crate) use self::carry::Moved;
pub use self::check::duration;
pub use self::groups::NO_THREAD;
pub(crate) use self::merge::SampleSum;
pub use self::rows::{Row, Rows, When};
pub use self::selection::{LabelPattern, Selection, TimeRange};
pub use self::sink::{Keep, Sample, SampleOptions, SampleSink};
pub use self::tags::{Label, LabelsId, Tags, Thread, ThreadId};

/// What a profile knows about its samples beyond their stacks.
#[derive(Clone, Debug, Default)]
pub struct Samples {
    /// The input's threads and labels, whether they were selected or not.
    pub(crate) tags: Tags,
    pub(crate) length: Option<i64>,
    pub(crate) rows: Option<Rows>,
}

impl Samples {
    /// The input's threads and labels, whether they were selected or not.
    pub fn tags(&self) -> &Tags {
        &self.tags
    }

    /// The nanoseconds from the input's first sample to the end of its last, if it has times.
    pub fn length(&self) -> Option<i64> {
        self.length
    }

    /// The selected samples, if an output asked for them. They add up to the stacks' costs.
    pub fn rows(&self) -> Option<&Rows> {
        self.rows.as_ref()
    }
}
