//! Which event of each run is compared. Events that differ are compared only where that means
//! something, and then with a warning.

use pconv_model::{Event, Header, Profile, Unit};

use crate::Error;

/// The event that is followed through the runs, as the first run has it.
pub(super) struct Choice {
    header: Header,
    column: usize,
    pub(super) warnings: Vec<String>,
}

impl Choice {
    /// The event of that name. Without a name, the first run's default, or else the first of its
    /// events that all of `runs` have.
    pub(super) fn new(runs: &[&Profile], name: Option<&str>) -> Result<Self, Error> {
        let first = runs.first().ok_or(Error::NoRuns)?;
        let header = first.header();
        let wanted = first.find_event(name)?;
        let mut choice = Self { header: header.clone(), column: wanted, warnings: Vec::new() };
        let lacking = runs.iter().find(|run| counterpart(header, wanted, run.header()).is_none());
        let Some(lacking) = lacking else {
            // The user chose the event, but may not know that the runs were recorded differently.
            let other = runs.iter().find(|run| !can_stand_in(header, wanted, run.header()));
            if let Some(other) = other {
                let [ours, theirs] = [header, other.header()].map(|it| &default_event(it).name);
                let warning = format!("some samples are of {ours}, and others of {theirs}");
                choice.warnings.push(warning);
            }
            return Ok(choice);
        };

        let is_shared = |&column: &usize| {
            runs.iter().all(|run| {
                counterpart(header, column, run.header()).is_some()
                    && can_stand_in(header, column, run.header())
            })
        };
        let shared = (0..header.events.len()).find(is_shared).filter(|_| name.is_none());
        choice.column = shared.ok_or_else(|| unlike(header, wanted, lacking.header()))?;
        let [wanted, shared] = [wanted, choice.column].map(|column| &header.events[column].name);
        choice.warnings.push(format!("not every run has {wanted}, so {shared} is compared"));
        Ok(choice)
    }

    /// The index of the event in a run.
    pub(super) fn column_in(&mut self, run: &Header) -> Result<usize, Error> {
        let column = counterpart(&self.header, self.column, run)
            .ok_or_else(|| unlike(&self.header, self.column, run))?;
        if self.header.counterpart(self.column, run).is_none() {
            let ours = &self.header.events[self.column].name;
            let theirs = &run.events[column].name;
            let warning = format!(
                "{ours} is compared with {theirs}, which may not count the same code; record \
                 both with the same event"
            );
            if !self.warnings.contains(&warning) {
                self.warnings.push(warning);
            }
        }
        Ok(column)
    }
}

pub(super) fn unlike(ours: &Header, column: usize, theirs: &Header) -> Error {
    let event = &ours.events[column];
    let second = default_event(theirs);
    let what = if event.unit.is_like(&second.unit) { "events" } else { "units" };
    Error::Unlike { what, first: event.to_string(), second: second.to_string() }
}

fn default_event(header: &Header) -> &Event {
    &header.events[header.default_event]
}

/// The event of `theirs` that measures the same as ours, or at least counts on the same counter.
fn counterpart(ours: &Header, column: usize, theirs: &Header) -> Option<usize> {
    ours.counterpart(column, theirs).or_else(|| {
        let event = &ours.events[column];
        let is_variant = |&other: &usize| {
            let other = &theirs.events[other];
            event.unit.is_like(&other.unit) && are_variants(&event.name, &other.name)
        };
        // The default comes first, since it is the sum where there are several variants.
        [theirs.default_event].into_iter().chain(0..theirs.events.len()).find(is_variant)
    })
}

/// Whether an event says something about the work of both runs. A bare number of samples does not
/// if they were taken of different things, such as cycles and cache misses.
fn can_stand_in(ours: &Header, column: usize, theirs: &Header) -> bool {
    let event = &ours.events[column];
    let is_bare = event.name == "samples" && matches!(event.unit, Unit::Samples | Unit::Count);
    let says_of_what = |header: &Header| default_event(header).name != event.name;
    !is_bare
        || !says_of_what(ours)
        || !says_of_what(theirs)
        || counterpart(ours, ours.default_event, theirs).is_some()
}

/// Whether two of perf's events differ only in their modifiers, and both count some of the same
/// code: `cycles` and `cycles:u` do, but `cycles:k` and `cycles:u` do not.
fn are_variants(ours: &str, theirs: &str) -> bool {
    let (our_counter, our_levels) = counter_and_levels(ours);
    let (their_counter, their_levels) = counter_and_levels(theirs);
    our_counter == their_counter && our_levels.chars().any(|level| their_levels.contains(level))
}

/// The counter of `cycles:uP` or `cpu/cycles/u`, and the privilege levels that it counts in.
fn counter_and_levels(name: &str) -> (&str, String) {
    const LEVELS: &str = "ukh";
    let are_modifiers = |text: &str| text.chars().all(|letter| "ukhIGHpPSDWebR*".contains(letter));
    let (counter, modifiers) = match name.rsplit_once([':', '/']) {
        Some((counter, modifiers)) if are_modifiers(modifiers) => (counter, modifiers),
        _ => (name, ""),
    };
    let counter = match counter.strip_prefix("cpu/").unwrap_or(counter) {
        "cpu-cycles" => "cycles",
        other => other,
    };
    let levels: String = modifiers.chars().filter(|&letter| LEVELS.contains(letter)).collect();
    (counter, if levels.is_empty() { LEVELS.to_owned() } else { levels })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn variants_share_a_counter_and_some_code() {
        for other in ["cycles:u", "cycles:P", "cycles:uppp", "cpu/cycles/u", "cpu-cycles"] {
            assert!(are_variants("cycles", other), "{other}");
        }
        assert!(!are_variants("cycles:k", "cycles:u"));
        assert!(!are_variants("cycles", "cache-misses"));
        assert!(!are_variants("sched:sched_switch", "sched:sched_wakeup"));
    }
}
