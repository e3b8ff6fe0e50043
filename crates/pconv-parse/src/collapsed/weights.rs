//! The weights that end a collapsed line, and what they measure.

use pconv_model::{Event, Header, Unit};
use pconv_schemas::collapsed::Heading;

use crate::Source;

/// One number of a line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Weight {
    Whole(i64),
    /// Also a whole number too large for 64 bits, which the builder refuses.
    Fraction(f64),
}

/// The weights of every line of a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Columns {
    #[default]
    One,
    /// `before after`, from `difffolded.pl`.
    Differential,
    /// `time,idle,memory`, from Austin's full mode.
    AustinFull,
}

impl Columns {
    /// Splits a trimmed line into its stack and the weights of up to two events.
    #[inline]
    pub(super) fn split(self, line: &[u8]) -> Option<(&[u8], Weight, Option<Weight>)> {
        let (stack, last) = last_word(line);
        match self {
            Self::One => Some((stack, weight(last)?, None)),
            Self::Differential => {
                let (stack, first) = last_word(stack);
                Some((stack, weight(first)?, Some(weight(last)?)))
            }
            Self::AustinFull => {
                let mut numbers = last.split(|&byte| byte == b',').map(weight);
                Some((stack, numbers.next()??, Some(numbers.nth(1)??)))
            }
        }
    }
}

/// Decides the columns and events once, from the start of the file.
pub(super) fn layout(source: &Source<'_>) -> (Columns, Header) {
    if let Some(Heading { event, estimated_paths }) = source.head_lines().find_map(Heading::read) {
        return (Columns::One, Header { estimated_paths, ..header(vec![event]) });
    }
    let austin_mode = source.head_lines().find_map(|line| line.strip_prefix(b"# mode: "));
    let time = |name| Event::new(name, Unit::MICROSECONDS);
    let memory = || Event::new("memory", Unit::Bytes);
    match austin_mode {
        Some(b"wall") => return (Columns::One, header(vec![time("wall")])),
        Some(b"cpu") => return (Columns::One, header(vec![time("cpu")])),
        Some(b"memory") => return (Columns::One, header(vec![memory()])),
        // Austin 4's converter leaves only the wall time of a full recording.
        Some(b"full") if !source.head_lines().any(has_austins_triple) => {
            return (Columns::One, header(vec![time("wall")]));
        }
        Some(b"full") => return (Columns::AustinFull, header(vec![time("wall"), memory()])),
        _ => {}
    }
    let samples = |name| Event::new(name, Unit::Samples);
    let lines = source.head_lines().filter(|line| !line.starts_with(b"#"));
    let mut weighted = lines.filter(|line| Columns::One.split(line).is_some()).peekable();
    let has_two = |line| Columns::Differential.split(line).is_some();
    if weighted.peek().is_some() && weighted.all(has_two) {
        let events = vec![samples("before"), samples("after")];
        (Columns::Differential, Header { default_event: 1, ..header(events) })
    } else {
        (Columns::One, header(vec![samples("samples")]))
    }
}

fn has_austins_triple(line: &[u8]) -> bool {
    !line.starts_with(b"#") && Columns::AustinFull.split(line).is_some()
}

fn header(events: Vec<Event>) -> Header {
    Header::new("collapsed", events)
}

#[inline]
pub(super) fn last_word(line: &[u8]) -> (&[u8], &[u8]) {
    let start = line.iter().rposition(u8::is_ascii_whitespace).map_or(0, |space| space + 1);
    (line[..start].trim_ascii_end(), &line[start..])
}

#[inline]
fn weight(word: &[u8]) -> Option<Weight> {
    // Rust's parser would also take `inf` and `nan`, which are names here.
    word.last().filter(|last| last.is_ascii_digit() || **last == b'.')?;
    let word = str::from_utf8(word).ok()?;
    word.parse().map(Weight::Whole).or_else(|_| word.parse().map(Weight::Fraction)).ok()
}

/// Whether a line that has no weight ends in one as a spreadsheet writes it: `1,5` or `1,200`.
pub(super) fn has_comma_weight(line: &[u8]) -> bool {
    let (_, word) = last_word(line);
    word.contains(&b',') && word.split(|&byte| byte == b',').all(|part| weight(part).is_some())
}
