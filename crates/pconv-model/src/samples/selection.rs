//! `--time`, `--thread` and `--label`: which samples count.

use std::fmt;
use std::str::FromStr;

use super::{Label, Thread};
use crate::{Event, NO_THREAD, Pattern, Unit};

/// Which samples to keep. The default keeps all.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// Only those in this range.
    pub time: Option<TimeRange>,
    /// Only those of a thread whose name or id matches any of these.
    pub threads: Vec<Pattern>,
    /// Only those that, for each key here, have a value that matches any of its patterns.
    pub labels: Vec<LabelPattern>,
}

impl Selection {
    /// Whether every sample is kept.
    pub fn is_all(&self) -> bool {
        self.time.is_none() && self.threads.is_empty() && self.labels.is_empty()
    }

    /// This selection, with that of `shared` for whatever it does not select by.
    pub fn or(&self, shared: &Self) -> Self {
        let threads = if self.threads.is_empty() { &shared.threads } else { &self.threads };
        let is_free = |it: &&LabelPattern| self.labels.iter().all(|own| own.key != it.key);
        let labels = self.labels.iter().chain(shared.labels.iter().filter(is_free));
        Self {
            time: self.time.or(shared.time),
            threads: threads.clone(),
            labels: labels.cloned().collect(),
        }
    }

    pub(crate) fn has_thread(&self, thread: &Thread) -> bool {
        self.threads.is_empty() || self.threads.iter().any(|it| matches_thread(it, thread))
    }

    /// Whether the samples that name no thread are kept. Reports list them as [`NO_THREAD`].
    pub(crate) fn has_threadless(&self) -> bool {
        self.threads.is_empty() || self.threads.iter().any(|it| it.text() == NO_THREAD)
    }

    pub(crate) fn has_labels(&self, labels: &[Label]) -> bool {
        self.labels.iter().all(|wanted| {
            self.labels.iter().any(|other| other.key == wanted.key && other.matches(labels))
        })
    }
}

/// Writes the flags that make the selection.
impl fmt::Display for Selection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut flags = Vec::from_iter(self.time.map(|range| format!("--time {range}")));
        flags.extend(self.threads.iter().map(|it| format!("--thread {}", it.text())));
        flags.extend(self.labels.iter().map(|it| format!("--label {it}")));
        f.write_str(&flags.join(" "))
    }
}

pub(super) fn matches_thread(pattern: &Pattern, thread: &Thread) -> bool {
    let name = thread.name.as_ref().or(thread.process_name.as_ref());
    let mut names = name.into_iter().chain(&thread.id).chain(thread.frames.iter().flatten());
    // How much of its process a thread is shown with is known only once all threads have been read.
    let alone = thread.within_process();
    let as_shown = [thread, &thread.with_process_id(), &alone, &alone.with_process_id()];
    names.any(|name| pattern.matches_text(name))
        || as_shown.iter().any(|thread| pattern.text() == thread.to_string())
}

/// `KEY=GLOB`. With nothing after the `=`, it matches the samples that lack the key.
#[derive(Clone, Debug)]
pub struct LabelPattern {
    pub(super) key: String,
    pub(super) value: Pattern,
}

impl LabelPattern {
    /// The labels of `key` whose value matches.
    pub fn new(key: &str, value: Pattern) -> Self {
        Self { key: key.to_owned(), value }
    }

    pub(super) fn matches(&self, labels: &[Label]) -> bool {
        let mut of_key = labels.iter().filter(|label| label.key == self.key).peekable();
        if of_key.peek().is_none() {
            return self.value.text().is_empty();
        }
        of_key.any(|label| self.value.matches_text(&label.value))
    }
}

impl FromStr for LabelPattern {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.split_once('=') {
            Some((key, value)) if !key.is_empty() => {
                Ok(Self::new(key, Pattern::new(value).map_err(|error| error.to_string())?))
            }
            _ => Err("expected KEY=GLOB, as in tenant=acme".to_owned()),
        }
    }
}

impl fmt::Display for LabelPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.key, self.value.text())
    }
}

/// Nanoseconds since the first sample. A range holds its start and not its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TimeRange {
    /// With `None`, from the beginning.
    pub start: Option<i64>,
    /// With `None`, to the end.
    pub end: Option<i64>,
}

impl TimeRange {
    /// The start and the end, with the extremes for those that are open.
    pub(crate) fn bounds(self) -> (i64, i64) {
        (self.start.unwrap_or(i64::MIN), self.end.unwrap_or(i64::MAX))
    }
}

impl FromStr for TimeRange {
    type Err = String;

    /// Reads `3s..4s`, `250ms..` or `..1.5s`. A bare number has the other's unit, or else seconds.
    fn from_str(text: &str) -> Result<Self, String> {
        let malformed = || "expected START..END, as in 3s..4s, 250ms.. or ..1.5s".to_owned();
        let (start, end) = text.split_once("..").ok_or_else(malformed)?;
        let (start, start_unit) = split_unit(start);
        let (end, end_unit) = split_unit(end);
        let read = |number: &str, unit: &str, other_unit: &str| {
            if number.is_empty() && unit.is_empty() {
                return Ok(None);
            }
            let unit = if unit.is_empty() { other_unit } else { unit };
            nanoseconds(number, unit).map(Some).ok_or_else(malformed)
        };
        let start = read(start, start_unit, end_unit)?;
        let end = read(end, end_unit, start_unit)?;
        if end.is_some_and(|end| end <= start.unwrap_or(0)) {
            return Err("the end must come after the start".to_owned());
        }
        Ok(Self { start, end })
    }
}

fn split_unit(text: &str) -> (&str, &str) {
    let text = text.trim();
    text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()))
}

fn nanoseconds(number: &str, unit: &str) -> Option<i64> {
    let nanos = match (unit.trim(), Unit::named(unit)) {
        ("", _) => 1e9,
        ("m" | "min", _) => 60e9,
        ("h", _) => 3600e9,
        (_, Unit::Time { nanos }) => nanos as f64,
        _ => return None,
    };
    Event::new("", Unit::NANOSECONDS).cost(number.parse::<f64>().ok()? * nanos).ok()
}

impl fmt::Display for TimeRange {
    /// Writes what [`FromStr`] reads back as the same range.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let show = |time: Option<i64>| match time {
            None => String::new(),
            Some(nanos @ 1..1_000_000_000) => format!("{}ms", nanos as f64 / 1e6),
            Some(nanos) => format!("{}s", nanos as f64 / 1e9),
        };
        write!(f, "{}..{}", show(self.start), show(self.end))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_are_read_with_their_units() {
        for (text, start, end) in [
            ("3s..4s", Some(3_000_000_000), Some(4_000_000_000)),
            ("250ms..", Some(250_000_000), None),
            ("..1.5", None, Some(1_500_000_000)),
            ("100..250us", Some(100_000), Some(250_000)),
            (" 7 ns .. 2 min", Some(7), Some(120_000_000_000)),
        ] {
            let range = TimeRange { start, end };
            assert_eq!(text.parse(), Ok(range));
            assert_eq!(range.to_string().parse(), Ok(range));
        }
        for text in ["3s", "4s..3s", "..0", "-1..2", "1kg..", "s..", "1e99..", "1.2.3..4"] {
            assert!(text.parse::<TimeRange>().is_err(), "{text}");
        }
    }
}
