//! The default interval: as short as the monitor's share of a core allows.

use std::time::Duration;

const SHORTEST: Duration = Duration::from_millis(100);
const LONGEST: Duration = Duration::from_secs(5);
/// The monitor may work for one part in so many of the time.
const TIME_PER_WORK: u32 = 80;
/// Work that is paid off within this time slows nothing, so that a burst is still seen closely.
const CREDIT: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(super) struct Pace {
    /// The time since the start at which all work so far will have been earned.
    paid_off: Duration,
}

impl Pace {
    /// The interval after a sample that began at `now` and took `work` of CPU time.
    pub(super) fn interval(&mut self, now: Duration, work: Duration) -> Duration {
        self.paid_off = (self.paid_off.max(now) + work * TIME_PER_WORK).min(now + CREDIT + LONGEST);
        self.paid_off.saturating_sub(now + CREDIT).max(SHORTEST)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interval_grows_only_under_lasting_work() {
        let (mut pace, mut now) = (Pace::default(), Duration::ZERO);
        let intervals = [1, 5, 5, 5, 5, 0, 1000, 0].map(|work| {
            let interval = pace.interval(now, Duration::from_millis(work));
            now += interval;
            interval.as_millis()
        });
        assert_eq!(intervals, [100, 100, 100, 100, 300, 100, 5000, 100]);
    }
}
