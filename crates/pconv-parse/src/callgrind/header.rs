//! The `key: value` lines: who wrote the file, and what its columns mean.

use pconv_model::{Cost, Event, Unit};
use pconv_schemas::callgrind::{CREATOR, Notes};

use crate::error::{MAX_EVENTS, too_many_events};
use crate::{Error, Result};

/// The tool that wrote a file, where that changes how it is read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Creator {
    Callgrind,
    Cachegrind,
    Xdebug,
    Yappi,
    Stackprof,
    Pconv,
    #[default]
    Other,
}

/// What the numbers of a cost line are.
#[derive(Clone, Debug, Default)]
pub(super) struct Layout {
    pub(super) positions: usize,
    pub(super) line_column: Option<usize>,
    /// By cost column, its event.
    pub(super) columns: Vec<usize>,
    /// By cost column, whether it is subtracted from its event.
    pub(super) is_negative: Vec<bool>,
    /// Derived events, each with the factor and event of its terms.
    pub(super) derived: Vec<(usize, Vec<(Cost, usize)>)>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Header {
    pub(super) creator: Creator,
    pub(super) notes: Notes,
    command: Option<String>,
    /// The events of all parts, by name.
    pub(super) events: Vec<String>,
    has_summary: bool,
    /// The last key was the first of the file, `cmd`.
    is_after_opening_command: bool,
    has_keys: bool,
    /// The header is the bare one that Cachegrind writes when it simulates no caches.
    pub(super) is_bare_cachegrind: bool,
    /// The sum of the first event's `totals:` so far.
    pub(super) stated_total: Option<i128>,
    positions: Option<Vec<String>>,
    columns: Vec<String>,
    long_names: Vec<(String, String)>,
    formulas: Vec<(String, String)>,
}

impl Header {
    /// Takes a header line. Unknown keys are allowed.
    pub(super) fn set(&mut self, key: &str, value: &str) -> Result<()> {
        let words = || value.split_ascii_whitespace().map(str::to_owned).collect::<Vec<_>>();
        let is_after_opening_command = self.is_after_opening_command;
        self.is_after_opening_command = key == "cmd" && !self.has_keys;
        self.has_keys = true;
        match key {
            "creator" => self.creator = creator(value),
            "cmd" => self.command = Some(value.to_owned()).filter(|command| !command.is_empty()),
            "desc" if self.creator == Creator::Pconv => self.notes.read(value, MAX_EVENTS),
            "desc" if self.creator == Creator::Other && value.starts_with("I1 cache") => {
                self.creator = Creator::Cachegrind;
            }
            "positions" => self.positions = Some(words()),
            "events" => {
                let is_unfinished = self.has_columns() && self.lacks_summary();
                self.columns = words();
                self.has_summary = false;
                self.is_bare_cachegrind |= is_after_opening_command && value.starts_with("Ir");
                if is_unfinished {
                    return Err(Error::truncated("the run above this one ends before 'summary:'"));
                }
            }
            "event" => {
                let (definition, long_name) = value.split_once(':').unwrap_or((value, ""));
                let (name, formula) = definition.split_once('=').unwrap_or((definition, ""));
                for (list, text) in
                    [(&mut self.long_names, long_name), (&mut self.formulas, formula)]
                {
                    if !text.trim().is_empty() {
                        list.retain(|(known, _)| known != name.trim());
                        list.push((name.trim().to_owned(), text.trim().to_owned()));
                    }
                }
            }
            "summary" => self.has_summary = true,
            "totals" => {
                let stated = words().first().and_then(|word| word.parse::<i64>().ok());
                *self.stated_total.get_or_insert(0) += i128::from(stated.unwrap_or(0));
            }
            _ => {}
        }
        let longest = self.long_names.len().max(self.formulas.len()).max(self.notes.units.len());
        let longest = longest.max(self.notes.negatives.len());
        if longest.max(self.columns.len()) > MAX_EVENTS { Err(too_many_events()) } else { Ok(()) }
    }

    /// Whether the writer ends each run with `summary:`, and has not done so for the last.
    pub(super) fn lacks_summary(&self) -> bool {
        let writes_one = matches!(self.creator, Creator::Cachegrind | Creator::Xdebug);
        (writes_one || self.is_bare_cachegrind) && !self.has_summary && self.stated_total.is_none()
    }

    pub(super) fn has_columns(&self) -> bool {
        !self.columns.is_empty()
    }

    /// The layout of the cost lines that follow.
    pub(super) fn layout(&mut self) -> Result<Layout> {
        if self.columns.is_empty() {
            return Err(Error::new("costs come before any 'events:' line; is the header missing?"));
        }
        let mut layout = Layout { positions: 1, line_column: Some(0), ..Layout::default() };
        if let Some(positions) = &self.positions {
            layout.positions = positions.len();
            layout.line_column = positions.iter().position(|p| p.eq_ignore_ascii_case("line"));
        }
        for (column, name) in self.columns.iter().enumerate() {
            if self.columns[..column].contains(name) {
                return Err(Error::new(format!("'events:' lists {name} twice; rename one")));
            }
            let negative = self.notes.negatives.iter().find(|(column, _)| column == name);
            layout
                .columns
                .push(number(&mut self.events, negative.map_or(name, |(_, event)| event)));
            layout.is_negative.push(negative.is_some());
        }
        for (name, formula) in self.formulas.iter().filter(|(name, _)| !self.columns.contains(name))
        {
            // Files may define events from counters that this run did not record.
            let terms = formula.split('+').map(|term| parse_term(term, &self.events));
            if let Some(terms) = terms.collect() {
                layout.derived.push((number(&mut self.events, name), terms));
            }
        }
        if self.events.len() > MAX_EVENTS { Err(too_many_events()) } else { Ok(layout) }
    }

    /// What the profile says about itself.
    pub(super) fn for_profile(&self) -> pconv_model::Header {
        let mut header = pconv_model::Header::new("callgrind", self.described_events());
        header.command = self.command.clone();
        header.estimated_total = self.notes.estimated_total;
        for event in &mut header.events {
            event.has_estimated_totals = self.notes.incoming_totals == Some(false)
                || self.notes.estimated_events.contains(&event.name);
        }
        header
    }

    /// The events with their long names and units.
    fn described_events(&self) -> Vec<Event> {
        let describe = |name: &String| {
            let long_name = self.long_names.iter().find(|(known, _)| known == name);
            let description = long_name.map(|(_, long_name)| long_name.clone());
            let noted = self.notes.units.iter().find(|(known, ..)| known == name);
            let (unit, decimals) = match noted {
                Some((_, unit, decimals)) => (unit.clone(), *decimals),
                None => (self.unit(name, description.as_deref()), 0),
            };
            Event { description, decimals, ..Event::new(name, unit) }
        };
        self.events.iter().map(describe).collect()
    }

    fn unit(&self, name: &str, long_name: Option<&str>) -> Unit {
        // `ns`, `Time_(10ns)`, or `sysTime (elapsed ms)`.
        let stated = [Some(name), long_name].into_iter().flatten().find_map(|text| {
            let word = text.trim_end_matches(')').rsplit(['(', ' ']).next()?;
            Some(Unit::named(word)).filter(|unit| word.len() > 1 && !matches!(unit, Unit::Other(_)))
        });
        stated.unwrap_or_else(|| match (self.creator, &*name.to_ascii_lowercase()) {
            (Creator::Yappi, "ticks") | (Creator::Xdebug, "time") => Unit::MICROSECONDS,
            (Creator::Stackprof, _) => Unit::Samples,
            (Creator::Xdebug, "memory") => Unit::Bytes,
            (_, name) if name.contains("time") || name == "ticks" => Unit::Other("ticks".into()),
            _ => Unit::Count,
        })
    }
}

fn creator(value: &str) -> Creator {
    let known = [
        ("callgrind-", Creator::Callgrind),
        ("xdebug", Creator::Xdebug),
        ("yappi", Creator::Yappi),
        ("stackprof", Creator::Stackprof),
        (CREATOR, Creator::Pconv),
    ];
    let value = value.to_ascii_lowercase();
    known.iter().find(|(name, _)| value.starts_with(name)).map_or(Creator::Other, |known| known.1)
}

/// The number of an event, which is added if it is new.
fn number(events: &mut Vec<String>, name: &str) -> usize {
    events.iter().position(|known| known == name).unwrap_or_else(|| {
        events.push(name.to_owned());
        events.len() - 1
    })
}

/// `Name`, `2 Name` or `2 * Name`.
fn parse_term(term: &str, events: &[String]) -> Option<(Cost, usize)> {
    let term = term.trim();
    let (factor, name) = term.split_at(term.bytes().take_while(u8::is_ascii_digit).count());
    let name = name.trim_start_matches([' ', '\t', '*']);
    let factor = if factor.is_empty() { 1 } else { factor.parse().ok()? };
    Some((factor, events.iter().position(|known| known == name)?))
}
