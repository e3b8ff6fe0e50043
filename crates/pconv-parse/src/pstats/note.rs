//! What pconv writes after the table, where pstats has no place for it.
//!
//! The note is one more marshalled string, which Python never gets to. Its lines are `key: value`.

use pconv_model::{Event, Unit};

const OPENING: &[u8] = b"pconv note\n";
/// Marshal's type code and length of a string.
const STRING_HEAD: usize = 5;

/// What is known of one function's or caller's figures.
#[derive(Clone, Copy)]
pub(super) struct Marks {
    pub(super) exact: bool,
    pub(super) has_calls: bool,
    pub(super) has_primitive_calls: bool,
    pub(super) has_self: bool,
}

pub(super) struct Note {
    /// What the table's "seconds" are.
    pub(super) event: Event,
    /// Whether some time is in no function's self cost.
    pub(super) has_untraced: Option<bool>,
    /// A hexadecimal digit for each function and each of its callers, in the table's order.
    marks: std::vec::IntoIter<u8>,
}

impl Default for Note {
    fn default() -> Self {
        Self { event: Event::seconds("time"), has_untraced: None, marks: Vec::new().into_iter() }
    }
}

impl Note {
    /// Divides a file into its table and its note.
    pub(super) fn split_off(bytes: &[u8]) -> (&[u8], Self) {
        let split = || {
            // A table ends in `0`, so the files of other writers are not searched.
            let (before, text) =
                bytes.split_at(memchr::memmem::rfind(bytes.strip_suffix(b"\n")?, OPENING)?);
            let (table, [code, length @ ..]) = before.split_last_chunk::<STRING_HEAD>()?;
            let is_string = *code == b'u' && u32::from_le_bytes(*length) as usize == text.len();
            is_string.then(|| (table, Self::parse(&String::from_utf8_lossy(text))))
        };
        split().unwrap_or_else(|| (bytes, Self::default()))
    }

    fn parse(text: &str) -> Self {
        let mut note = Self::default();
        for (key, value) in text.lines().filter_map(|line| line.split_once(": ")) {
            match key {
                "event" => note.event.name = value.to_owned(),
                "unit" => note.event.unit = Unit::named(value),
                "decimals" => {
                    note.event.decimals = value.parse().unwrap_or(0).min(Event::MAX_DECIMALS)
                }
                "untraced" => note.has_untraced = Some(value == "yes"),
                "marks" => note.marks = value.as_bytes().to_vec().into_iter(),
                _ => {}
            }
        }
        note
    }

    #[inline]
    pub(super) fn next_marks(&mut self) -> Marks {
        let bits = self.marks.next().and_then(|digit| char::from(digit).to_digit(16)).unwrap_or(0);
        Marks {
            exact: bits & 1 == 0,
            has_calls: bits & 2 == 0,
            has_primitive_calls: bits & 4 == 0,
            has_self: bits & 8 == 0,
        }
    }
}
