//! Turns the text of events into numbers. This is the part of reading that runs on every core.

use std::ops::Range;

use foldhash::HashMap;

use super::fields::{Fields, MAX_TIME, nanoseconds};
use super::spans::UNFINISHED;
use super::unread::Unread;
use super::{copies, names};
use crate::json_scan::{Scanner, Stop};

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

/// One worker's state, with the events of the text that it decoded last.
#[derive(Default)]
pub(super) struct Decoder {
    pub(super) records: Vec<Record>,
    /// Whether an output or a selection uses labels. If not, reading `args` would be wasted work.
    wants_arguments: bool,
    /// For each record that has `args`, its index and their place in `argument_text`.
    pub(super) arguments: Vec<(usize, Range<usize>)>,
    pub(super) argument_text: Vec<u8>,
    /// The places of the events that name a thread or hold samples. They are rare, so they are read
    /// later, on the thread that merges.
    pub(super) others: Vec<Range<usize>>,
    pub(super) unread: Unread,
    /// Where decoding stopped.
    pub(super) end: usize,
    pub(super) halt: Halt,
    pub(super) threads: Keys,
    pub(super) names: Keys,
    key: Vec<u8>,
}

impl Decoder {
    pub(super) fn new(wants_arguments: bool) -> Self {
        Self { wants_arguments, ..Self::default() }
    }

    /// Decodes the events from `start` on, until something else comes.
    pub(super) fn decode(&mut self, text: &[u8], start: usize) {
        self.records.clear();
        self.others.clear();
        self.arguments.clear();
        self.argument_text.clear();
        self.unread = Unread::default();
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
            b"X" if copies::is_copied_span(fields) => return Ok(()),
            b"X" => Phase::Complete { end: UNFINISHED },
            b"B" => Phase::Begin,
            b"E" => Phase::End,
            b"b" if fields.category == b"Source" => Phase::IncludeBegin,
            b"e" if fields.category == b"Source" => Phase::IncludeEnd,
            other => {
                if matches!(other, b"M" | b"P") || fields.name == b"CpuProfile" {
                    self.others.push(place);
                } else {
                    self.unread.add(other);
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
        let key_has_args =
            names::write_key(fields.name, fields.category, fields.args, &mut self.key);
        let name = self.names.number(&self.key);
        if self.wants_arguments && !key_has_args && fields.args.len() > b"{}".len() {
            let start = self.argument_text.len();
            self.argument_text.extend_from_slice(fields.args);
            self.arguments.push((self.records.len(), start..self.argument_text.len()));
        }
        self.records.push(Record { phase, thread, name, time });
        Ok(())
    }
}
