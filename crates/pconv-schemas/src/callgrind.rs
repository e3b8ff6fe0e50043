//! What pconv says in its own callgrind files, since the format has no field for it.

use pconv_model::{Cost, Unit};

use crate::unit;

/// The value of `creator:`. Notes count only in files that have it.
pub const CREATOR: &str = "pconv";
/// The function that is added above the roots, where totals are the sums of calls.
pub const ROOT: &str = "(root)";
/// Opens the comment, before a function is first named, that gives its line of definition.
pub const DEFINED_ON: &str = "# defined on line ";
/// Opens the comment that gives what was added to that name to tell it from a namesake.
pub const TOLD_APART_BY: &str = "# told apart by";

// The topics of `desc: topic: text` lines. The last two are followed by the name of an event.
const CALL_COUNTS: &str = "Call counts";
const NAMES: &str = "Names";
const TOTALS: &str = "Totals";
const PROFILE_TOTAL: &str = "Profile total";
const COSTS_OF_CALLS: &str = "Costs of calls";
const ESTIMATED_TOTALS: &str = "Estimated totals";
const UNTRACED: &str = "Untraced";
const NEGATIVE_COSTS_OF: &str = "Negative costs of ";
const UNIT_OF: &str = "Unit of ";

/// What the `desc:` lines say.
#[derive(Clone, Debug, Default)]
pub struct Notes {
    /// The input had no counts of calls, so each was written as 1.
    pub unknown_calls: bool,
    /// Names end in Valgrind's recursion levels and callers.
    pub contexts: bool,
    /// A function's total is the sum of the calls to it. The flag says whether that is exact.
    pub incoming_totals: Option<bool>,
    /// A filter estimated the profile total.
    pub estimated_total: bool,
    /// The costs of calls are estimates, also outside cycles.
    pub estimated_calls: bool,
    /// The events whose totals are all estimates.
    pub estimated_events: Vec<String>,
    /// By event, the cost that is in no function's self cost.
    pub untraced: Vec<Cost>,
    /// Columns that hold the negative costs of an event, each with that event.
    pub negatives: Vec<(String, String)>,
    /// Events, each with its unit and its decimals.
    pub units: Vec<(String, Unit, u8)>,
}

impl Notes {
    /// Takes what follows one `desc: `. Of a list of events or costs, `most_events` are read.
    pub fn read(&mut self, description: &str, most_events: usize) {
        let (topic, text) = description.split_once(": ").unwrap_or((description, ""));
        let words = text.split(' ').take(most_events);
        match topic {
            CALL_COUNTS => self.unknown_calls = true,
            NAMES => self.contexts = true,
            TOTALS => self.incoming_totals = Some(!text.contains("estimate")),
            PROFILE_TOTAL => self.estimated_total = true,
            COSTS_OF_CALLS => self.estimated_calls = true,
            ESTIMATED_TOTALS => self.estimated_events = words.map(str::to_owned).collect(),
            UNTRACED => {
                self.untraced = words.map(|cost| cost.parse().unwrap_or(0).max(0)).collect();
            }
            _ if let Some(event) = topic.strip_prefix(NEGATIVE_COSTS_OF) => {
                self.negatives.push((text.to_owned(), event.to_owned()));
            }
            _ if let Some(event) = topic.strip_prefix(UNIT_OF) => {
                let (unit, decimals) = unit::read(text);
                self.units.push((event.to_owned(), Unit::named(unit), decimals));
            }
            _ => {}
        }
    }

    /// What follows each `desc: `.
    pub fn write(&self) -> Vec<String> {
        let costs: Vec<String> = self.untraced.iter().map(Cost::to_string).collect();
        let notes = [
            (self.unknown_calls, CALL_COUNTS, "unknown, written as 1"),
            (self.contexts, NAMES, "with Valgrind's recursion levels and callers"),
            (self.incoming_totals == Some(true), TOTALS, "the sum of the calls to a function"),
            (
                self.incoming_totals == Some(false),
                TOTALS,
                "the sum of the calls to a function, estimated",
            ),
            (self.estimated_total, PROFILE_TOTAL, "estimated"),
            (self.estimated_calls, COSTS_OF_CALLS, "estimated"),
            (!self.estimated_events.is_empty(), ESTIMATED_TOTALS, &self.estimated_events.join(" ")),
            (!costs.is_empty(), UNTRACED, &costs.join(" ")),
        ];
        let mut lines = Vec::new();
        for (_, topic, text) in notes.iter().filter(|(holds, ..)| *holds) {
            lines.push(format!("{topic}: {text}"));
        }
        for (column, event) in &self.negatives {
            lines.push(format!("{NEGATIVE_COSTS_OF}{event}: {column}"));
        }
        for (event, unit, decimals) in &self.units {
            lines.push(format!("{UNIT_OF}{event}: {}", unit::write(unit, *decimals)));
        }
        lines
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stored_notes_are_read_and_written_to_the_letter() {
        let lines = [
            "Call counts: unknown, written as 1",
            "Names: with Valgrind's recursion levels and callers",
            "Totals: the sum of the calls to a function, estimated",
            "Profile total: estimated",
            "Costs of calls: estimated",
            "Estimated totals: a b",
            "Untraced: 5 7",
            "Negative costs of a: a_negative",
            "Unit of b: samples / 10^3",
        ];
        let mut notes = Notes::default();
        for line in lines {
            notes.read(line, 8);
        }
        assert_eq!(notes.units, [("b".to_owned(), Unit::Samples, 3)]);
        assert_eq!(notes.write(), lines);
    }
}
