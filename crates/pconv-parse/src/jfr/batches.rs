//! async-profiler writes one event for all the wall-clock samples of a thread that stays asleep. It has
//! the time of the first, so the others must be given theirs.

use pconv_model::{Cost, Sample, When};

/// async-profiler ends a batch at a thousand samples. A far larger one is damaged, and stays whole.
const LARGEST_BATCH: Cost = 10_000;

/// The wall-clock events of one chunk, each with its number of samples.
#[derive(Default)]
pub(super) struct Batches(Vec<(Sample, Cost)>);

impl Batches {
    pub(super) fn push(&mut self, sample: Sample, count: Cost) {
        self.0.push((sample, count));
    }

    /// The samples, each at its own time where that can be told.
    pub(super) fn into_spread(mut self) -> impl Iterator<Item = (Sample, Cost)> {
        let period = self.period();
        self.0.into_iter().flat_map(move |(sample, count)| {
            let timing = time_of(&sample).zip(period).filter(|_| count <= LARGEST_BATCH);
            let (parts, each) = if timing.is_some() { (count, 1) } else { (1, count) };
            (0..parts).map(move |part| {
                let at = |(start, period): (i64, i64)| {
                    When::At(start.saturating_add(period.saturating_mul(part)))
                };
                (Sample { when: timing.map_or(sample.when, at), ..sample }, each)
            })
        })
    }

    /// The median time between two samples of a thread. With many threads it is longer than the
    /// interval that was asked for, since they take turns.
    fn period(&mut self) -> Option<i64> {
        self.0.sort_by_key(|(sample, _)| (sample.thread, time_of(sample)));
        let mut periods = Vec::new();
        for ((sample, count), (next, _)) in self.0.iter().zip(self.0.iter().skip(1)) {
            if let Some((start, end)) = time_of(sample).zip(time_of(next))
                && sample.thread == next.thread
            {
                periods.extend(end.saturating_sub(start).checked_div(*count));
            }
        }
        periods.sort_unstable();
        periods.get(periods.len() / 2).copied()
    }
}

fn time_of(sample: &Sample) -> Option<i64> {
    sample.when.bounds().map(|(start, _)| start)
}
