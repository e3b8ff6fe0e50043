//! How long threads ran and waited, so that a report can say what the event shown leaves out.

use std::collections::BTreeMap;

use pconv_model::Unit;

use super::chunk::Value;
use super::measures::Measure;

/// The JDK's default, for a recording that leaves out its settings.
const USUAL_PERIOD_NANOS: u64 = 20_000_000;

#[derive(Default)]
pub(super) struct ThreadTime {
    /// By measure, the sum of its costs: samples, or nanoseconds of waiting.
    sums: BTreeMap<Measure, u64>,
    /// By sampled measure, the nanoseconds between its samples.
    periods: BTreeMap<Measure, u64>,
}

impl ThreadTime {
    pub(super) fn add(&mut self, measure: Measure, cost: u64) {
        let sum = self.sums.entry(measure).or_default();
        *sum = sum.saturating_add(cost);
    }

    pub(super) fn sum(&self, measure: Measure) -> u64 {
        self.sums.get(&measure).copied().unwrap_or(0)
    }

    pub(super) fn set_period(&mut self, measure: Measure, nanos: u64) {
        if nanos > 0 {
            self.periods.insert(measure, nanos);
        }
    }

    /// Takes a `jdk.ActiveSetting` of a measure's type. The JDK writes a period as `10 ms`, and
    /// async-profiler an interval in nanoseconds.
    pub(super) fn note_setting(&mut self, measure: Measure, setting: Value<'_>) {
        let Some((name, value)) = setting.text("name").zip(setting.text("value")) else { return };
        match (&*name, Unit::named(&value)) {
            ("period", Unit::Time { nanos }) => self.set_period(measure, nanos),
            ("interval", _) => self.set_period(measure, value.parse().unwrap_or(0)),
            _ => {}
        }
    }

    /// The nanoseconds in each of the measures that do not overlap, such as running and waiting for
    /// a lock.
    pub(super) fn into_disjoint(self) -> Vec<(Measure, u64)> {
        let sampled: &[Measure] = match self.sum(Measure::CpuTime) {
            0 => &[Measure::Execution, Measure::InNativeCode],
            _ => &[Measure::CpuTime],
        };
        let mut times = vec![(Measure::LockWait, self.sum(Measure::LockWait))];
        for &measure in sampled {
            let period = self.periods.get(&measure).copied().unwrap_or(USUAL_PERIOD_NANOS);
            times.push((measure, self.sum(measure).saturating_mul(period)));
        }
        times.retain(|&(_, nanos)| nanos > 0);
        times
    }
}
