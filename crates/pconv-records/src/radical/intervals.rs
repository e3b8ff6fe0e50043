//! Stretches of time, their union and how many overlap.

/// A stretch of time, in seconds since the session began.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    /// Where it starts.
    pub start: f64,
    /// Where it ends, which is never before its start.
    pub end: f64,
}

impl Interval {
    /// The length in seconds.
    pub fn length(self) -> f64 {
        self.end - self.start
    }

    /// The part inside `window`. An interval that only touches the window has none.
    pub fn clipped(self, window: Self) -> Option<Self> {
        let part = Self { start: self.start.max(window.start), end: self.end.min(window.end) };
        (part.start < part.end || part == self).then_some(part)
    }
}

/// Joins intervals that overlap or touch. The result is in order of time.
pub fn union(intervals: impl IntoIterator<Item = Interval>) -> Vec<Interval> {
    let mut merged: Vec<Interval> = intervals.into_iter().collect();
    merged.sort_unstable_by(|a, b| a.start.total_cmp(&b.start));
    merged.dedup_by(|next, kept| {
        let joins = next.start <= kept.end;
        if joins {
            kept.end = kept.end.max(next.end);
        }
        joins
    });
    merged
}

/// The sum of the intervals' lengths.
pub fn total_length(intervals: &[Interval]) -> f64 {
    intervals.iter().fold(0.0, |sum, interval| sum + interval.length())
}

/// How many intervals are open after each time at which one starts or ends. The first point is a
/// zero at the first start.
pub fn concurrency(intervals: impl IntoIterator<Item = Interval>) -> Vec<(f64, usize)> {
    let ends = intervals.into_iter().flat_map(|interval| [(interval.start, 1), (interval.end, -1)]);
    let mut changes: Vec<(f64, isize)> = ends.collect();
    changes.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let mut points = Vec::from_iter(changes.first().map(|&(time, _)| (time, 0)));
    let mut open = 0_usize;
    for at_once in changes.chunk_by(|a, b| a.0 == b.0) {
        open = open.saturating_add_signed(at_once.iter().map(|&(_, change)| change).sum());
        points.push((at_once[0].0, open));
    }
    points
}

/// The points of [`concurrency`] at even steps, up to the first step past their end. Each has the
/// count that held just before its time.
pub fn sampled(points: &[(f64, usize)], step: f64) -> impl Iterator<Item = (f64, usize)> {
    let ends = points.first().zip(points.last()).map(|(first, last)| (first.0, last.0));
    ends.into_iter().flat_map(move |(first, last)| {
        (0..=(((last - first) / step) as u64).saturating_add(1)).map(move |index| {
            let time = first + index as f64 * step;
            let before = &points[..points.partition_point(|point| point.0 < time)];
            (time, before.last().map_or(0, |point| point.1))
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn intervals<const N: usize>(ends: [(f64, f64); N]) -> [Interval; N] {
        ends.map(|(start, end)| Interval { start, end })
    }

    #[test]
    fn overlap_counts_once_and_gaps_do_not_count() {
        let merged = union(intervals([(7.0, 8.0), (0.0, 3.0), (1.0, 2.0), (3.0, 4.0)]));
        assert_eq!(merged, intervals([(0.0, 4.0), (7.0, 8.0)]));
        assert_eq!(total_length(&merged), 5.0);
    }

    #[test]
    fn changes_at_one_time_give_one_point() {
        let points = concurrency(intervals([(0.0, 2.0), (2.0, 3.0), (0.0, 1.0), (1.0, 1.0)]));
        assert_eq!(points, [(0.0, 0), (0.0, 2), (1.0, 1), (2.0, 1), (3.0, 0)]);
        let read: Vec<_> = sampled(&points, 1.0).map(|(_, count)| count).collect();
        assert_eq!(read, [0, 2, 1, 1, 0]);
    }
}
