//! Times, threads and labels: selecting samples by them, and their shares.

use std::ops::{Bound, RangeBounds};
use std::time::Duration;

use pconv_model::{LabelPattern, Selection, TimeRange};

use super::profile::Profile;
use crate::error::{Result, invalid_argument, pattern};
use crate::input::options::ReadOptions;
use crate::transform::Transform;

/// A part of a run: the samples of some time, threads or labels, written as the command's flags
/// take them. The default is the whole run.
#[derive(Clone, Debug, Default)]
pub struct Part(pub(super) Selection);

impl Part {
    /// The whole run.
    pub fn new() -> Self {
        Self::default()
    }

    /// Only a range of time since the first sample, such as `3s..4s` or `250ms..`.
    pub fn time(mut self, range: &str) -> Result<Self> {
        self.0.time = Some(range.parse().map_err(invalid_argument)?);
        Ok(self)
    }

    /// Only the threads whose name or id matches. It may be repeated.
    pub fn thread(mut self, glob: &str) -> Result<Self> {
        self.0.threads.push(pattern(glob)?);
        Ok(self)
    }

    /// Only the samples with a matching label, given as `KEY=GLOB`. It may be repeated.
    pub fn label(mut self, key_and_glob: &str) -> Result<Self> {
        self.0.labels.push(key_and_glob.parse().map_err(invalid_argument)?);
        Ok(self)
    }
}

impl ReadOptions {
    /// Reads only a part of each input, in place of any time, thread or label that was set so far.
    pub fn part(mut self, part: Part) -> Self {
        self.selection = part.0;
        self
    }

    /// Reads only the samples in a range of time since each input's first sample, as `--time` does.
    pub fn time(mut self, range: impl RangeBounds<Duration>) -> Self {
        self.selection.time = Some(time_range(&range));
        self
    }

    /// Reads only the samples of threads whose name or id matches. Repeat it for several.
    pub fn thread(mut self, glob: &str) -> Result<Self> {
        self.selection.threads.push(pattern(glob)?);
        Ok(self)
    }

    /// Reads only the samples whose label `key` matches. Repeat it as `--label` is repeated.
    pub fn label(mut self, key: &str, glob: &str) -> Result<Self> {
        self.selection.labels.push(LabelPattern::new(key, pattern(glob)?));
        Ok(self)
    }
}

impl Profile {
    /// The time from the input's first sample to its last, if it has times.
    pub fn length(&self) -> Option<Duration> {
        let nanos = self.recorded.whole.samples()?.length()?;
        Some(Duration::from_nanos(nanos.try_into().ok()?))
    }

    /// Each thread, as `name (id)`, with its cost. The costliest comes first.
    pub fn threads(&self) -> Vec<(String, f64)> {
        let Some(samples) = self.loaded.profile.samples() else { return Vec::new() };
        let mut threads = Vec::new();
        for (thread, cost) in samples.thread_costs(self.loaded.event) {
            threads.extend(
                thread.map(|thread| (thread.to_string(), self.loaded.chosen().value(cost))),
            );
        }
        threads
    }

    /// Each key and value of a label, with its cost. Of one key, the costliest comes first.
    pub fn labels(&self) -> Vec<(String, String, f64)> {
        let Some(samples) = self.loaded.profile.samples() else { return Vec::new() };
        let mut labels = Vec::new();
        for key in samples.tags().keys() {
            for (value, cost) in samples.label_costs(key, self.loaded.event) {
                labels
                    .extend(value.map(|it| (key.to_owned(), it, self.loaded.chosen().value(cost))));
            }
        }
        labels
    }

    /// Only the samples in a range of time since the input's first sample.
    ///
    /// ```no_run
    /// # use std::time::Duration;
    /// let run = pconv::Profile::open("perf.data")?;
    /// let start_up = run.during(..Duration::from_secs(2))?;
    /// let changes = start_up.compare(&run.during(Duration::from_secs(2)..)?)?;
    /// # Ok::<(), pconv::Error>(())
    /// ```
    pub fn during(&self, range: impl RangeBounds<Duration>) -> Result<Self> {
        let time = Some(time_range(&range));
        self.transformed(Transform::Select(Selection { time, ..Selection::default() }))
    }

    /// Only the samples of threads whose name or id matches `glob`.
    pub fn on_thread(&self, glob: &str) -> Result<Self> {
        let threads = vec![pattern(glob)?];
        self.transformed(Transform::Select(Selection { threads, ..Selection::default() }))
    }

    /// Only the samples whose label `key` matches `glob`.
    pub fn with_label(&self, key: &str, glob: &str) -> Result<Self> {
        let labels = vec![LabelPattern::new(key, pattern(glob)?)];
        self.transformed(Transform::Select(Selection { labels, ..Selection::default() }))
    }

    /// The profile with its costs added up by the values of a label.
    pub fn group_by_label(&self, key: &str) -> Result<Self> {
        self.transformed(Transform::GroupByLabel(key.to_owned()))
    }
}

fn time_range(range: &impl RangeBounds<Duration>) -> TimeRange {
    let nanos = |time: &Duration| i64::try_from(time.as_nanos()).unwrap_or(i64::MAX);
    let start = match range.start_bound() {
        Bound::Included(time) => Some(nanos(time)),
        Bound::Excluded(time) => Some(nanos(time).saturating_add(1)),
        Bound::Unbounded => None,
    };
    let end = match range.end_bound() {
        Bound::Included(time) => Some(nanos(time).saturating_add(1)),
        Bound::Excluded(time) => Some(nanos(time)),
        Bound::Unbounded => None,
    };
    TimeRange { start, end }
}
