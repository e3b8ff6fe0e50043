//! The figures in a label.

use std::str::FromStr;

use fish_printf::{ToArg, printf_c_locale};
use pconv_model::{Cost, Event};

/// A line of a node's label.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    /// The total, in the event's unit.
    Total,
    /// The total, in percent of the profile.
    TotalPercentage,
    /// The self cost, in the event's unit.
    SelfCost,
    /// The self cost, in percent of the profile.
    SelfPercentage,
}

/// A share of the profile as a percentage with two decimals.
pub fn percent(share: f64) -> String {
    format!("{:.2}%", share * 100.0)
}

/// A `printf` format for one number.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TimeFormat(String);

/// A format that does not print exactly one number.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("expected a printf format for one number, such as '%.3f s'")]
pub struct BadTimeFormat;

impl FromStr for TimeFormat {
    type Err = BadTimeFormat;

    fn from_str(text: &str) -> Result<Self, BadTimeFormat> {
        let has_huge_width = text.as_bytes().windows(3).any(|w| w.iter().all(u8::is_ascii_digit));
        let format = Self(text.to_owned());
        if has_huge_width || format.print(1.5).is_none() { Err(BadTimeFormat) } else { Ok(format) }
    }
}

impl TimeFormat {
    fn print(&self, value: f64) -> Option<String> {
        // Python, and so gprof2dot, lets `%d` take a float.
        [value.to_arg(), (value as i64).to_arg()].into_iter().find_map(|argument| {
            let mut text = String::new();
            printf_c_locale(&mut text, self.0.as_str(), &mut [argument]).ok().map(|_| text)
        })
    }
}

/// A cost as `format` prints it, times in seconds. With no format, `%.7g` and the unit.
pub(crate) fn formatted(event: &Event, cost: Cost, format: Option<&TimeFormat>) -> String {
    let printed = match (format, event.in_seconds(cost)) {
        (Some(format), seconds) => format.print(seconds.unwrap_or(event.value(cost))),
        (None, Some(seconds)) => TimeFormat("%.7g s".to_owned()).print(seconds),
        (None, None) => None,
    };
    printed.unwrap_or_else(|| event.show(cost))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formats_print_as_in_c() {
        let print = |format: Option<&str>| {
            let format = format.map(|format| format.parse().unwrap());
            formatted(&Event::seconds("time"), 12_345_678_900, format.as_ref())
        };
        assert_eq!(print(None), "12.34568 s");
        assert_eq!(print(Some("%.2f sec")), "12.35 sec");
        assert_eq!(print(Some("%d")), "12");
        for bad in ["", "%f %f", "%", "%999999999f"] {
            assert!(bad.parse::<TimeFormat>().is_err(), "{bad}");
        }
    }
}
