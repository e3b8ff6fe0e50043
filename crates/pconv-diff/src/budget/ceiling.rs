//! One limit of a budget: `1200`, `"250 ms"`, `"4 MiB"` or `"15%"`.

use std::fmt;

use pconv_model::{Event, Unit};
use serde::de::{self, Deserialize, Deserializer, Visitor};

const BYTE_UNITS: [(&str, f64); 7] = [
    ("B", 1.0),
    ("kB", 1e3),
    ("MB", 1e6),
    ("GB", 1e9),
    ("KiB", 1024.0),
    ("MiB", 1_048_576.0),
    ("GiB", 1_073_741_824.0),
];

/// The most that a figure may be.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Ceiling {
    /// As the file has it.
    pub(super) text: String,
    amount: Amount,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Amount {
    /// In the event's own unit.
    Plain(f64),
    Percent(f64),
    Seconds(f64),
    Bytes(f64),
}

impl Ceiling {
    fn parse(text: &str) -> Option<Self> {
        let number = text.trim().trim_end_matches(|c: char| c.is_alphabetic() || c == '%');
        let unit = &text.trim()[number.len()..];
        let number = number.trim().parse().ok().filter(|n: &f64| n.is_finite() && *n >= 0.0)?;
        let bytes = BYTE_UNITS.iter().find(|(name, _)| name.eq_ignore_ascii_case(unit));
        let amount = match (unit, Unit::named(unit), bytes) {
            ("", ..) => Amount::Plain(number),
            ("%", ..) => Amount::Percent(number),
            (_, Unit::Time { nanos }, _) => Amount::Seconds(number * nanos as f64 / 1e9),
            (.., Some((_, size))) => Amount::Bytes(number * size),
            _ => return None,
        };
        Some(Self { text: text.trim().to_owned(), amount })
    }

    /// The ceiling as a cost of `event`, of which 100% is `whole`. `None` if it has another unit.
    pub(super) fn as_cost(&self, event: &Event, whole: f64) -> Option<f64> {
        match self.amount {
            Amount::Percent(percent) => Some(percent * whole / 100.0),
            Amount::Seconds(seconds) => Some(seconds / event.in_seconds(1)?),
            Amount::Bytes(_) if event.unit != Unit::Bytes => None,
            Amount::Plain(value) | Amount::Bytes(value) => {
                Some(value * event.costs_per_unit() as f64)
            }
        }
    }

    pub(super) fn is_percent(&self) -> bool {
        matches!(self.amount, Amount::Percent(_))
    }
}

impl<'de> Deserialize<'de> for Ceiling {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NumberOrText)
    }
}

struct NumberOrText;

impl Visitor<'_> for NumberOrText {
    type Value = Ceiling;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(r#"a ceiling of 0 or more, such as 1200, "250 ms", "4 MiB" or "15%""#)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Ceiling, E> {
        Ceiling::parse(text).ok_or_else(|| E::invalid_value(de::Unexpected::Str(text), &self))
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Ceiling, E> {
        self.visit_str(&number.to_string())
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<Ceiling, E> {
        self.visit_str(&number.to_string())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn units_become_costs() {
        let (time, heap) = (Event::seconds("time"), Event::new("heap", Unit::Bytes));
        let cost = |text, event| Ceiling::parse(text)?.as_cost(event, 400.0).map(f64::round);
        assert_eq!(cost("1.5", &time), Some(1.5e9));
        assert_eq!(cost("250ms", &time), Some(2.5e8));
        assert_eq!(cost("2 KiB", &heap), Some(2048.0));
        assert_eq!(cost("25 %", &heap), Some(100.0));
        for refused in ["2 KiB", "-1", "1,5 s", "3 furlongs", "nan", ""] {
            assert_eq!(cost(refused, &time), None, "{refused}");
        }
    }
}
