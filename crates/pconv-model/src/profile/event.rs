//! What a profile measures, and in which unit.

use std::fmt;

use crate::{Cost, Error, Figure, with_separators};

const SECOND: u64 = 1_000_000_000;
const TIME_UNITS: [(u64, &str, &str); 4] = [
    (SECOND, "seconds", "s"),
    (1_000_000, "milliseconds", "ms"),
    (1_000, "microseconds", "µs"),
    (1, "nanoseconds", "ns"),
];
const BYTE_SIZES: [(u64, &str); 5] =
    [(1 << 40, "TiB"), (1 << 30, "GiB"), (1 << 20, "MiB"), (1 << 10, "KiB"), (1, "B")];

/// The unit of an event.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unit {
    /// Things counted one by one, such as instructions. The same run gives the same count.
    Count,
    /// Hits of a sampler, or weights of no stated unit.
    Samples,
    /// Bytes.
    Bytes,
    /// Time.
    Time {
        /// The length of one unit.
        nanos: u64,
    },
    /// Any other unit, by name.
    Other(String),
}

impl Unit {
    /// Seconds.
    pub const SECONDS: Self = Self::Time { nanos: SECOND };
    /// Microseconds.
    pub const MICROSECONDS: Self = Self::Time { nanos: 1_000 };
    /// Nanoseconds.
    pub const NANOSECONDS: Self = Self::Time { nanos: 1 };

    /// Reads a unit as `Display` or a profiler writes it: `seconds`, `ms`, `10ns`, `bytes`.
    pub fn named(name: &str) -> Self {
        let lower = name.trim().to_ascii_lowercase();
        let word = lower.trim_start_matches(|c: char| c.is_ascii_digit());
        let digits = &lower[..lower.len() - word.len()];
        let factor = if digits.is_empty() { Some(1) } else { digits.parse::<u32>().ok() };
        let word = word.trim();
        let time = TIME_UNITS.iter().find(|&&(nanos, long, short)| {
            word == long
                || Some(word) == long.strip_suffix('s')
                || word == short
                // The Greek letter is not the micro sign.
                || (nanos == 1_000 && matches!(word, "us" | "\u{3bc}s"))
        });
        match (time, factor, lower.as_str()) {
            (Some(&(nanos, ..)), Some(factor @ 1..), _) => {
                Self::Time { nanos: nanos * u64::from(factor) }
            }
            (.., "count") => Self::Count,
            (.., "samples" | "none" | "") => Self::Samples,
            (.., "bytes" | "byte") => Self::Bytes,
            _ => Self::Other(name.to_owned()),
        }
    }

    /// How to show an amount: the factor that turns it into the smallest size, and each size with
    /// its name, largest first. Counts have no sizes.
    pub fn sizes(&self) -> (u64, &'static [(u64, &'static str)]) {
        match *self {
            Self::Time { nanos } => {
                (nanos, &[(SECOND, "s"), (1_000_000, "ms"), (1_000, "µs"), (1, "ns")])
            }
            Self::Bytes => (1, &BYTE_SIZES),
            _ => (1, &[]),
        }
    }

    /// Whether amounts in the two units can be added, after conversion.
    pub fn is_like(&self, other: &Self) -> bool {
        self == other || matches!((self, other), (Self::Time { .. }, Self::Time { .. }))
    }
}

impl fmt::Display for Unit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Count => f.write_str("count"),
            Self::Samples => f.write_str("samples"),
            Self::Bytes => f.write_str("bytes"),
            Self::Other(name) => f.write_str(name),
            Self::Time { nanos } => match TIME_UNITS.iter().find(|unit| unit.0 == *nanos) {
                Some((_, name, _)) => f.write_str(name),
                None => write!(f, "{nanos}ns"),
            },
        }
    }
}

/// One thing that a profile measures. Each event has its own column of costs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Event {
    /// The name that `--event` takes.
    pub name: String,
    /// A longer name, where the input gives one.
    pub description: Option<String>,
    /// The input's own unit.
    pub unit: Unit,
    /// A [`Cost`] of 1 stands for 10^-decimals units. At most [`Event::MAX_DECIMALS`].
    pub decimals: u8,
    /// Where the costs are differences, the total of the profile that was subtracted. It is the 100%
    /// of their shares.
    pub base: Option<Cost>,
    /// Every total of this event is an estimate, since the costs that it sums are incomplete or
    /// rounded.
    pub has_estimated_totals: bool,
    /// How much [idle time](crate::Profile::without_idle) was set aside. It is in no other figure.
    pub idle: Cost,
}

impl Event {
    /// The finest fixed point: seconds to the nanosecond.
    pub const MAX_DECIMALS: u8 = 9;

    /// What 100% stands for, given the profile total and the costs that add up to it.
    pub(crate) fn whole(&self, total: Cost, costs: &[Cost]) -> Cost {
        match self.base {
            Some(base) => base,
            // Gains and losses may cancel out, and leave nothing to take percentages of.
            None if total == 0 => costs.iter().map(|cost| cost.abs()).sum(),
            None => total.saturating_abs(),
        }
    }

    /// An event whose costs are whole units.
    pub fn new(name: impl Into<String>, unit: Unit) -> Self {
        Self {
            name: name.into(),
            description: None,
            unit,
            decimals: 0,
            base: None,
            has_estimated_totals: false,
            idle: 0,
        }
    }

    /// An event in seconds, whose costs are nanoseconds.
    pub fn seconds(name: impl Into<String>) -> Self {
        Self { decimals: Self::MAX_DECIMALS, ..Self::new(name, Unit::SECONDS) }
    }

    /// The costs in one unit.
    #[inline]
    pub fn costs_per_unit(&self) -> Cost {
        // Readers and writers ask for every cost, and `pow` is a loop.
        match self.decimals {
            0 => 1,
            Self::MAX_DECIMALS => SECOND as Cost,
            decimals => 10_i64.pow(decimals.into()),
        }
    }

    /// A cost in the event's unit.
    pub fn value(&self, cost: Cost) -> f64 {
        cost as f64 / self.costs_per_unit() as f64
    }

    /// The cost nearest to a value in the event's unit.
    #[inline]
    pub fn cost(&self, value: f64) -> Result<Cost, Error> {
        let scaled = value * self.costs_per_unit() as f64;
        if scaled.abs() < Cost::MAX as f64 {
            Ok((scaled + 0.5_f64.copysign(scaled)) as Cost)
        } else {
            Err(Error::Overflow)
        }
    }

    /// A cost in seconds, if the event is a time.
    pub fn in_seconds(&self, cost: Cost) -> Option<f64> {
        match self.unit {
            Unit::Time { nanos } => Some(self.value(cost) * (nanos as f64 / SECOND as f64)),
            _ => None,
        }
    }

    /// A cost of this event as a cost of `target`, which has a like unit.
    #[inline]
    pub fn convert(&self, cost: Cost, target: &Self) -> Result<Cost, Error> {
        let nanos = |event: &Self| match event.unit {
            Unit::Time { nanos } => i128::from(nanos),
            _ => 1,
        };
        let times = nanos(self) * i128::from(target.costs_per_unit());
        let per = nanos(target) * i128::from(self.costs_per_unit());
        if times == per {
            return Ok(cost);
        }
        let scaled = i128::from(cost).checked_mul(times).ok_or(Error::Overflow)?;
        let rounded = scaled.saturating_add(scaled.signum() * (per / 2)) / per;
        Cost::try_from(rounded).map_err(|_| Error::Overflow)
    }

    /// A cost with its unit, for people: `1.25 s`, `3.20 MiB`, `1,208,707 Ir`.
    pub fn show(&self, cost: Cost) -> String {
        match &self.unit {
            Unit::Count => format!("{} {}", self.show_short(cost), self.name),
            Unit::Samples if cost == self.costs_per_unit() => "1 sample".to_owned(),
            Unit::Samples | Unit::Other(_) => format!("{} {}", self.show_short(cost), self.unit),
            Unit::Bytes | Unit::Time { .. } => self.show_short(cost),
        }
    }

    /// Like [`show`](Self::show), for columns whose heading names the event: counts stand bare.
    pub fn show_short(&self, cost: Cost) -> String {
        let value = self.value(cost);
        let (factor, sizes) = self.unit.sizes();
        match self.unit {
            Unit::Time { .. } if cost == 0 => "0 s".to_owned(),
            Unit::Time { .. } | Unit::Bytes => scaled(value * factor as f64, sizes),
            _ if cost % self.costs_per_unit() == 0 => with_separators(cost / self.costs_per_unit()),
            _ if value.abs() >= 1000.0 => with_separators(value.round() as i64),
            _ if value.abs() >= 1.0 => ((value * 1000.0).round() / 1000.0).to_string(),
            _ => value.to_string(),
        }
    }
}

impl Figure {
    /// As [`Event::show`], with the mark of an estimate.
    pub fn show(self, event: &Event) -> String {
        format!("{}{}", self.mark(), event.show(self.cost))
    }

    /// As [`Event::show_short`], with the mark of an estimate.
    pub fn show_short(self, event: &Event) -> String {
        format!("{}{}", self.mark(), event.show_short(self.cost))
    }
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let unit = self.unit.to_string();
        if self.name.contains(&unit) {
            f.write_str(&self.name)
        } else {
            write!(f, "{} ({unit})", self.name)
        }
    }
}

/// Nanoseconds, for people.
pub fn duration(nanos: i64) -> String {
    Event::new("time", Unit::NANOSECONDS).show(nanos)
}

/// Three significant digits in the largest of `sizes` that fits. The last size is 1.
fn scaled(value: f64, sizes: &[(u64, &str)]) -> String {
    let fitting = sizes.iter().find(|&&(size, _)| value.abs() >= size as f64 * 0.9995);
    let &(size, name) = fitting.or(sizes.last()).unwrap_or(&(1, ""));
    let value = value / size as f64;
    let places = match value.abs() {
        _ if size == 1 && value.fract() == 0.0 => 0,
        ..9.995 => 2,
        ..99.95 => 1,
        _ => 0,
    };
    format!("{value:.places$} {name}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn units_read_back() {
        let other = Unit::Other("Joules".to_owned());
        for unit in [Unit::Count, Unit::Bytes, Unit::SECONDS, Unit::Time { nanos: 10 }, other] {
            assert_eq!(Unit::named(&unit.to_string()), unit);
        }
        for spelling in ["us", "\u{b5}s", "\u{3bc}s"] {
            assert_eq!(Unit::named(spelling), Unit::MICROSECONDS);
        }
    }

    #[test]
    fn costs_show_with_their_unit() {
        assert_eq!(Event::seconds("time").show(1_250_000_000), "1.25 s");
        assert_eq!(Event::seconds("time").show(999_900), "1.00 ms");
        assert_eq!(Event::new("t", Unit::Time { nanos: 10 }).show(6_500_000_000), "65.0 s");
        assert_eq!(Event::new("heap", Unit::Bytes).show(-3 << 19), "-1.50 MiB");
        assert_eq!(Event::new("Ir", Unit::Count).show(1_208_707), "1,208,707 Ir");
    }

    #[test]
    fn times_convert() {
        let micros = Event::new("ticks", Unit::MICROSECONDS);
        assert_eq!(micros.convert(3, &Event::seconds("time")), Ok(3_000));
        assert_eq!(Event::seconds("time").convert(-2_500, &micros), Ok(-3));
    }
}
