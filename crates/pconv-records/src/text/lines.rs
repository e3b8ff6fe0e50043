//! A text record line by line: a search for its header, then its rows in parallel.

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, Read};

use pconv_parse::chunks::{self, Chunk, MAX_RECORD_BYTES};
use pconv_parse::{Context, Error, Place, Result, Source};

use super::cells;

/// Lines of titles, notes and empty rows that may stand above a header.
const MOST_LINES_ABOVE_HEADER: u64 = 100;
/// Characters of a bad value that an error repeats.
const QUOTED_CHARACTERS: usize = 40;

/// The lines in which detection looks for a header. Every input is looked at, and the lines of some
/// profiles are very long, so only a few short ones count.
pub(crate) fn opening_lines<'s>(source: &'s Source<'_>) -> impl Iterator<Item = Cow<'s, str>> {
    source.head_lines().take(10).filter(|line| line.len() <= 200).map(String::from_utf8_lossy)
}

/// Why a line is no row.
#[derive(Debug)]
pub(crate) enum BadRow {
    /// It is not meant as one, and is skipped with a warning.
    Stray,
    /// It is damaged.
    Damaged(String),
}

impl BadRow {
    pub(crate) fn not_a(what: &str, text: &str) -> Self {
        let quoted: String = text.chars().take(QUOTED_CHARACTERS).collect();
        Self::Damaged(format!("{quoted:?} is not a {what}"))
    }

    pub(crate) fn at(self, line: u64) -> Error {
        let cause = match self {
            Self::Stray => "this is no row".to_owned(),
            Self::Damaged(cause) => cause,
        };
        Error::new(cause).at(Place::Line(line))
    }
}

impl From<String> for BadRow {
    fn from(cause: String) -> Self {
        Self::Damaged(cause)
    }
}

pub(crate) struct Line {
    pub(crate) number: u64,
    pub(crate) text: String,
    /// Whether a line break follows.
    pub(crate) is_ended: bool,
}

impl Line {
    /// Says that this, the last line, is left out.
    pub(crate) fn skip(&self, context: &mut Context) {
        context.warn(format!(
            "line {}: skipped the last row, which is half-written (the file is truncated)",
            self.number
        ));
    }
}

pub(crate) struct Lines<'a> {
    input: BufReader<Box<dyn Read + Send + 'a>>,
    read: u64,
    were_blank: bool,
}

impl<'a> Lines<'a> {
    pub(crate) fn new(source: Source<'a>) -> Self {
        Self { input: BufReader::new(Box::new(source.into_text())), read: 0, were_blank: true }
    }

    pub(crate) fn next_line(&mut self) -> Result<Option<Line>> {
        let mut bytes = Vec::new();
        let length =
            (&mut self.input).take(MAX_RECORD_BYTES as u64).read_until(b'\n', &mut bytes)?;
        self.read += 1;
        if length == MAX_RECORD_BYTES {
            let cause = format!("the line is over the limit of {} MiB", MAX_RECORD_BYTES >> 20);
            return Err(Error::new(cause).at(Place::Line(self.read)));
        }
        let text = String::from_utf8_lossy(&bytes).trim_end_matches(['\n', '\r']).to_owned();
        if self.read == 1 && text.contains('\r') {
            return Err(Error::new(
                "its lines end in a lone carriage return; save it with LF or CRLF line ends",
            ));
        }
        self.were_blank &= cells::is_blank(&text);
        Ok((length > 0).then(|| Line { number: self.read, text, is_ended: bytes.ends_with(b"\n") }))
    }

    /// Reads up to the first line that `recognise` makes something of, if it is near the top.
    pub(crate) fn find<T>(&mut self, recognise: impl Fn(&str) -> Option<T>) -> Result<Option<T>> {
        while self.read < MOST_LINES_ABOVE_HEADER || self.were_blank {
            let Some(line) = self.next_line()? else { break };
            if let Some(found) = recognise(&line.text) {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    /// Whether nothing has been read but empty rows.
    pub(crate) fn were_blank(&self) -> bool {
        self.were_blank
    }

    /// Reads the remaining rows into parts, and hands those to `join` in order. A last line with no
    /// line break is returned instead, since only the format can say whether it is whole.
    pub(crate) fn fold<T: Default + Send>(
        self,
        context: &mut Context,
        read_row: impl Fn(&mut T, &str) -> Result<(), BadRow> + Sync,
        mut join: impl FnMut(T) + Send,
    ) -> Result<Option<Line>> {
        let parse = |(part, bad_rows): &mut (T, Vec<(u64, BadRow)>), chunk: &Chunk<'_>| {
            // Checking for UTF-8 is many times faster than converting to it.
            let text = str::from_utf8(chunk.bytes)
                .map_or_else(|_| String::from_utf8_lossy(chunk.bytes), Cow::from);
            let mut start = 0;
            for (index, end) in (0..).zip(memchr::memchr_iter(b'\n', text.as_bytes())) {
                if let Err(bad) = read_row(part, &text[start..end]) {
                    bad_rows.push((index, bad));
                }
                start = end + 1;
            }
        };
        let (mut first_stray, mut strays, mut last) = (None, 0, None);
        let merge = |worker: &mut (T, Vec<(u64, BadRow)>), chunk: &Chunk<'_>| {
            let number = |offset| match chunk.place(offset) {
                Place::Line(line) | Place::Byte(line) => line,
            };
            let (part, bad_rows) = std::mem::take(worker);
            for (index, bad) in bad_rows {
                let line = number(0) + index;
                match bad {
                    BadRow::Stray => {
                        (first_stray, strays) = (first_stray.or(Some(line)), strays + 1)
                    }
                    damaged => context.damaged(damaged.at(line))?,
                }
            }
            join(part);
            let end = chunks::after_last_line(chunk.bytes).unwrap_or(0);
            if end < chunk.bytes.len() {
                let text = String::from_utf8_lossy(&chunk.bytes[end..]).into_owned();
                last = Some(Line { number: number(end), text, is_ended: false });
            }
            Ok(())
        };
        // Empty lines stand in for those already read, so that the chunks know their line numbers.
        let rest = io::repeat(b'\n').take(self.read).chain(self.input);
        let finished =
            chunks::process(rest, chunks::after_last_line, Default::default, parse, merge)?;
        finished.broken_off.map_or(Ok(()), |error| context.damaged(error))?;
        if let Some(line) = first_stray {
            let more = if strays > 1 {
                format!(", and {} more like it", strays - 1)
            } else {
                String::new()
            };
            context.warn(format!("line {line}: skipped a line that is no row{more}"));
        }
        Ok(last)
    }
}

/// The error for a file in which [`Lines::find`] found nothing.
pub(crate) fn no_header(what: &str, header: &str) -> Error {
    Error::new(format!(
        "not a {what}: it lacks the header {header}; pass the file as it was written"
    ))
}
