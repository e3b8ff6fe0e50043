//! The first line of a sample.
//!
//! `-F` chooses the fields, but not their order: command, pid/tid, [cpu], misc, time of day,
//! `time:`, period, `event:`, the event's own data and, without `-g`, the only frame. A command may
//! hold spaces and digits, so fields are found from the time or the event outwards, and else by the
//! widths that perf pads them to.

use crate::native::{is_decimal, is_hex};

/// The width of a period. A thread id has 5 or 7 columns.
const PERIOD_WIDTH: usize = 10;
/// The width of an address with the space before it. A command has at most 16 columns.
const ADDRESS_WIDTH: usize = 17;
/// More words than a command and all fields up to the event can have.
const MAX_LEADING_WORDS: usize = 20;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Heading<'a> {
    pub(super) command: &'a [u8],
    /// `tid` or `pid/tid`.
    pub(super) thread: Option<&'a [u8]>,
    pub(super) has_time: bool,
    /// The time in seconds, as it is written.
    time: &'a [u8],
    pub(super) period: Option<u64>,
    pub(super) event: Option<&'a [u8]>,
    /// The frame on this line, from its address on.
    pub(super) frame: Option<&'a [u8]>,
    /// The line reports a mapping, a task or the like, and no sample.
    pub(super) is_side_band: bool,
}

#[derive(Clone, Copy, Default)]
struct Word<'a> {
    text: &'a [u8],
    start: usize,
    /// With the spaces before it.
    width: usize,
}

impl Word<'_> {
    fn end(&self) -> usize {
        self.start + self.text.len()
    }

    fn is_time(&self) -> bool {
        self.text.strip_suffix(b":").is_some_and(|time| is_pair(time, b'.', is_decimal))
    }

    fn is_event(&self) -> bool {
        self.text.len() > 1 && self.text.ends_with(b":")
    }

    fn is_address(&self) -> bool {
        self.width >= ADDRESS_WIDTH && self.text.len() < ADDRESS_WIDTH && is_hex(self.text)
    }

    fn is_padded_period(&self) -> bool {
        is_decimal(self.text) && self.width >= PERIOD_WIDTH + usize::from(self.width < self.end())
    }

    fn is_thread(&self) -> bool {
        let is_id = |id: &[u8]| id == b"-1" || is_decimal(id);
        is_id(self.text) || is_pair(self.text, b'/', is_id)
    }

    fn is_cpu(&self) -> bool {
        matches!(self.text, [b'[', cpu @ .., b']'] if cpu == b"-01" || is_decimal(cpu))
    }

    /// The `misc` flags, or a half of the time of day.
    fn is_extra(&self) -> bool {
        self.text.iter().all(|byte| b"KUHGgMESp".contains(byte))
            || (self.text.len() >= 8 && self.text.iter().all(|b| b"0123456789-:.".contains(b)))
    }
}

fn is_pair(text: &[u8], separator: u8, is_half: impl Fn(&[u8]) -> bool) -> bool {
    let at = text.iter().position(|&byte| byte == separator);
    at.is_some_and(|at| is_half(&text[..at]) && is_half(&text[at + 1..]))
}

fn words(line: &[u8], from: usize) -> impl Iterator<Item = Word<'_>> {
    let mut end = from;
    std::iter::from_fn(move || {
        let start = end + line[end..].iter().position(|byte| !byte.is_ascii_whitespace())?;
        let text = line[start..].split(u8::is_ascii_whitespace).next()?;
        let before = std::mem::replace(&mut end, start + text.len());
        Some(Word { text, start, width: end - before })
    })
}

impl<'a> Heading<'a> {
    /// Any line gives a heading; one that is none has no field but its command.
    pub(super) fn parse(line: &'a [u8]) -> Self {
        let mut buffer = [Word::default(); MAX_LEADING_WORDS];
        let count = buffer.iter_mut().zip(words(line, 0)).map(|(slot, word)| *slot = word).count();
        let leading = &buffer[..count];
        let mut heading = Self::default();

        // The words of the command and its ids, the period, and the index of the word after it.
        let (task, period, next) = if let Some(time) = leading.iter().position(Word::is_time) {
            heading.has_time = true;
            heading.time = &leading[time].text[..leading[time].text.len() - 1];
            let is_before_event = leading.get(time + 2).is_some_and(Word::is_event);
            let period = leading
                .get(time + 1)
                .filter(|word| is_decimal(word.text) && (is_before_event || !word.is_address()));
            (&leading[..time], period, time + 1 + usize::from(period.is_some()))
        } else {
            let next = leading.iter().position(|word| word.is_event() || word.is_address());
            let next = next.unwrap_or(count);
            let period = leading[..next].last().filter(|word| word.is_padded_period());
            (&leading[..next - usize::from(period.is_some())], period, next)
        };
        heading.period = period.and_then(|word| str::from_utf8(word.text).ok()?.parse().ok());
        heading.read_task(line, task);

        let is_side_band = |word: &Word<'_>| word.text.starts_with(b"PERF_RECORD_");
        let event = leading.get(next).filter(|word| word.is_event());
        heading.event = event.map(|word| &word.text[..word.text.len() - 1]);
        heading.is_side_band =
            leading.iter().take(next + 1).any(is_side_band) || heading.event == Some(b"metric");

        let data = event.or(leading[..next].last()).map_or(0, Word::end);
        // With `-F +addr` the data address comes first.
        let address = words(line, data).filter(Word::is_address).last().or_else(|| {
            let is_frame = event.is_some() && line.trim_ascii_end().ends_with(b")");
            words(line, data).next().filter(|word| is_frame && is_hex(word.text))
        });
        heading.frame = address.map(|word| line[word.start..].trim_ascii_end());
        heading
    }

    fn read_task(&mut self, line: &'a [u8], mut task: &[Word<'a>]) {
        let extras = task.iter().rev().take_while(|word| word.is_extra()).count();
        let ids = &task[..task.len() - extras];
        if ids.last().is_some_and(|word| word.is_cpu() || word.is_thread()) {
            task = ids;
        }
        if let [rest @ .., last] = task
            && last.is_cpu()
        {
            task = rest;
        }
        if let [rest @ .., last] = task
            && last.is_thread()
        {
            (task, self.thread) = (rest, Some(last.text));
        }
        if let Some((first, last)) = task.first().zip(task.last()) {
            self.command = &line[first.start..last.end()];
        }
    }

    /// The sample's time in nanoseconds.
    pub(super) fn nanos(&self) -> Option<i64> {
        let (seconds, fraction) = self.time.split_at(self.time.iter().position(|&it| it == b'.')?);
        let nine_places = fraction[1..].iter().chain(&[b'0'; 9]).take(9);
        let mut nanos: i64 = 0;
        for digit in seconds.iter().chain(nine_places) {
            nanos = nanos.checked_mul(10)?.checked_add((digit - b'0').into())?;
        }
        Some(nanos)
    }

    /// Whether the line is a sample even if no frame follows it.
    pub(super) fn is_certain(&self) -> bool {
        let has_number = self.thread.is_some() || self.period.is_some();
        self.has_time || self.frame.is_some() || (self.event.is_some() && has_number)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Command, thread, period, event and frame.
    fn fields(line: &str) -> String {
        let heading = Heading::parse(line.as_bytes());
        let text =
            |field: Option<&[u8]>| String::from_utf8_lossy(field.unwrap_or(b"")).into_owned();
        let period = heading.period.map(|period| period.to_string()).unwrap_or_default();
        let Heading { command, thread, event, frame, .. } = heading;
        [text(Some(command)), text(thread), period, text(event), text(frame)].join("|")
    }

    #[test]
    fn fields_are_found_in_every_layout() {
        for (line, expected) in [
            ("a 12 [003]  1.5:       1000 cycles:u: ", "a|12|1000|cycles:u|"),
            ("Web Worker 2  7/8   U   1.5: cpu-clock: ", "Web Worker 2|7/8||cpu-clock|"),
            (":-1    -1 [-01] 2026-01-02 03:04:05.678901 1.5: 3 e: ", ":-1|-1|3|e|"),
            (
                "job: 1  17 1.5: sched:sched_switch: prev_pid=1 ==> x",
                "job: 1|17||sched:sched_switch|",
            ),
            ("a  1750 cycles: ", "a|1750||cycles|"),
            ("a       1750 cycles: ", "a||1750|cycles|"),
            ("a  1750    2000000 ", "a|1750|2000000||"),
            ("   2000000 ", "||2000000||"),
            ("              dd             4011d8 f (/a)", "dd||||4011d8 f (/a)"),
            ("               a  1.5:            401128 f", "a||||401128 f"),
            ("     563627dbc1e2 even", "||||563627dbc1e2 even"),
            ("a 1 1.5: 1 faults:     7f0000001000           4011d8 f", "a|1|1|faults|4011d8 f"),
            ("a 1 1.5: 1 cycles: 4011d8 f (/a)", "a|1|1|cycles|4011d8 f (/a)"),
        ] {
            assert_eq!(fields(line), expected, "{line}");
        }
    }

    #[test]
    fn warnings_are_no_samples() {
        for line in ["Warning:", "Processed 120 events and lost 1 chunks!", "perf: no symbols"] {
            assert!(!Heading::parse(line.as_bytes()).is_certain(), "{line}");
        }
    }
}
