//! Turns the text of events into numbers. This is the part of reading that runs on every core.

use std::ops::Range;

use foldhash::HashMap;

use super::names;
use super::spans::UNFINISHED;
use crate::json_scan::{self, Scanner, Stop};

/// Times lie within this many nanoseconds of zero, 146 years, so that no difference overflows.
const MAX_TIME: i64 = (1 << 62) - 1;

#[derive(Clone, Copy)]
pub(super) enum Phase {
    Complete {
        end: i64,
    },
    Begin,
    End,
    /// From version 19 on, clang writes the span of an `#include` as two asynchronous events in a row.
    IncludeBegin,
    IncludeEnd,
}

/// An event of a span. Its thread and name are numbers in the decoder's own [`Keys`].
pub(super) struct Record {
    pub(super) phase: Phase,
    pub(super) thread: u32,
    pub(super) name: u32,
    pub(super) time: i64,
}

/// Why decoding stopped.
#[derive(Clone, Copy, Default)]
pub(super) enum Halt {
    /// What is left, if anything, is the start of an event.
    #[default]
    EndOfText,
    EndOfEvents,
    BadJson,
    BadEvent {
        start: usize,
        cause: &'static str,
    },
}

/// Numbers the distinct texts that one decoder has met.
#[derive(Default)]
pub(super) struct Keys {
    numbers: HashMap<Vec<u8>, u32>,
    /// Each text, and its number in the whole trace once merging has needed it.
    rows: Vec<(Vec<u8>, Option<u32>)>,
    latest: u32,
}

impl Keys {
    #[inline]
    fn number(&mut self, key: &[u8]) -> u32 {
        if self.rows.get(self.latest as usize).is_some_and(|(text, _)| text == key) {
            return self.latest;
        }
        self.latest = self.numbers.get(key).copied().unwrap_or_else(|| {
            let number = self.rows.len() as u32;
            self.numbers.insert(key.to_vec(), number);
            self.rows.push((key.to_vec(), None));
            number
        });
        self.latest
    }

    /// The number in the whole trace, which `find` gives for a text.
    #[inline]
    pub(super) fn translate(&mut self, number: u32, find: impl FnOnce(&[u8]) -> u32) -> u32 {
        let (text, translated) = &mut self.rows[number as usize];
        *translated.get_or_insert_with(|| find(text))
    }
}

/// The text of an event's values. Those that it lacks are empty.
#[derive(Default)]
pub(super) struct Fields<'a> {
    pub(super) phase: &'a [u8],
    pub(super) name: &'a [u8],
    pub(super) category: &'a [u8],
    pub(super) process: &'a [u8],
    pub(super) thread: &'a [u8],
    pub(super) time: &'a [u8],
    pub(super) duration: &'a [u8],
    pub(super) id: &'a [u8],
    pub(super) args: &'a [u8],
}

impl<'a> Fields<'a> {
    #[inline]
    pub(super) fn read(scanner: &mut Scanner<'a>) -> Result<Self, Stop> {
        let mut fields = Self::default();
        scanner.open(b'{')?;
        while let Some(key) = scanner.key()? {
            let value = scanner.value()?;
            match key {
                b"ph" => fields.phase = value,
                b"name" => fields.name = value,
                b"cat" => fields.category = value,
                b"pid" => fields.process = value,
                b"tid" => fields.thread = value,
                b"ts" => fields.time = value,
                b"dur" => fields.duration = value,
                b"id" => fields.id = value,
                b"args" => fields.args = value,
                _ => {}
            }
        }
        Ok(fields)
    }

    /// Writes the text that tells this event's thread from others: its ids, with a zero between them.
    pub(super) fn thread_key(&self, key: &mut Vec<u8>) {
        key.clear();
        key.extend_from_slice(self.process);
        key.push(0);
        key.extend_from_slice(self.thread);
    }

    /// clang's sums by name and PyTorch's span for the whole run stand in threads of their own, and
    /// would count the same time again.
    fn is_summary(&self) -> bool {
        (self.name.starts_with(b"Total ") && json_scan::field(self.args, "avg ms").is_some())
            || (self.category == b"Trace" && self.name.starts_with(b"PyTorch Profiler"))
    }
}

/// One worker's state, with the events of the text that it decoded last.
#[derive(Default)]
pub(super) struct Decoder {
    pub(super) records: Vec<Record>,
    /// Where the events with a thread's name or with samples are. They are rare, so merging reads them.
    pub(super) others: Vec<Range<usize>>,
    pub(super) has_async_spans: bool,
    /// Where decoding stopped.
    pub(super) end: usize,
    pub(super) halt: Halt,
    pub(super) threads: Keys,
    pub(super) names: Keys,
    key: Vec<u8>,
}

impl Decoder {
    /// Decodes the events from `start` on, until something else comes.
    pub(super) fn decode(&mut self, text: &[u8], start: usize) {
        self.records.clear();
        self.others.clear();
        self.has_async_spans = false;
        let mut scanner = Scanner::new(text, start);
        (self.halt, self.end) = loop {
            if scanner.expect(b',').is_ok() {
                continue;
            }
            if scanner.expect(b']').is_ok() {
                break (Halt::EndOfEvents, scanner.offset());
            }
            let start = scanner.offset();
            let fields = match Fields::read(&mut scanner) {
                Ok(fields) => fields,
                Err(Stop::End) => break (Halt::EndOfText, start),
                Err(Stop::Unexpected) => break (Halt::BadJson, scanner.offset()),
            };
            if let Err(cause) = self.add(&fields, start..scanner.offset()) {
                break (Halt::BadEvent { start, cause }, scanner.offset());
            }
        };
    }

    #[inline]
    fn add(&mut self, fields: &Fields<'_>, place: Range<usize>) -> Result<(), &'static str> {
        let phase = match fields.phase {
            b"X" if !fields.is_summary() => Phase::Complete { end: UNFINISHED },
            b"B" => Phase::Begin,
            b"E" => Phase::End,
            b"b" if fields.category == b"Source" => Phase::IncludeBegin,
            b"e" if fields.category == b"Source" => Phase::IncludeEnd,
            other => {
                self.has_async_spans |= other == b"b";
                if matches!(other, b"M" | b"P") || fields.name == b"CpuProfile" {
                    self.others.push(place);
                }
                return Ok(());
            }
        };
        let time = nanoseconds(fields.time).ok_or("a span's `ts` is no time in microseconds")?;
        let phase = match phase {
            // Chrome leaves out the duration of a span that outlasts the trace, and Perfetto writes -1.
            Phase::Complete { .. } if !matches!(fields.duration, b"" | b"-1") => {
                let end = nanoseconds(fields.duration).map(|duration| time + duration);
                let end = end.filter(|end| (time..=MAX_TIME).contains(end));
                Phase::Complete { end: end.ok_or("a span's `dur` is no duration in microseconds")? }
            }
            other => other,
        };
        fields.thread_key(&mut self.key);
        let thread = self.threads.number(&self.key);
        names::write_key(fields.name, fields.category, fields.args, &mut self.key);
        let name = self.names.number(&self.key);
        self.records.push(Record { phase, thread, name, time });
        Ok(())
    }
}

/// Reads microseconds. A float would lose the fraction of a time that counts from 1970.
#[inline]
pub(super) fn nanoseconds(text: &[u8]) -> Option<i64> {
    let time = plain_decimal(text).or_else(|| {
        json_scan::number(text).map(|microseconds| (microseconds * 1000.0).round() as i64)
    })?;
    (-MAX_TIME..=MAX_TIME).contains(&time).then_some(time)
}

/// A thousand times a number that has no sign and no exponent, rounded.
#[inline]
fn plain_decimal(text: &[u8]) -> Option<i64> {
    let digits = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let fraction = match &text[digits..] {
        [] => &[],
        [b'.', fraction @ ..] if fraction.iter().all(u8::is_ascii_digit) => fraction,
        _ => return None,
    };
    if !(1..=16).contains(&digits) {
        return None;
    }
    let mut value = 0_u64;
    for &digit in &text[..digits] {
        value = 10 * value + u64::from(digit - b'0');
    }
    for place in 0..3 {
        value = 10 * value + fraction.get(place).map_or(0, |digit| u64::from(digit - b'0'));
    }
    let rounds_up = fraction.get(3).is_some_and(|&digit| digit >= b'5');
    i64::try_from(value + u64::from(rounds_up)).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_are_exact_to_the_nanosecond() {
        for (text, expected) in [
            ("1798284483982867.125", Some(1_798_284_483_982_867_125)),
            ("0.1", Some(100)),
            ("2.9999999", Some(3_000)),
            ("-1.5", Some(-1_500)),
            ("1.5e3", Some(1_500_000)),
            ("1798284483982867125", None),
            ("NaN", None),
            ("", None),
        ] {
            assert_eq!(nanoseconds(text.as_bytes()), expected, "{text}");
        }
    }
}
