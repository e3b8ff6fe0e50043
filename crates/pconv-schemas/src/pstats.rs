//! What pconv writes after the table of a pstats dump, which has no place for it.
//!
//! The note is one more marshalled string, which Python never gets to. Its lines are `key: value`.

use std::collections::VecDeque;

use pconv_model::{Cost, Event, Unit};

/// The first line of the note.
pub const OPENING: &str = "pconv note\n";

const EVENT: &str = "event";
const UNIT: &str = "unit";
const DECIMALS: &str = "decimals";
const DEFINITION_LINES: &str = "definition lines";
const MARKS: &str = "marks";
const PROFILE_TOTAL: &str = "profile total";
const LINE_COSTS: &str = "line costs";
const UNTRACED: &str = "untraced";

/// The bits of a digit of [`MARKS`].
const ESTIMATE: u32 = 1;
const UNKNOWN_CALLS: u32 = 2;
const UNKNOWN_PRIMITIVE_CALLS: u32 = 4;
const UNKNOWN_SELF: u32 = 8;

/// What is known of the four figures of a function, or of one of its callers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Marks {
    /// The cumulative cost is no estimate.
    pub exact: bool,
    /// The number of calls is known. If not, the table has a made-up one.
    pub has_calls: bool,
    /// Likewise the number of primitive calls.
    pub has_primitive_calls: bool,
    /// Likewise the self cost.
    pub has_self: bool,
}

impl Marks {
    /// What holds where there is no note.
    pub const ALL_KNOWN: Self = Self::of_bits(0);

    const fn of_bits(bits: u32) -> Self {
        Self {
            exact: bits & ESTIMATE == 0,
            has_calls: bits & UNKNOWN_CALLS == 0,
            has_primitive_calls: bits & UNKNOWN_PRIMITIVE_CALLS == 0,
            has_self: bits & UNKNOWN_SELF == 0,
        }
    }

    fn digit(self) -> Option<char> {
        let bit = |is_known: bool, bit: u32| if is_known { 0 } else { bit };
        let bits = bit(self.exact, ESTIMATE)
            | bit(self.has_calls, UNKNOWN_CALLS)
            | bit(self.has_primitive_calls, UNKNOWN_PRIMITIVE_CALLS)
            | bit(self.has_self, UNKNOWN_SELF);
        char::from_digit(bits, 16)
    }
}

/// A function's self cost by executing line, or the cost of calls by the line that made them. It is
/// written as `line=cost,…`, and is empty if the note does not say.
pub type LineCosts = Vec<(Option<u32>, Cost)>;

/// What a reader would get wrong from the table alone. The default is what Python's dumps mean.
#[derive(Clone, Debug)]
pub struct Note {
    /// What the table's "seconds" are. A time is always in seconds, so it is not written.
    pub event: Event,
    /// False if the input had no lines of definition, so that every key has the line 0.
    pub has_definition_lines: bool,
    /// One for each function and each of its callers, in the table's order.
    pub marks: VecDeque<Marks>,
    /// A filter estimated the profile total.
    pub estimated_total: bool,
    /// In the same order as the marks, or none at all.
    pub line_costs: VecDeque<LineCosts>,
    /// The cost that is in no function's self cost, in the table's unit.
    pub untraced: Option<f64>,
}

impl Default for Note {
    fn default() -> Self {
        Self {
            event: Event::seconds("time"),
            has_definition_lines: true,
            marks: VecDeque::new(),
            estimated_total: false,
            line_costs: VecDeque::new(),
            untraced: None,
        }
    }
}

impl Note {
    /// Reads the text of a note. What it does not understand is passed over.
    pub fn read(text: &str) -> Self {
        let marks = |digit: u8| Marks::of_bits(char::from(digit).to_digit(16).unwrap_or(0));
        let mut note = Self::default();
        for (key, value) in text.lines().filter_map(|line| line.split_once(": ")) {
            match key {
                EVENT => note.event.name = value.to_owned(),
                UNIT => note.event.unit = Unit::named(value),
                DECIMALS => {
                    note.event.decimals = value.parse().unwrap_or(0).min(Event::MAX_DECIMALS)
                }
                DEFINITION_LINES => note.has_definition_lines = value == "yes",
                MARKS => note.marks = value.bytes().map(marks).collect(),
                PROFILE_TOTAL => note.estimated_total = value == "estimated",
                LINE_COSTS => note.line_costs = value.split(' ').map(read_line_costs).collect(),
                UNTRACED => note.untraced = value.parse().ok().filter(|&time| time >= 0.0),
                _ => {}
            }
        }
        note
    }

    /// The text, or `None` if the table says it all.
    pub fn write(&self) -> Option<String> {
        let mut text = String::new();
        let mut add = |key: &str, value: &str| {
            text += &format!("{key}: {}\n", value.replace('\n', " "));
        };
        if !matches!(self.event.unit, Unit::Time { .. }) {
            add(EVENT, &self.event.name);
            add(UNIT, &self.event.unit.to_string());
            add(DECIMALS, &self.event.decimals.to_string());
        }
        if !self.has_definition_lines {
            add(DEFINITION_LINES, "no");
        }
        if self.marks.iter().any(|&marks| marks != Marks::ALL_KNOWN) {
            add(MARKS, &String::from_iter(self.marks.iter().filter_map(|marks| marks.digit())));
        }
        if self.estimated_total {
            add(PROFILE_TOTAL, "estimated");
        }
        if !self.line_costs.is_empty() {
            let words: Vec<String> = self.line_costs.iter().map(write_line_costs).collect();
            add(LINE_COSTS, &words.join(" "));
        }
        if let Some(untraced) = self.untraced {
            add(UNTRACED, &untraced.to_string());
        }
        (!text.is_empty()).then(|| format!("{OPENING}{text}"))
    }
}

fn read_line_costs(word: &str) -> LineCosts {
    let pair = |text: &str| {
        let (line, cost) = text.split_once('=')?;
        Some((line.parse().ok(), cost.parse().ok()?))
    };
    word.split(',').map(pair).collect::<Option<_>>().unwrap_or_default()
}

fn write_line_costs(costs: &LineCosts) -> String {
    let pair = |&(line, cost): &(Option<u32>, Cost)| match line {
        Some(line) => format!("{line}={cost}"),
        None => format!("={cost}"),
    };
    costs.iter().map(pair).collect::<Vec<_>>().join(",")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stored_note_is_read_and_written_to_the_letter() {
        let text = "pconv note\nevent: samples\nunit: samples\ndecimals: 2\ndefinition lines: no\n\
                    marks: 09\nprofile total: estimated\nline costs: 3=5,=1 \nuntraced: 0.5\n";
        let note = Note::read(text);
        assert_eq!(note.marks[1], Marks { exact: false, has_self: false, ..Marks::ALL_KNOWN });
        assert_eq!(note.line_costs, [vec![(Some(3), 5), (None, 1)], vec![]]);
        assert_eq!(note.write().as_deref(), Some(text));
        assert_eq!(Note::default().write(), None);
    }
}
