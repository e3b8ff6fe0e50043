//! What an axis measures, and where its ticks go.

/// Ticks aimed at on one axis.
const TICKS: f64 = 7.0;

const TIME_UNITS: [(f64, &str); 4] = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs"), (1e-9, "ns")];

/// What an axis measures.
#[derive(Clone, Debug)]
pub struct Axis {
    label: String,
    kind: Kind,
}

#[derive(Clone, Debug)]
enum Kind {
    Seconds,
    Count,
    Unit(String),
    Named(Vec<String>),
}

impl Axis {
    /// Values in seconds, shown in a unit that suits their size.
    pub fn seconds(label: impl Into<String>) -> Self {
        Self { label: label.into(), kind: Kind::Seconds }
    }

    /// Whole numbers of what the label names.
    pub fn count(label: impl Into<String>) -> Self {
        Self { label: label.into(), kind: Kind::Count }
    }

    /// Values in a fixed unit, such as `MB`.
    pub fn unit(label: impl Into<String>, unit: impl Into<String>) -> Self {
        Self { label: label.into(), kind: Kind::Unit(unit.into()) }
    }

    /// Named positions: the first name is at 0, the next at 1, and so on.
    pub fn named(label: impl Into<String>, names: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { label: label.into(), kind: Kind::Named(names.into_iter().map(Into::into).collect()) }
    }

    /// One value with its unit.
    pub(super) fn format(&self, value: f64) -> String {
        match &self.kind {
            Kind::Seconds => format_seconds(value),
            Kind::Count => format!("{value:.0}"),
            Kind::Unit(unit) => format!("{} {unit}", significant(value)),
            Kind::Named(names) => names.get(value as usize).cloned().unwrap_or_default(),
        }
    }

    /// A scale that just covers `values`.
    pub(crate) fn tight(&self, values: impl IntoIterator<Item = f64>) -> Scale {
        let (low, high) = extent(values);
        self.linear(low, high, false)
    }

    /// A scale that covers zero and `values`, and ends on ticks.
    pub(super) fn through_zero(&self, values: impl IntoIterator<Item = f64>) -> Scale {
        let (low, high) = extent(values.into_iter().chain([0.0]));
        self.linear(low, high, true)
    }

    /// A logarithmic scale between two positive values.
    pub(super) fn logarithmic(&self, low: f64, high: f64) -> Scale {
        let (first, last) = (low.log10().floor() as i32, high.log10().ceil() as i32);
        let multiples: &[f64] = if last - first > 4 { &[1.0] } else { &[1.0, 2.0, 5.0] };
        let ticks = (first..=last)
            .step_by((last - first) as usize / 12 + 1)
            .flat_map(|power| multiples.iter().map(move |multiple| multiple * 10f64.powi(power)))
            .filter(|value| (low..=high).contains(value))
            .map(|value| (value, without_zero_decimals(&self.format(value))))
            .collect();
        Scale {
            low,
            high,
            is_log: true,
            has_names: false,
            ticks,
            title: format!("{} (log scale)", self.label),
        }
    }

    fn linear(&self, low: f64, high: f64, ends_on_ticks: bool) -> Scale {
        let high = if high > low { high } else { low + low.abs().max(1.0) };
        let magnitude = low.abs().max(high.abs());
        let (size, unit) = match &self.kind {
            Kind::Named(names) => return self.positions(names),
            Kind::Seconds if magnitude >= 3.0 * 3600.0 => (3600.0, "h"),
            Kind::Seconds if magnitude >= 20.0 * 60.0 => (60.0, "min"),
            Kind::Seconds => time_unit(magnitude),
            Kind::Count => (1.0, ""),
            Kind::Unit(unit) => (1.0, unit.as_str()),
        };
        let step = round_step((high - low) / size / TICKS);
        let step = if matches!(self.kind, Kind::Count) { step.max(1.0) } else { step };
        let (from, to) = (low / size / step, high / size / step);
        let (first, last) =
            if ends_on_ticks { (from.floor(), to.ceil()) } else { (from.ceil(), to.floor()) };
        let ticks = (0..=((last - first) as u32).min(2 * TICKS as u32))
            .map(|index| (first + f64::from(index)) * step)
            .map(|value| (value * size, tick_label(value, step)))
            .collect();
        let (low, high) = (low.min(first * step * size), high.max(last * step * size));
        let title =
            if unit.is_empty() { self.label.clone() } else { format!("{} ({unit})", self.label) };
        Scale { low, high, is_log: false, has_names: false, ticks, title }
    }

    fn positions(&self, names: &[String]) -> Scale {
        let ticks = names.iter().enumerate().map(|(at, name)| (at as f64, name.clone())).collect();
        let high = names.len().max(1) as f64 - 0.5;
        Scale { low: -0.5, high, is_log: false, has_names: true, ticks, title: self.label.clone() }
    }
}

/// An axis fitted to its data.
pub(crate) struct Scale {
    low: f64,
    high: f64,
    is_log: bool,
    /// Whether its ticks are names rather than numbers.
    pub(super) has_names: bool,
    pub(crate) ticks: Vec<(f64, String)>,
    pub(crate) title: String,
}

impl Scale {
    /// How far along the axis `value` lies, from 0 to 1.
    pub(super) fn share(&self, value: f64) -> f64 {
        let share = if self.is_log {
            (value.max(self.low) / self.low).ln() / (self.high / self.low).ln()
        } else {
            (value - self.low) / (self.high - self.low)
        };
        share.clamp(0.0, 1.0)
    }

    /// The value that lies `share` of the way along the axis.
    pub(super) fn value(&self, share: f64) -> f64 {
        if self.is_log {
            self.low * (self.high / self.low).powf(share)
        } else {
            self.low + (self.high - self.low) * share
        }
    }
}

/// Writes a time with at least three digits, in the largest unit up to seconds that it fills.
///
/// ```
/// assert_eq!(pconv_emit_svg::chart::format_seconds(0.000_063_4), "63.4 µs");
/// ```
pub fn format_seconds(seconds: f64) -> String {
    // The margin keeps 999.9 µs from being rounded to "1000 µs".
    let (size, unit) = time_unit(seconds.abs() * 1.0005);
    format!("{} {unit}", significant(seconds / size))
}

/// The smallest and largest finite value, or zeros.
pub(super) fn extent(values: impl IntoIterator<Item = f64>) -> (f64, f64) {
    let finite = values.into_iter().filter(|value| value.is_finite());
    let ends = finite.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
    ends.unwrap_or_default()
}

fn time_unit(seconds: f64) -> (f64, &'static str) {
    let fitting = TIME_UNITS.into_iter().find(|&(size, _)| seconds >= size || seconds == 0.0);
    fitting.unwrap_or(TIME_UNITS[TIME_UNITS.len() - 1])
}

fn significant(value: f64) -> String {
    let decimals = match value.abs() {
        0.0 | 99.95.. => 0,
        9.995.. => 1,
        _ => 2,
    };
    format!("{value:.decimals$}")
}

fn without_zero_decimals(text: &str) -> String {
    text.replace(".00 ", " ").replace(".0 ", " ")
}

/// The smallest of 1, 2 and 5 times a power of ten that is not below `least`.
fn round_step(least: f64) -> f64 {
    let power = 10f64.powf(least.log10().floor());
    let mut steps = [1.0, 2.0, 5.0].into_iter().map(|multiple| multiple * power);
    steps.find(|&step| step >= least).unwrap_or(10.0 * power)
}

fn tick_label(value: f64, step: f64) -> String {
    if value == 0.0 {
        return "0".to_owned();
    }
    let prefixes = [(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e4, "k")];
    let (size, prefix) = match prefixes.into_iter().find(|&(least, _)| step >= least) {
        Some((_, "k")) => (1e3, "k"),
        other => other.unwrap_or((1.0, "")),
    };
    let decimals = (-(step / size).log10() - 1e-9).ceil().clamp(0.0, 12.0) as usize;
    format!("{:.decimals$}{prefix}", value / size)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(scale: &Scale) -> String {
        scale.ticks.iter().map(|(_, label)| label.as_str()).collect::<Vec<_>>().join("|")
    }

    #[test]
    fn ticks_are_round_and_the_title_has_their_unit() {
        let time = Axis::seconds("Time");
        let short = time.through_zero([0.0023]);
        assert_eq!((&*short.title, &*labels(&short)), ("Time (ms)", "0|0.5|1.0|1.5|2.0|2.5"));
        let long = time.tight([0.0, 4000.0]);
        assert_eq!((&*long.title, &*labels(&long)), ("Time (min)", "0|10|20|30|40|50|60"));
        assert_eq!(labels(&Axis::count("Tasks").through_zero([2.0])), "0|1|2");
        assert_eq!(labels(&Axis::count("Ir").through_zero([-3e6, 5e6])), "-4M|-2M|0|2M|4M|6M");
        assert_eq!(labels(&time.logarithmic(4e-4, 6e-3)), "500 µs|1 ms|2 ms|5 ms");
    }

    #[test]
    fn times_keep_three_digits() {
        let shown = [0.0, 2.71e-7, 0.000_999_9, 0.012_34, 4321.0].map(format_seconds);
        assert_eq!(shown, ["0 s", "271 ns", "1.00 ms", "12.3 ms", "4321 s"]);
    }
}
