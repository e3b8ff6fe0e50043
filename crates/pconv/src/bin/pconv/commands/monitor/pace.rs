//! The default interval: as short as the monitor's share of a core allows.
//!
//! A row needs each process's proportional size, which is slow to read. When that makes rows rare,
//! the monitor takes *glances* between them, which read only the cheap resident sizes. Often the
//! proportional sizes follow from those, and the glance makes a row. If they do not, a glance still
//! shows when memory has changed so much that they should be read at once.

use std::time::{Duration, Instant};

use rustix::time::{ClockId, clock_gettime};

use super::memory::Change;
use super::tree::Tree;
use crate::child::Child;

const SHORTEST: Duration = Duration::from_millis(100);
const LONGEST: Duration = Duration::from_secs(5);
/// Reading rows may take 1/100 of a core.
const TIME_PER_ROW: u32 = 100;
/// Glances may take 1/125 of a core.
const TIME_PER_GLANCE: u32 = 125;
/// The monitor may work this far ahead of its share before it slows down, so that a short burst of
/// processes is still sampled closely.
const CREDIT: Duration = Duration::from_secs(1);

/// Decides when the next row is taken.
pub(super) struct Pace {
    start: Instant,
    worked: Duration,
    rows: Budget,
    glances: Budget,
    /// When sizes were read last.
    last_reading: Instant,
    /// When sizes may be read again, and when the next glance is taken.
    row_due: Instant,
    glance_due: Instant,
    /// Whether the last row came from a glance, whose budget then pays for it.
    has_glanced: bool,
}

impl Pace {
    pub(super) fn new(start: Instant) -> Self {
        Self {
            start,
            worked: cpu_time(),
            rows: Budget::default(),
            glances: Budget::default(),
            last_reading: start,
            row_due: start,
            glance_due: start,
            has_glanced: false,
        }
    }

    /// Waits for the row after the one that began at `last_row`, or gives the command's exit status
    /// if it ends before.
    pub(super) fn wait(
        &mut self,
        last_row: Instant,
        child: &mut Child<'_>,
        tree: &mut Tree,
    ) -> Option<i32> {
        let mut due = if std::mem::take(&mut self.has_glanced) {
            self.pay_for_glance(last_row);
            // While glances tell the sizes, a reading is only a check on them.
            self.row_due.max(self.last_reading + LONGEST)
        } else {
            self.last_reading = last_row;
            let cost = self.work() * TIME_PER_ROW;
            self.row_due = last_row + self.rows.interval(last_row - self.start, cost);
            self.glance_due = self.glance_due.max(last_row + SHORTEST);
            self.row_due
        };
        while self.glance_due + SHORTEST / 2 < due {
            if let Some(status) = child.wait_until(self.glance_due) {
                return Some(status);
            }
            let now = Instant::now();
            let change = tree.glance(child.pid());
            if change == Change::Known {
                self.has_glanced = true;
                return None;
            }
            self.pay_for_glance(now);
            due = self.row_due;
            // A small change brings a row forward only while the monitor is not far over its share.
            // Otherwise processes that keep coming and going would make it read at every glance.
            if change == Change::Large
                || change == Change::Small && self.row_due < now + LONGEST / 2
            {
                return None;
            }
        }
        child.wait_until(due)
    }

    fn pay_for_glance(&mut self, began: Instant) {
        let cost = self.work() * TIME_PER_GLANCE;
        self.glance_due = began + self.glances.interval(began - self.start, cost);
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
