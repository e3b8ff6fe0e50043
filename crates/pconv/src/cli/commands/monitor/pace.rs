//! The default interval: as short as the monitor's share of a core allows.
//!
//! A row needs proportional sizes, which are dear. Between rows that are far apart, cheap glances at
//! the resident sizes look out for a rise.

use std::time::{Duration, Instant};

use rustix::time::{ClockId, clock_gettime};

use super::child::Child;
use super::memory::Rise;
use super::tree::Tree;

const SHORTEST: Duration = Duration::from_millis(100);
const LONGEST: Duration = Duration::from_secs(5);
/// Rows may take one part in so many of the time.
const TIME_PER_ROW: u32 = 100;
/// Likewise for glances.
const TIME_PER_GLANCE: u32 = 125;
/// Work that is paid off within this time slows nothing, so that a burst is still seen closely.
const CREDIT: Duration = Duration::from_secs(1);

/// Decides when the next row is taken.
pub(super) struct Pace {
    start: Instant,
    worked: Duration,
    rows: Budget,
    glances: Budget,
}

impl Pace {
    pub(super) fn new(start: Instant) -> Self {
        Self { start, worked: cpu_time(), rows: Budget::default(), glances: Budget::default() }
    }

    /// Waits for the row after the one that began at `last_row`, or gives the command's exit status
    /// if it ends before.
    pub(super) fn wait(&mut self, last_row: Instant, child: &Child, tree: &Tree) -> Option<u8> {
        let cost = self.work() * TIME_PER_ROW;
        let interval = self.rows.interval(last_row - self.start, cost);
        let (due, mut glance) = (last_row + interval, last_row + SHORTEST);
        while glance + SHORTEST / 2 < due {
            if let Some(status) = child.wait_until(glance) {
                return Some(status);
            }
            let now = Instant::now();
            let rise = tree.rise(child.pid);
            let cost = self.work() * TIME_PER_GLANCE;
            glance = now + self.glances.interval(now - self.start, cost);
            // Memory that keeps going up and down must not run up more debt than is ever paid.
            if rise == Some(Rise::AbovePeak) || rise.is_some() && due < now + LONGEST / 2 {
                return None;
            }
        }
        child.wait_until(due)
    }

    /// The CPU time used since the last call.
    fn work(&mut self) -> Duration {
        let before = std::mem::replace(&mut self.worked, cpu_time());
        self.worked.saturating_sub(before)
    }
}

fn cpu_time() -> Duration {
    clock_gettime(ClockId::ProcessCPUTime).try_into().unwrap_or_default()
}

#[derive(Default)]
struct Budget {
    /// The time since the start at which all work so far will have been earned.
    paid_off: Duration,
}

impl Budget {
    /// The interval after work that began at `now` and takes the time `cost` to earn.
    fn interval(&mut self, now: Duration, cost: Duration) -> Duration {
        self.paid_off = (self.paid_off.max(now) + cost).min(now + CREDIT + LONGEST);
        self.paid_off.saturating_sub(now + CREDIT).max(SHORTEST)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interval_grows_only_under_lasting_work() {
        let (mut budget, mut now) = (Budget::default(), Duration::ZERO);
        let intervals = [80, 400, 400, 400, 400, 0, 80_000, 0].map(|cost| {
            let interval = budget.interval(now, Duration::from_millis(cost));
            now += interval;
            interval.as_millis()
        });
        assert_eq!(intervals, [100, 100, 100, 100, 300, 100, 5000, 100]);
    }
}
