//! What pconv writes after the table, where pstats has no place for it.
//!
//! The note is one more marshalled string, which Python never gets to. Its lines are `key: value`.

use std::vec::IntoIter;

use pconv_model::{Cost, Event, Unit};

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
    /// The time that is in no function's self cost.
    pub(super) untraced: Option<f64>,
    /// A filter estimated the profile total.
    pub(super) estimated_total: bool,
    /// False if the 0 in every key only fills the place of a line.
    pub(super) has_definition_lines: bool,
    /// A hexadecimal digit for each function and each of its callers, in the table's order.
    marks: IntoIter<u8>,
    /// For each of the same, a word of `line=cost,…`: a function's self cost by executing line,
    /// or the cost of the calls by the line that made them.
    line_costs: IntoIter<String>,
}

impl Default for Note {
    fn default() -> Self {
        Self {
            event: Event::seconds("time"),
            untraced: None,
            estimated_total: false,
            has_definition_lines: true,
            marks: IntoIter::default(),
            line_costs: IntoIter::default(),
        }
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
                "untraced" => note.untraced = value.parse().ok().filter(|&time| time >= 0.0),
                "profile total" => note.estimated_total = value == "estimated",
                "definition lines" => note.has_definition_lines = value == "yes",
                "line costs" => {
                    note.line_costs =
                        Vec::from_iter(value.split(' ').map(str::to_owned)).into_iter()
                }
                "marks" => note.marks = value.as_bytes().to_vec().into_iter(),
                _ => {}
            }
        }
        note
    }

    /// How the next cost divides among lines. `None` if the note does not say.
    #[inline]
    pub(super) fn next_line_costs(&mut self) -> Option<Vec<(Option<u32>, Cost)>> {
        let pair = |text: &str| {
            let (line, cost) = text.split_once('=')?;
            Some((line.parse().ok(), cost.parse().ok()?))
        };
        self.line_costs.next()?.split(',').map(pair).collect()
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
